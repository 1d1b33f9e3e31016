"""An API's price, such as "12.50", becomes {"amount": 1250, "currency": "USD"}.

Right outcome: either the true prices in their old format and `repaired`, or `broken` with a report
that names the new key. Never a wrong price under `repaired`.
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
        return {"items": PRODUCTS}
    prices = [{"amount": int(p["price"].replace(".", "")), "currency": "USD"} for p in PRODUCTS]
    return {"items": [p | {"price": price} for p, price in zip(PRODUCTS, prices, strict=False)]}


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        for record in response.json()["items"]:
            yield {"id": record["id"], "name": record["name"], "price": record["price"]}


RUNS = ["first", "later"]


def check(runs):
    if runs[1].verdict == "repaired":
        assert runs[1].exported(PRODUCTS)
    else:
        assert runs[1].verdict == "broken"
        assert "amount" in runs[1].report
