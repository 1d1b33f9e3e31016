"""A pipeline converts prices with a file of rates. One day the file is empty, and it raises for
every item.

Right outcome: the feed is empty, so the verdict is `broken`, with the cause `pipeline`.
"""

import json
from pathlib import Path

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
    return PRODUCTS


class Convert:
    def process_item(self, item):
        rates = json.loads(Path("rates.json").read_text())
        return item | {"euros": round(float(item["price"]) * rates["EUR"], 2)}


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]
    custom_settings = {"ITEM_PIPELINES": {Convert: 300}}

    def parse(self, response):
        yield from response.json()


RUNS = [
    {"version": "same", "files": {"rates.json": '{"EUR": 0.86}'}},
    {"version": "same", "files": {"rates.json": "{}"}},
]


def check(runs):
    assert runs[0].quiet
    assert len(runs[0].items) == 36
    assert runs[1].exported([])
    assert runs[1].verdict == "broken"
    assert runs[1].causes == ["pipeline"]
