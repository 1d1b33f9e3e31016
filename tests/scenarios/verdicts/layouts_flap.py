"""A site tries out a new layout on some days, and goes back to the old one in between.

Right outcome: the true feed every day, and one incident in all.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair".split()
PRODUCTS = [
    {"name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}", "price": f"${8 + n * 37 % 83}.50"}
    for n in range(18)
]


def site(version, request):
    if request.path == "/":
        return "".join(f'<a href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS))
    p = PRODUCTS[int(request.path[3:])]
    return f'<main><h1>{p["name"]}</h1><p class="{version}">{p["price"]}</p></main>'


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.product)

    def product(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css(".price::text").get()}


RUNS = ["price", "cost", "price", "cost"]


def check(runs):
    assert all(run.exported(PRODUCTS) for run in runs)
    assert [run.verdict for run in runs] == ["learning", "repaired", "healthy", "repaired"]
    assert [run.stats["vidas/incidents"] for run in runs] == [0, 1, 0, 0]
    assert len({alarm["incident"] for run in runs for alarm in run.alarms}) == 1
