"""An Atom-like feed, read with `remove_namespaces` and CSS, gets new tags for its entries and
prices.

Right outcome: no alarm before that, and then the true items and `repaired`.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"${8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(24)
]


def site(version, request):
    row, price = ("entry", "g:price") if version == "first" else ("shopItem", "g:netPrice")
    rows = (
        f"<{row}><title>{p['name']}</title><{price}>{p['price']}</{price}></{row}>"
        for p in PRODUCTS
    )
    return (
        '<?xml version="1.0"?><feed xmlns="urn:feed" xmlns:g="urn:g">'
        f"<title>Shop</title>{''.join(rows)}</feed>"
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        response.selector.remove_namespaces()
        for entry in response.css("entry"):
            yield {"name": entry.css("title::text").get(), "price": entry.css("price::text").get()}


RUNS = ["first", "first", "later"]


def check(runs):
    assert runs[1].quiet
    assert runs[2].exported(PRODUCTS), runs[2].items[:1]
    assert runs[2].verdict == "repaired"
