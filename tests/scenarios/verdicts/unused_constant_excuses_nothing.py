"""Someone adds a constant to a module that the spider imports. That same day the API stops after
one page of four.

Right outcome: `broken`. The spider never reads the constant, so the edit does not explain the loss.
"""

import sys
import types

import scrapy

if __name__ != "case":  # Read outside the project, where that module does not exist.
    sys.modules["categories"] = types.ModuleType("categories")
import categories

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
    at = int(request.query.get("at", 0))
    return {
        "items": PRODUCTS[at : at + 9],
        "next": f"/api?at={at + 9}" if at < 27 and version == "first" else None,
    }


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        data = response.json()
        for record in data["items"]:
            yield {
                "name": record["name"],
                "price": record["price"],
                "category": categories.HOMEWARE,
            }
        if data["next"]:
            yield response.follow(data["next"])


RUNS = [
    {"version": "first", "files": {"categories.py": 'HOMEWARE = "homeware"\n'}},
    "first",
    {
        "version": "later",
        "files": {"categories.py": 'HOMEWARE = "homeware"\nFLORIST = "florist"\n'},
    },
]


def check(runs):
    assert [len(run.items) for run in runs] == [36, 36, 9]
    assert runs[1].quiet
    assert runs[2].verdict == "broken"
