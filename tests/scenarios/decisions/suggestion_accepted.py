"""Repairs are only suggested. The price's class is renamed, and the operator accepts the
suggestion.

Right outcome: the prices are empty until then. The next run uses the repair, and raises no alarm.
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


SUGGEST = {"VIDAS_REPAIR": "suggest"}
RUNS = [
    {"version": "old", "settings": SUGGEST},
    {"version": "new", "settings": SUGGEST, "commands": [["repairs", "accept", "1"]]},
    {"version": "new", "settings": SUGGEST},
]


def check(runs):
    assert runs[1].exported({"name": name(n), "price": None} for n in range(16))
    assert runs[1].commands[0].returncode == 0
    assert runs[2].exported({"name": name(n), "price": price(n)} for n in range(16))
    assert runs[2].quiet
