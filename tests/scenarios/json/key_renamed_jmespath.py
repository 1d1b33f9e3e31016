"""An API renames `offer.price` to `offer.current`, beside a list price. The spider reads it with
`jmespath`.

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
    key = "price" if version == "first" else "current"
    offers = [{"list_price": f"{float(p['price']) * 1.2:.2f}", key: p["price"]} for p in PRODUCTS]
    return {
        "items": [
            {"id": p["id"], "name": p["name"], "offer": offer}
            for p, offer in zip(PRODUCTS, offers, strict=False)
        ]
    }


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        for record in response.jmespath("items"):
            yield {
                "id": record.jmespath("id").get(),
                "name": record.jmespath("name").get(),
                "price": record.jmespath("offer.price").get(),
            }


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
