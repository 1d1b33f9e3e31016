"""Two products in five were on sale on the first day. Now the sale is over, and no page has a
special price.

Right outcome: the feed of plain Scrapy, with `on_sale` false everywhere, and no alarm.
"""

from urllib.parse import urlsplit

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


def site(version, request):
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(39)))
    n = int(request.path[3:])
    buy = f'<span class="price">{price(n)}</span>'
    if version == "sale" and n % 5 < 2:
        buy = f'<span class="special-price">{price(n, 0.2)}</span>'
    code = f'<p class="code">SKU: <span class="sku">SK-{1000 + n * 7}</span></p>'
    return page(f'<h1 class="name">{name(n)}</h1><div class="buy">{buy}</div>{code}')


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {
            "url": urlsplit(response.url).path,
            "on_sale": bool(response.css("span.special-price")),
            "price": response.css("span.special-price::text").get()
            or response.css("span.price::text").get(),
        }


RUNS = ["sale", "over"]


def check(runs):
    assert runs[1].exported(
        {"url": f"/p/{n}", "on_sale": False, "price": price(n)} for n in range(39)
    )
    assert runs[1].quiet
