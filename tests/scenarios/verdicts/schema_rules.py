"""VIDAS_SCHEMA names a JSON Schema: a price is required, and above 0. A few products break one
rule, later the other.

Right outcome: `broken` with an alarm on the price, even in the first run. No alarm in the run that
keeps the rules.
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
SCHEMA = {
    "type": "object",
    "required": ["price"],
    "properties": {"price": {"type": "number", "exclusiveMinimum": 0}},
}


def site(version, request):
    records = [p | {"price": float(p["price"])} for p in PRODUCTS]
    for record in records[5::12]:
        if version == "zero":
            record["price"] = 0.0
        elif version == "missing":
            del record["price"]
    return records


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        yield from response.json()


RUNS = [
    {
        "version": version,
        "files": {"schema.json": json.dumps(SCHEMA)},
        "settings": {"VIDAS_SCHEMA": "schema.json"},
    }
    for version in ("zero", "good", "missing")
]


def check(runs):
    assert runs[0].verdict == "broken"
    assert runs[0].fields == {"price"}
    assert runs[1].quiet
    assert runs[2].verdict == "broken"
    assert runs[2].fields == {"price"}
