"""A shop starts to show euros where it showed dollars. The spider keeps only the number, as
`price_usd`.

Right outcome: `broken`, with an alarm on the price.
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
    if request.path == "/":
        return "".join(
            f'<a class="item" href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS)
        )
    p = PRODUCTS[int(request.path[3:])]
    price = f"${p['price']}" if version == "first" else f"€{float(p['price']) * 0.86:.2f}"
    return f'<main><h1>{p["name"]}</h1><p class="price">{price}</p></main>'


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        price = float(response.css("p.price::text").re_first(r"[\d.]+"))
        yield {"name": response.css("h1::text").get(), "price_usd": price}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].verdict == "broken"
    assert runs[1].fields == {"price_usd"}
