"""An API adds keys and reorders the others. The sale is over, so no record has the optional
`sale_price` today.

Right outcome: the feed of plain Scrapy, with no sale prices, and no alarm.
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
    if version == "first":
        sale = [
            {"sale_price": f"{float(p['price']) * 0.8:.2f}"} if p["id"] % 4 == 0 else {}
            for p in PRODUCTS
        ]
        return {"items": [p | extra for p, extra in zip(PRODUCTS, sale, strict=False)]}
    added = [{"shipping": f"{3 + p['id'] % 9}.95", "stock": p["id"] % 7} for p in PRODUCTS]
    return {
        "api_version": 2,
        "items": [
            extra | dict(reversed(p.items())) for p, extra in zip(PRODUCTS, added, strict=False)
        ],
    }


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        for record in response.json()["items"]:
            yield {key: record.get(key) for key in ("id", "name", "price", "sale_price")}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(p | {"sale_price": None} for p in PRODUCTS)
    assert runs[1].quiet
