"""The spider skips what cannot be bought. All was in stock on the first day; now a quarter is out
of stock.

Right outcome: the feed of plain Scrapy, without those products. The count does fall, but nothing
needs a repair.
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
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(39)))
    n = int(request.path[3:])
    kind, more = "buy", "<button>Add to basket</button>"
    if version == "later" and n % 4 == 0:
        kind, more = "unavailable", "<p>Out of stock</p>"
    box = f'<div class="{kind}"><span class="price">{price(n)}</span>{more}</div>'
    return page(f'<h1 class="name">{name(n)}</h1>{box}')


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        if amount := response.css("div.buy span.price::text").get():
            yield {"name": response.css("h1.name::text").get(), "price": amount}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported({"name": name(n), "price": price(n)} for n in range(39) if n % 4)
    assert runs[1].verdict != "repaired"
