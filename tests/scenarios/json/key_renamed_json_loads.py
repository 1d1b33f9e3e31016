"""An API renames `price` to `cost`. The spider parses the reply itself, with
`json.loads(response.text)`.

Right outcome: the true items, the verdict `repaired`, and one incident, a `redesign`.
"""

import json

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
    key = "price" if version == "first" else "cost"
    return [{"id": p["id"], "name": p["name"], key: p["price"]} for p in PRODUCTS]


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        for record in json.loads(response.text):
            yield {"id": record["id"], "name": record["name"], "price": record.get("price")}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
