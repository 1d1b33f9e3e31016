"""An API moves its list from `items` to `data.products`, beside a list of facets. The records stay
as they were.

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
FACETS = [{"id": n, "name": word, "count": 6} for n, word in enumerate(WORDS[1])]


def site(version, request):
    at = int(request.query.get("at", 0))
    records, following = PRODUCTS[at : at + 12], f"/api?at={at + 12}" if at < 24 else None
    if version == "first":
        return {"items": records, "next": following}
    return {"data": {"facets": FACETS, "products": records}, "next": following}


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
