"""A job on a throwaway disk sets VIDAS_REQUIRE_BASELINE, so that a lost store cannot pass for a
first run.

Right outcome: with no baseline the crawl goes on, but is `unchecked`. Once a run has learned one,
it is `healthy`.
"""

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
    return PRODUCTS


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        yield from response.json()


REQUIRED = {"version": "same", "settings": {"VIDAS_REQUIRE_BASELINE": "True"}}
RUNS = [REQUIRED, "same", REQUIRED]


def check(runs):
    assert runs[0].exported(PRODUCTS)
    assert runs[0].verdict == "unchecked"
    assert runs[1].quiet
    assert runs[2].verdict == "healthy"
