"""The settings switch off a middleware whose class does not exist. Scrapy passes over such an
entry.

Right outcome: the crawl runs, with the feed of plain Scrapy and no alarm.
"""

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def site(version, request):
    return f"<main><h1>{name(int(request.path[3:]))}</h1></main>"


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/p/{n}" for n in range(12)]
    custom_settings = {
        "DOWNLOADER_MIDDLEWARES": {"scrapy.downloadermiddlewares.useragent.RandomUserAgent": None}
    }

    def parse(self, response):
        yield {"name": response.css("h1::text").get()}


RUNS = ["same"]


def check(runs):
    assert runs[0].exported({"name": name(n)} for n in range(12))
    assert runs[0].quiet
