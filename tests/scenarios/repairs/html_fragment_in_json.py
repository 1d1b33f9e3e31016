"""A spider reads a piece of HTML from a JSON reply, and a class in that piece is renamed.

Right outcome: one incident, a `redesign`, since the values are still there. At best the true items
and the verdict `repaired`; otherwise `broken`.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(18)
]


def site(version, request):
    name = "price" if version == "first" else "price-now"
    rows = "".join(
        f'<li class="hit"><b>{p["name"]}</b><i class="{name}">{p["price"]}</i></li>'
        for p in PRODUCTS
    )
    return {"ok": True, "html": f"<ul>{rows}</ul>"}


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        for row in scrapy.Selector(text=response.json()["html"]).css("li.hit"):
            yield {"name": row.css("b::text").get(), "price": row.css(".price::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].verdict == ("repaired" if runs[1].exported(PRODUCTS) else "broken")
    assert runs[1].causes == ["redesign"]
