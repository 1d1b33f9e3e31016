"""Three products in ten get a "Deal of the day" under their usual price. The deal takes over the
class `price`.

Right outcome: the feed of plain Scrapy, with the deal's price and not the usual one, and no alarm.
"""

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def price(n, off=0):
    return f"${(12.4 + n * 37.13 % 190) * (1 - off):.2f}"


def page(main):
    return (
        '<header><a href="/help">Help</a></header>'
        f"<main>{main}</main><footer>Free returns for a month</footer>"
    )


def is_deal(n):
    return n * 7 % 10 < 3


def site(version, request):
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(39)))
    n = int(request.path[3:])
    buy = f'<p class="buy"><b>Price:</b> <span class="price">{price(n)}</span></p>'
    if version == "deals" and is_deal(n):
        buy = buy.replace('"price"', '"was"')
        buy += (
            f'<p class="buy"><b>Deal of the day:</b> <span class="price">{price(n, 0.2)}</span></p>'
        )
    return page(f'<h1 class="name">{name(n)}</h1>{buy}')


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


RUNS = ["first", "deals"]


def check(runs):
    assert runs[1].exported(
        {"name": name(n), "price": price(n, 0.2 if is_deal(n) else 0)} for n in range(39)
    )
    assert runs[1].quiet
