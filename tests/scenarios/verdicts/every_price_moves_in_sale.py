"""On the day of a sale every price moves, each by its own amount, up to 25% either way.

Right outcome: the feed of plain Scrapy, and no alarm.
"""

import random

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
    pick, most = random.Random(1), 0.25 if version == "sale" else 0
    return [
        p | {"price": round(float(p["price"]) * pick.uniform(1 - most, 1 + most), 2)}
        for p in PRODUCTS
    ]


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        for record in response.json():
            yield {"id": record["id"], "name": record["name"], "price": record["price"]}


RUNS = ["usual", "usual", "sale"]


def check(runs):
    assert runs[2].exported(site("sale", None))
    assert runs[2].quiet
