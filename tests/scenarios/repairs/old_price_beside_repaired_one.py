"""The price is rebuilt. A day later, some pages show a struck-out or a list price in the same new
markup.

Right outcome: the true prices, as the old query never gave a second one.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"${8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(24)
]


def site(version, request):
    if request.path == "/":
        return "".join(
            f'<a class="item" href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS)
        )
    n = int(request.path[3:])
    name, price = PRODUCTS[n].values()
    if version == "first":
        return f'<h1>{name}</h1><p>Price: <span id="cost">{price}</span></p><p>Free returns</p>'
    extra = [
        '<del><b class="price">$199.00</b></del>',
        '<small><b class="price">$199.00</b></small>',
    ]
    was = extra[n] if version == "sale" and n < 2 else ""
    box = f'<div class="box">{was}<b class="price">{price}</b></div>'
    return (
        f'<main class="page"><h1 class="title">{name}</h1>{box}<aside>Free returns</aside></main>'
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("#cost::text").get()}


RUNS = ["first", "later", "sale"]


def check(runs):
    for run in runs[1:]:
        assert run.exported(PRODUCTS)
        assert run.verdict == "repaired"
