"""The product links get a new class and a new form of URL, and keep their texts.

Right outcome: a suggestion, which gives the true feed once it is accepted.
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
    if request.path != "/":
        product = PRODUCTS[int(request.path.rpartition("/")[2])]
        return f'<h1>{product["name"]}</h1><p class="price">{product["price"]}</p>'
    kind, folder = ("item", "p") if version == "first" else ("card", "shop/product")
    links = (
        f'<li><a class="{kind}" href="/{folder}/{n}">{p["name"]}</a></li>'
        for n, p in enumerate(PRODUCTS)
    )
    return f"<nav><a href='/help'>Help</a></nav><ul>{''.join(links)}</ul>"


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("p.price::text").get()}


RUNS = ["first", {"version": "later", "commands": [["repairs", "accept", "1"]]}, "later"]


def check(runs):
    assert (runs[1].verdict, len(runs[1].requests)) == ("broken", 1)
    assert "a new form of URL" in runs[1].report
    assert runs[2].exported(PRODUCTS)
    assert runs[2].verdict == "healthy"
