"""The price's class is renamed and repaired. The operator rejects the repair, and so calls that
run's prices wrong.

Right outcome: `vidas status` exits with 0 before the rejection, and with 3 after it, with no
further crawl.
"""

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def price(n):
    return f"${12 + n * 37 % 190}.{n * 13 % 90 + 10}"


def page(main):
    return (
        '<header><a href="/help">Help</a></header>'
        f"<main>{main}</main><footer>Free returns for a month</footer>"
    )


def site(version, request):
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(16)))
    n = int(request.path[3:])
    kind = "price" if version == "old" else "price-now"
    return page(
        f'<h1 class="name">{name(n)}</h1><p><b>Price:</b> '
        f'<span class="{kind}">{price(n)}</span></p>'
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {
            "name": response.css("h1.name::text").get(),
            "price": response.css("span.price::text").get(),
        }


RUNS = ["old", {"version": "new", "commands": [["status"], ["repairs", "reject", "1"], ["status"]]}]


def check(runs):
    assert runs[1].verdict == "repaired"
    before, rejection, after = runs[1].commands
    assert (before.returncode, rejection.returncode) == (0, 0)
    assert after.returncode == 3
