"""The project has its own response class, and its spider turns each response into a dict and back,
as for a queue.

Right outcome: the feed of plain Scrapy, and no alarm.
"""

import scrapy
from scrapy.http import HtmlResponse
from scrapy.utils.response import response_from_dict

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def site(version, request):
    return f"<main><h1>{name(int(request.path[3:]))}</h1></main>"


class ProductResponse(HtmlResponse):
    def heading(self):
        return self.css("h1::text").get()


class Wrap:
    def process_response(self, request, response):
        return response.replace(cls=ProductResponse)


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/p/{n}" for n in range(12)]
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {Wrap: 500}}

    def parse(self, response):
        yield {"name": response_from_dict(response.to_dict()).heading()}


RUNS = ["same"]


def check(runs):
    assert runs[0].exported({"name": name(n)} for n in range(12))
    assert runs[0].quiet
