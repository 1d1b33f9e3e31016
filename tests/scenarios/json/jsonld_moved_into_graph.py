"""A spider looks for the JSON-LD whose `@type` is Product. The site wraps it in a `@graph`, after a
WebSite.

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
    data = {
        "@type": "Product",
        "name": p["name"],
        "offers": {"@type": "Offer", "price": p["price"]},
    }
    if version == "later":
        data = {"@graph": [{"@type": "WebSite", "name": "Corner Shop"}, data]}
    data = {"@context": "https://schema.org"} | data
    return f'<h1>{p["name"]}</h1><script type="application/ld+json">{json.dumps(data)}</script>'


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        for text in response.xpath("//script[@type='application/ld+json']/text()").getall():
            data = json.loads(text)
            if data.get("@type") == "Product":
                yield {"name": data["name"], "price": data["offers"]["price"]}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
