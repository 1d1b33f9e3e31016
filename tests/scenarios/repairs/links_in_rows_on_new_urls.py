"""The rows of a list are rebuilt, and their links lead to a new form of URL with the same texts.

Right outcome: a suggestion, which gives the true feed once it is accepted.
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
ROWS = {
    "first": '<li class="hit"><a href="/p/{n}">{name}</a><i>{price}</i></li>',
    "later": '<div class="card"><a href="/shop/product/{n}">{name}</a><i>{price}</i></div>',
}


def site(version, request):
    if request.path != "/":
        return f"<h1>{PRODUCTS[int(request.path.rpartition('/')[2])]['name']}</h1>"
    rows = "".join(ROWS[version].format(n=n, **product) for n, product in enumerate(PRODUCTS))
    return f"<nav><a href='/help'>Help</a></nav><main>{rows}</main>"


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("li.hit"):
            known = {"price": row.css("i::text").get()}
            yield response.follow(row.css("a::attr(href)").get(), self.product, cb_kwargs=known)

    def product(self, response, price):
        yield {"name": response.css("h1::text").get(), "price": price}


RUNS = ["first", {"version": "later", "commands": [["repairs", "accept", "1"]]}, "later"]


def check(runs):
    assert (runs[1].verdict, len(runs[1].requests)) == ("broken", 1)
    assert runs[2].exported(PRODUCTS)
