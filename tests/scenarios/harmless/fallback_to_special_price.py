"""The spider reads the price, or else the special price. No sale was on at first; now two products
in five have one.

Right outcome: the feed of plain Scrapy, with the special price from the spider's own fallback, and
no alarm.
"""

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def price(n, off=0):
    return f"${(12.4 + n * 37.13 % 190) * (1 - off):.2f}"


def page(main):
    return (
        '<header><a href="/help">Help</a></header>'
        f"<main>{main}</main><footer>Free returns for a month</footer>"
    )


def site(version, request):
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(39)))
    n = int(request.path[3:])
    buy = f'<span class="price">{price(n)}</span>'
    if version == "sale" and n % 5 < 2:
        buy = (
            f'<span class="old-price">{price(n)}</span> '
            f'<span class="special-price">{price(n, 0.2)}</span>'
        )
    return page(f'<h1 class="name">{name(n)}</h1><div class="buy">{buy}</div>')


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {
            "name": response.css("h1.name::text").get(),
            "price": response.css("span.price::text").get()
            or response.css("span.special-price::text").get(),
        }


RUNS = ["first", "sale"]


def check(runs):
    assert runs[1].exported(
        {"name": name(n), "price": price(n, 0.2 if n % 5 < 2 else 0)} for n in range(39)
    )
    assert runs[1].quiet
