"""All was in stock on the first day. Then a quarter sells out, and its button gets another class.

Right outcome: the feed of plain Scrapy, with `in_stock` false for those, and no alarm.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(), "Lamp Mug Chair Desk Rug".split()


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def site(version, request):
    if request.path == "/":
        return "".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(40))
    n = int(request.path[3:])
    button = '<button class="cart-enabled">Add to basket</button>'
    if version == "later" and n % 4 == 0:
        button = '<button class="cart-disabled" disabled>Add to basket</button><p>Sold out</p>'
    return (
        f'<main><h1>{name(n)}</h1><div class="buy">'
        f'<span class="price">${9 + n * 3}.50</span>{button}</div></main>'
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {
            "name": response.css("h1::text").get(),
            "in_stock": bool(response.css("button.cart-enabled").get()),
        }


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported({"name": name(n), "in_stock": n % 4 != 0} for n in range(40))
    assert runs[1].quiet
