"""The price gets new markup three times, and then its first markup back. Nobody pastes a repair.

Right outcome: the true feed in every run.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"${8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(12)
]
DESIGNS = [
    '<h1>{name}</h1><p class="price">{price}</p>',
    '<h1>{name}</h1><p class="price-now">{price}</p>',
    '<h1>{name}</h1><div class="buy"><b class="cost">{price}</b></div>',
    (
        '<article><h1>{name}</h1><div class="x7">'
        '<span data-role="amount">{price}</span></div></article>'
    ),
]


def site(version, request):
    if request.path == "/":
        return "".join(
            f'<a class="item" href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS)
        )
    return DESIGNS[version].format(**PRODUCTS[int(request.path[3:])])


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("p.price::text").get()}


RUNS = [0, 1, 1, 2, 3, 3, 0]


def check(runs):
    for number, run in enumerate(runs):
        assert run.exported(PRODUCTS), number
    assert [run.verdict for run in runs[1:]] == ["repaired"] * 5 + ["healthy"]
