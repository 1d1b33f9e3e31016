"""Product pages go client-rendered. The markup is gone, and the values are only in a new
`window.__STATE__`.

Right outcome: the true items, the verdict `repaired`, and one incident, a `redesign`.
"""

import json

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(18)
]


def site(version, request):
    if request.path == "/":
        return "".join(
            f'<a class="item" href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS)
        )
    p = PRODUCTS[int(request.path[3:])]
    if version == "first":
        return f'<main><h1>{p["name"]}</h1><p class="price">${p["price"]}</p></main>'
    state = {"shop": {"name": "Corner Shop", "delivery": "4.95"}, "product": p}
    return f'<div id="root"></div><script>window.__STATE__ = {json.dumps(state)};</script>'


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {
            "name": response.css("h1::text").get(),
            "price": response.css("p.price::text").re_first(r"[\d.]+"),
        }


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
