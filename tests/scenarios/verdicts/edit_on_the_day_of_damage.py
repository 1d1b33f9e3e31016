"""The user tightens the price's selector on the very day that the site puts "Add to basket" where
the price was. A day later the site is put right.

Right outcome: an alarm on the price, which is `repaired` only if the prices are right. The damage
is not learned, so the true prices of the next day raise no alarm.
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
        '<header><a href="/help">Help</a></header><main>'
        f"{main}</main><footer>Free returns for a month</footer>"
    )


def site(version, request):
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(32)))
    n = int(request.path[3:])
    buy = f'<span class="price">{price(n)}</span>'
    if version == "damaged":
        buy = f'<span class="price">Add to basket</span><span class="amount">{price(n)}</span>'
    return page(f'<h1 class="name">{name(n)}</h1><div class="buy">{buy}</div>')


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


RUNS = [
    "sound",
    {"version": "damaged", "edit": ("span.price::text", "div.buy span.price::text")},
    "sound",
]


def check(runs):
    true = [{"name": name(n), "price": price(n)} for n in range(32)]
    assert runs[1].verdict == ("repaired" if runs[1].exported(true) else "broken")
    assert runs[1].fields == {"price"}
    assert runs[2].exported(true)
    assert runs[2].quiet
