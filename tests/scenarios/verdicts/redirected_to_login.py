"""A third of the product pages now redirect to one login page. Scrapy drops all but the first of
these as duplicates.

Right outcome: `broken`, with the cause `blocked`, just as if those pages had answered 403.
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
    if request.path == "/login":
        return page(
            '<h2>Please sign in</h2><form><input name="user">'
            '<input type="password" name="password"></form>'
        )
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(30)))
    n = int(request.path[3:])
    if version == "walled" and n % 3 == 0:
        return 302, {"Location": "/login"}, ""
    return page(f'<h1 class="name">{name(n)}</h1><span class="price">{price(n)}</span>')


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


RUNS = ["open", "walled"]


def check(runs):
    assert runs[1].verdict == "broken"
    assert runs[1].causes == ["blocked"]
