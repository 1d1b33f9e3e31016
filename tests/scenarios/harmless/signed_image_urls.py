"""Each product has two images whose addresses carry a signature. The site is exactly the same in
both runs.

Right outcome: the feed of plain Scrapy, with the signatures whole, and no alarm.
"""

from hashlib import sha256

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def images(n):
    return [
        f"https://cdn.example/{n}-{k}.jpg?signature={sha256(bytes([n, k])).hexdigest()}"
        for k in range(2)
    ]


def page(main):
    return (
        '<header><a href="/help">Help</a></header>'
        f"<main>{main}</main><footer>Free returns for a month</footer>"
    )


def site(version, request):
    if request.path == "/":
        return page("".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in range(30)))
    n = int(request.path[3:])
    return page(f"<h1>{name(n)}</h1>" + "".join(f'<img src="{url}">' for url in images(n)))


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {
            "name": response.css("h1::text").get(),
            "image_urls": response.css("img::attr(src)").getall(),
        }


RUNS = ["same", "same"]


def check(runs):
    assert runs[1].exported({"name": name(n), "image_urls": images(n)} for n in range(30))
    assert runs[1].quiet
