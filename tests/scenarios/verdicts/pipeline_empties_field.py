"""A pipeline turns "12.50 USD" into `cents`. The space becomes a no-break space, and it silently
gives None.

Right outcome: `broken`, with an alarm on `cents`, and the cause `pipeline`, `bad-values` or
`field-gone`.
"""

import re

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
    space = " " if version == "first" else "\N{NO-BREAK SPACE}"
    return [p | {"price": f"{p['price']}{space}USD"} for p in PRODUCTS]


class Cents:
    def process_item(self, item, spider=None):
        found = re.fullmatch(r"(\d+)\.(\d\d) USD", item.pop("price"))
        return item | {"cents": int(found[1] + found[2]) if found else None}


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]
    custom_settings = {"ITEM_PIPELINES": {Cents: 300}}

    def parse(self, response):
        yield from response.json()


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].quiet
    assert all(item["cents"] for item in runs[0].items)
    assert runs[1].exported({"id": p["id"], "name": p["name"], "cents": None} for p in PRODUCTS)
    assert runs[1].verdict == "broken"
    assert "cents" in runs[1].fields
    assert set(runs[1].causes) <= {"pipeline", "bad-values", "field-gone"}
