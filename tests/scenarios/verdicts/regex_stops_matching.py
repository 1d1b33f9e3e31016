"""A spider finds its data with a regex on `response.text`. The page's `var` becomes `const`, and
the spider raises.

Right outcome: `broken`. The page changed and the spider did not, so the cause is not
`spider-error`.
"""

import json
import re

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "id": 100 + n,
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(36)
]


def site(version, request):
    word = "var" if version == "first" else "const"
    return (
        '<h1>All products</h1><div id="grid"></div><script>'
        f"{word} products = {json.dumps(PRODUCTS)};</script>"
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from json.loads(re.search(r"var products = (\[.*?\]);", response.text).group(1))


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported(PRODUCTS)
    assert runs[1].verdict == "broken"
    assert runs[1].causes
    assert "spider-error" not in runs[1].causes
