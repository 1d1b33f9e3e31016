"""An XML feed renames <price> to <unitPrice>, beside a <shipping> that looks the same.

Right outcome: the true items, the verdict `repaired`, and one incident, a `redesign`.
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
    tag = "price" if version == "first" else "unitPrice"
    products = "".join(
        f"<product><name>{p['name']}</name><shipping>{8 + n % 5}.95</shipping>"
        f"<{tag}>{p['price']}</{tag}></product>"
        for n, p in enumerate(PRODUCTS)
    )
    return f'<?xml version="1.0"?><products>{products}</products>'


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/feed.xml"]

    def parse(self, response):
        for product in response.xpath("//product"):
            yield {
                "name": product.xpath("name/text()").get(),
                "price": product.xpath("price/text()").get(),
            }


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
