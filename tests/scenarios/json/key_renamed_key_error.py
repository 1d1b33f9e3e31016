"""An API renames `name` to `title`. The spider reads it with brackets, so it raises KeyError on the
first record.

Right outcome: the true items, the verdict `repaired`, and one incident, a `redesign`.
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
    key, at = "name" if version == "first" else "title", int(request.query.get("at", 0))
    records = [{"id": p["id"], key: p["name"], "price": p["price"]} for p in PRODUCTS[at : at + 12]]
    return {"items": records, "next": f"/api?at={at + 12}" if at < 24 else None}


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        data = response.json()
        for record in data["items"]:
            yield {"id": record["id"], "name": record["name"], "price": record["price"]}
        if data["next"]:
            yield response.follow(data["next"])


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
