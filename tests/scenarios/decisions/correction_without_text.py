"""After a redesign, new products show two amounts with nothing to tell them apart. The operator
names the right one in CSS, and leaves out the `::text` that the spider's query has.

Right outcome: the next run's feed has the amounts' text, and not their markup.
"""

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def price(n):
    return f"${12 + n * 37 % 190}.{n * 13 % 90 + 10}"


def page(main):
    return (
        '<header><a href="/help">Help</a></header>'
        f"<main>{main}</main><footer>Free returns for a month</footer>"
    )


PRODUCTS = {"old": range(16), "new": range(16, 32)}


def site(version, request):
    if request.path == "/":
        return page(
            "".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in PRODUCTS[version])
        )
    n = int(request.path[3:])
    amounts = f'<span class="price">{price(n)}</span>'
    if version == "new":
        amounts = f"<ul><li>{price(n + 50)}</li><li>{price(n)}</li></ul>"
    return page(f'<h1 class="name">{name(n)}</h1>{amounts}')


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {
            "name": response.css("h1.name::text").get(),
            "price": response.css("span.price::text").get(),
        }


CORRECT = ["repairs", "correct", "1", "price", "--css", "li:nth-child(2)", "--accept"]
RUNS = ["old", {"version": "new", "commands": [CORRECT]}, "new"]


def check(runs):
    assert runs[1].commands[0].returncode == 0
    assert runs[2].exported({"name": name(n), "price": price(n)} for n in PRODUCTS["new"])
