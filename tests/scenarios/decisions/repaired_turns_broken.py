"""A redesign is repaired, and the operator is told so. Then the price leaves the site for good.

Right outcome: the operator is told again, once, when the data turns bad.
"""

import os

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk".split()
PRICE = {
    "first": '<span class="price">{}</span>',
    "renamed": '<b class="price-now">{}</b>',
    "gone": "",
}


def site(version, request):
    if request.path == "/hook":
        return "ok"
    n = int(request.path[3:])
    return f"<h1>{WORDS[0][n % 6]} {WORDS[1][n // 6]}</h1>" + PRICE[version].format(
        f"${8 + n * 37 % 83}.50"
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/p/{n}" for n in range(24)]
    custom_settings = {
        "VIDAS_NOTIFY": os.environ.get("SITE", "").replace("http", "json") + "/hook",
        "VIDAS_NOTIFY_TIMEOUT": 200,
    }

    def parse(self, response):
        yield {
            "name": response.css("h1::text").get(),
            "price": response.css("span.price::text").get(),
        }


RUNS = ["first", "renamed", "gone", "gone"]


def check(runs):
    assert [run.verdict for run in runs[1:]] == ["repaired", "broken", "broken"]
    told = [sum(request.path == "/hook" for request in run.requests) for run in runs]
    assert [told[0], told[1], told[3]] == [0, 1, 0], told
    assert told[2] >= 1, told
