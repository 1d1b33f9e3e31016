"""One of twelve categories gets a new class for its rows, and another is emptied.

Right outcome: all the items that are listed, and `repaired`.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"${8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(36)
]


def listed(version, category):
    return [] if (version, category) == ("later", 2) else PRODUCTS[category * 3 :][:3]


def site(version, request):
    category = int(request.path[3:])
    kind = "entry" if (version, category) == ("later", 7) else "product"
    rows = "".join(
        f'<li class="{kind}"><b>{p["name"]}</b> <i>{p["price"]}</i></li>'
        for p in listed(version, category)
    )
    return f"<h1>Category {category}</h1>" + (
        f"<ul>{rows}</ul>" if rows else "<p>Nothing here.</p>"
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/c/{category}" for category in range(12)]

    def parse(self, response):
        for row in response.css("li.product"):
            yield {"name": row.css("b::text").get(), "price": row.css("i::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(p for category in range(12) for p in listed("later", category))
    assert runs[1].verdict == "repaired"
