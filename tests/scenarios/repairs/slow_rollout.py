"""New markup for the price reaches two more pages with each run.

Right outcome: the true feed from the first two pages on, as their known prices are still there.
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


def site(pages, request):
    if request.path == "/":
        return "".join(
            f'<a class="item" href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS)
        )
    n = int(request.path[3:])
    kind = "price-now" if n * 17 % 36 < pages else "price"
    return (
        f"<h1>{PRODUCTS[n]['name']}</h1>"
        f'<p class="{kind}">{PRODUCTS[n]["price"]}</p><p>Free returns</p>'
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("p.price::text").get()}


RUNS = [0, 2, 4]


def check(runs):
    for run in runs[1:]:
        assert run.exported(PRODUCTS)
        assert run.verdict == "repaired"
