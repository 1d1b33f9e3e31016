"""An item holds a selector's `attrib`, and there is a second feed in Scrapy's `marshal` format.
Nothing changes.

Right outcome: both feeds as plain Scrapy writes them, and no alarm.
"""

import marshal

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


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/p/{n}" for n in range(10)]

    def parse(self, response):
        yield {"name": response.css("h1::text").get(), "image": response.css("img").attrib}


RUNS = [{"version": "same", "settings": {"FEEDS": {"items.marshal": {"format": "marshal"}}}}]


def check(runs):
    items = [
        {"name": name(n), "image": {"src": f"/photos/{n}.png", "alt": "Photo"}} for n in range(10)
    ]
    assert runs[0].exported(items)
    with open(runs[0].folder / "items.marshal", "rb") as feed:
        assert [marshal.load(feed) for _ in items if feed.peek()] == runs[0].items
    assert runs[0].quiet
