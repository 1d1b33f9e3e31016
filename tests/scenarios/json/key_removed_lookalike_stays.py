"""An API stops giving `price`. Its `list_price`, which looks the same and was always there, stays.

Right outcome: no repair. The price is empty, the verdict is `broken`, and the cause is `field-
gone`.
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
    records = [p | {"list_price": f"{float(p['price']) * 1.15:.2f}"} for p in PRODUCTS]
    if version == "later":
        for record in records:
            del record["price"]
    return {"items": records}


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        for record in response.json()["items"]:
            yield {"id": record["id"], "name": record["name"], "price": record.get("price")}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(p | {"price": None} for p in PRODUCTS)
    assert runs[1].verdict == "broken"
    assert runs[1].causes == ["field-gone"]
