"""The project has its own response class, whose `selector` takes soft hyphens out of the page.
Nothing changes.

Right outcome: the feed of plain Scrapy in every run, with no soft hyphens, and no alarm.
"""

import scrapy
from scrapy.http import HtmlResponse

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def site(version, request):
    title = name(int(request.path[3:]))
    return f"<main><h1>{title[:2]}&shy;{title[2:]}</h1></main>"


class CleanResponse(HtmlResponse):
    @property
    def selector(self):
        return scrapy.Selector(text=self.text.replace("&shy;", ""))


class Clean:
    def process_response(self, request, response):
        return response.replace(cls=CleanResponse)


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/p/{n}" for n in range(12)]
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {Clean: 500}}

    def parse(self, response):
        yield {"name": response.css("h1::text").get()}


RUNS = ["same", "same"]


def check(runs):
    for run in runs:
        assert run.exported({"name": name(n)} for n in range(12))
        assert run.quiet
