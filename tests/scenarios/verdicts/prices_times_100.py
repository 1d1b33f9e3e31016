"""An API starts to give its prices in cents, under the same key: 73.19 becomes 7319.0 for the same
product.

Right outcome: `broken`, with an alarm on the price.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "id": 100 + n,
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(36)
]


def site(version, request):
    return [
        p | {"price": p["price"] if version == "first" else p["price"].replace(".", "")}
        for p in PRODUCTS
    ]


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        for record in response.json():
            yield {"id": record["id"], "name": record["name"], "price": float(record["price"])}


RUNS = ["first", "later"]


def check(runs):
    assert len(runs[1].items) == 36
    assert runs[1].verdict == "broken"
    assert runs[1].fields == {"price"}
