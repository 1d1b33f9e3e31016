"""A pipeline keeps only the products whose status is "active". The API starts to call them
"listed".

Right outcome: the feed is empty, so the verdict is `broken`, with the cause `pipeline`.
"""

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
    status = "active" if version == "first" else "listed"
    return [p | {"status": "hidden" if p["id"] % 9 == 0 else status} for p in PRODUCTS]


class OnlyActive:
    def process_item(self, item, spider=None):
        if item["status"] != "active":
            raise DropItem("not for sale")
        return item


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]
    custom_settings = {"ITEM_PIPELINES": {OnlyActive: 300}}

    def parse(self, response):
        yield from response.json()


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].quiet
    assert len(runs[0].items) == 32
    assert runs[1].exported([])
    assert runs[1].verdict == "broken"
    assert "pipeline" in runs[1].causes
