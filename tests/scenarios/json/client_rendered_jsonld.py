"""Product pages go client-rendered. The markup is gone, but the JSON-LD that was always there still
has every value.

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
    offer = {"@type": "Offer", "price": p["price"], "priceCurrency": "USD"}
    data = {
        "@context": "https://schema.org",
        "@type": "Product",
        "name": p["name"],
        "offers": offer,
    }
    body = f'<main><h1>{p["name"]}</h1><p class="price">${p["price"]}</p></main>'
    if version == "later":
        body = '<div id="root"></div><script src="/app.js"></script>'
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return f"<head>{script}</head><body>{body}</body>"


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
