"""An API of two pages renames its cursor. 25 of 36 items still come, too many for the count alone
to tell.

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
    key, at = (
        "next_cursor" if version == "first" else "nextCursor",
        int(request.query.get("cursor", 0)),
    )
    return {"items": PRODUCTS[at : at + 25], "total": 36, key: 25 if at == 0 else None}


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
