"""In a page's __NEXT_DATA__, the record moves from `pageProps.product` to
`pageProps.initialData.item`.

Right outcome: the true items, the verdict `repaired`, and one incident, a `redesign`.
"""

import json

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
    if request.path == "/":
        return "".join(
            f'<a class="item" href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS)
        )
    n = int(request.path[3:])
    props = (
        {"product": PRODUCTS[n]} if version == "first" else {"initialData": {"item": PRODUCTS[n]}}
    )
    data = {
        "props": {"pageProps": {"alsoBought": PRODUCTS[n - 5]} | props},
        "buildId": f"build-{version}",
    }
    script = f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(data)}</script>'
    return f'<div id="__next"></div>{script}'


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        record = json.loads(response.css("script#__NEXT_DATA__::text").get())["props"]["pageProps"][
            "product"
        ]
        yield {"name": record["name"], "price": record["price"]}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
