"""An API of three pages renames `next_cursor` to `nextCursor`, so the spider stops after the first.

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
CURSORS = [None, "c9f2a1", "7be04d", None]


def site(version, request):
    key, page = (
        "next_cursor" if version == "first" else "nextCursor",
        CURSORS.index(request.query.get("cursor")),
    )
    return {"items": PRODUCTS[page * 12 : page * 12 + 12], "total": 36, key: CURSORS[page + 1]}


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        data = response.json()
        for record in data["items"]:
            yield {"id": record["id"], "name": record["name"], "price": record["price"]}
        if cursor := data.get("next_cursor"):
            yield response.follow(f"/api?cursor={cursor}")


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
