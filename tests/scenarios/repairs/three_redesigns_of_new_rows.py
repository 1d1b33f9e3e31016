"""A list is redesigned three times, with its records turning over in between.

Right outcome: the true feed in every run.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"${8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(36)
]
DESIGNS = [
    '<li class="hit"><b class="name">{name}</b><i class="price">{price}</i></li>',
    '<li class="hit"><b class="name">{name}</b><i class="price-now">{price}</i></li>',
    '<div class="card"><b class="name">{name}</b><span class="price-tag">{price}</span></div>',
    '<div class="tile"><h3 class="title">{name}</h3><p><em class="amount">{price}</em></p></div>',
]


def listed(day):
    return PRODUCTS[day * 6 :][:12]


def site(version, request):
    day, design = version
    rows = "".join(DESIGNS[design].format(**product) for product in listed(day))
    return f"<nav><a href='/'>Home</a></nav><h1>New in</h1><div id='list'>{rows}</div>"


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("li.hit"):
            yield {"name": row.css(".name::text").get(), "price": row.css(".price::text").get()}


RUNS = [(0, 0), (1, 1), (2, 2), (3, 2), (4, 3)]


def check(runs):
    for day, run in enumerate(runs):
        assert run.exported(listed(day)), (day, run.items[:1])
    assert [run.verdict for run in runs[1:]] == ["repaired"] * 4
