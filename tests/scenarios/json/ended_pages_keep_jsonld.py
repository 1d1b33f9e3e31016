"""A third of a ticket shop's events are over. Their pages lose the price, or all that the spider
reads, and keep their JSON-LD.

Right outcome: the feed of plain Scrapy, with no price for those events.
"""

import json

import scrapy

ACTS = "Amber Birch Cedar Delta Ember Fjord".split(), "Quartet Choir Band Trio".split()


def site(version, request):
    if request.path == "/":
        return "".join(f'<a href="/e/{n}">Event {n}</a>' for n in range(24))
    n = int(request.path[3:])
    name, price = f"{ACTS[0][n % 6]} {ACTS[1][n // 6]}", f"{12 + n * 7 % 40}.50"
    data = json.dumps({"@type": "Event", "name": name, "offers": {"price": price}})
    body = f'<h1>{name}</h1><p class="price">€{price}</p>'
    if version != "first" and n % 3 == 2:
        body = f"<h1>{name}</h1>" if version == "bare" else "<p>You have missed this one.</p>"
    script = f'<script type="application/ld+json">{data}</script>'
    return f'<nav>Tickets</nav><div id="app">{body}</div>{script}'


class Events(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.event)

    def event(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css(".price::text").get()}


RUNS = ["first", "bare", "over"]


def check(runs):
    for run in runs[1:]:
        assert sum(item["price"] is None for item in run.items) == 8
        assert not run.stats["vidas/repairs"]
