"""The spider drops promotions from the page before it reads the price. There was none at first;
today there is one.

Right outcome: the feed of plain Scrapy, and no alarm, since the query reads the right value on
every page.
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


def site(version, request):
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(24)))
    n = int(request.path[3:])
    main = (
        f'<h1 class="name">{name(n)}</h1><p class="buy">'
        f'<b>Price:</b> <span class="price">{price(n)}</span></p>'
    )
    if version == "promotion":
        main = (
            '<div class="promo"><b>Today only:</b> '
            f'<span class="price">{price(n + 300)}</span></div>{main}'
        )
    return page(main)


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        response.css("div.promo").drop()
        yield {
            "name": response.css("h1.name::text").get(),
            "price": response.css("span.price::text").get(),
        }


RUNS = ["first", "promotion"]


def check(runs):
    assert runs[1].exported({"name": name(n), "price": price(n)} for n in range(24))
    assert runs[1].quiet
