"""A shop redirects every address to a new host, whose links `allowed_domains` filters out.

Right outcome: `broken`, with the cause `moved`, and a report that names the new host.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(18)
]


def site(version, request):
    host, port = request.host.split(":")
    if version == "later" and host != "localhost":
        return 301, {"Location": f"http://localhost:{port}{request.path}"}, ""
    if request.path == "/":
        return "".join(
            f'<a class="item" href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS)
        )
    p = PRODUCTS[int(request.path[3:])]
    return f'<main><h1>{p["name"]}</h1><p class="price">{p["price"]}</p></main>'


class Shop(scrapy.Spider):
    name = "s"
    allowed_domains = ["127.0.0.1"]
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("p.price::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported(PRODUCTS)
    assert runs[1].exported([])
    assert runs[1].verdict == "broken"
    assert runs[1].causes == ["moved"]
    assert "localhost" in runs[1].report
