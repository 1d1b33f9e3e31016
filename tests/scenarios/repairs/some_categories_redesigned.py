"""Three of sixteen categories are always empty, and say so. Four others get a new class for their
rows.

Right outcome: all the items, and the verdict `repaired`.
"""

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase Bowl Bench Jug Mat".split(),
)
EMPTY = 9, 11, 13


def products(category):
    numbers = [] if category in EMPTY else range(category * 5, category * 5 + 5)
    return [
        {"name": f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}", "price": f"${8 + n * 37 % 83}.50"}
        for n in numbers
    ]


def site(version, request):
    category = int(request.path[3:])
    kind = "entry" if version == "later" and 4 <= category < 8 else "product"
    rows = "".join(
        f'<li class="{kind}"><b>{p["name"]}</b> <i>{p["price"]}</i></li>'
        for p in products(category)
    )
    return f"<h1>Category {category}</h1>" + (
        f"<ul>{rows}</ul>" if rows else "<p>Nothing in this category right now.</p>"
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/c/{category}" for category in range(16)]

    def parse(self, response):
        for row in response.css("li.product"):
            yield {"name": row.css("b::text").get(), "price": row.css("i::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(product for category in range(16) for product in products(category))
    assert runs[1].verdict == "repaired"
