"""The price gets new markup, which is rolled out to 5%, then 30%, then all of the pages.

Right outcome: the two pages of the first step may be missed, but must not teach that the new markup
has no price. From 30% on, every price is right and the verdict is `repaired`.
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


def site(share, request):
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(40)))
    n = int(request.path[3:])
    amount = f'<span class="price">{price(n)}</span>'
    if n * 17 % 40 * 100 < share * 40:
        amount = f'<strong class="price-now">{price(n)}</strong>'
    return page(
        f'<h1 class="name">{name(n)}</h1>'
        f'<div class="buy">{amount}<button>Add to basket</button></div>'
    )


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


RUNS = [0, 5, 30, 100]


def check(runs):
    for run in runs[2:]:
        assert run.exported({"name": name(n), "price": price(n)} for n in range(40))
        assert run.verdict == "repaired"
