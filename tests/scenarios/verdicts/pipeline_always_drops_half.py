"""A pipeline drops what is out of stock, which is about half the products, and other ones each day.

Right outcome: the feed of plain Scrapy, and no alarm in any run.
"""

import random

import scrapy
from scrapy.exceptions import DropItem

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
    stocked = random.Random(version).sample(PRODUCTS, version)
    return [p | {"stock": 1 + p["id"] % 8 if p in stocked else 0} for p in PRODUCTS]


class InStock:
    def process_item(self, item):
        if not item["stock"]:
            raise DropItem("out of stock")
        return item


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]
    custom_settings = {"ITEM_PIPELINES": {InStock: 300}}

    def parse(self, response):
        yield from response.json()


RUNS = [19, 20, 15]  # How many are in stock.


def check(runs):
    for count, run in zip(RUNS, runs, strict=True):
        assert run.exported(p for p in site(count, None) if p["stock"])
        assert run.quiet
