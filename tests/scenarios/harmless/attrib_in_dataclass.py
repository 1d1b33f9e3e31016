"""An item holds a selector's `attrib`, and the project's pipeline calls `dataclasses.asdict` on it.
Nothing changes.

Right outcome: the feed of plain Scrapy in every run, and no alarm.
"""

import dataclasses

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def site(version, request):
    n = int(request.path[3:])
    return f'<main><h1>{name(n)}</h1><img src="/photos/{n}.png" alt="Photo"></main>'


@dataclasses.dataclass
class Product:
    name: str
    image: dict


class AsDict:
    def process_item(self, item):
        return dataclasses.asdict(item)


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/p/{n}" for n in range(10)]
    custom_settings = {"ITEM_PIPELINES": {AsDict: 300}}

    def parse(self, response):
        yield Product(response.css("h1::text").get(), response.css("img").attrib)


RUNS = ["same", "same"]


def check(runs):
    for run in runs:
        assert run.exported(
            {"name": name(n), "image": {"src": f"/photos/{n}.png", "alt": "Photo"}}
            for n in range(10)
        )
        assert run.quiet
