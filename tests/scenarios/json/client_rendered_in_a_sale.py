"""A bicycle shop goes client-rendered, first on half of its pages and then on all. Its state has
prices in cents, and a quarter of the bicycles are reduced, with the old price under another key.
The list's state has a link that logs out.

Right outcome: today's prices, and `repaired`. The link is not followed.
"""

import json

import scrapy

NAMES = "Gravel Tour City Cargo Trail Fold".split(), "One Two Pro Max".split()


def cents(n, version):
    usual = 64900 + n * 7 % 24 * 5500
    return usual - 10000 if version != "first" and n % 4 == 1 else usual


def bicycle(n, version):
    price = f"{cents(n, version) // 100:,}".replace(",", ".")
    return {"name": f"{NAMES[0][n % 6]} {NAMES[1][n // 6]}", "price": f"{price},00 €"}


def shell(state):
    return f'<div id="app"></div><script>window.__DATA__ = {json.dumps(state)}</script>'


def site(version, request):
    if request.path == "/":
        links = [f"/bike/{n}" for n in range(24)]
        if version == "all":
            return shell({"tiles": [{"url": link} for link in [*links, "/logout"]]})
        return "".join(f'<a class="tile" href="{link}">Bicycle</a>' for link in links)
    n = int(request.path[6:])
    shown = bicycle(n, version)
    if version == "first" or (version == "half" and n >= 12):
        return f"<h1>{shown['name']}</h1><b>{shown['price']}</b>"
    prices = {"base": cents(n, "first"), "price": cents(n, version)}
    return shell({"bike": {"label": shown["name"], **prices}, "next": bicycle(23 - n, version)})


class Bicycles(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.tile", callback=self.bicycle)

    def bicycle(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("b::text").get()}


RUNS = ["first", "half", "all"]


def check(runs):
    truth = [bicycle(n, "all") for n in range(24)]
    # A change that starts in the middle of a run may cost its first pages.
    assert all(item in truth or not any(item.values()) for item in runs[1].items)
    assert sum(item in truth for item in runs[1].items) > 12
    assert runs[2].exported(truth)
    assert runs[2].verdict == "repaired"
    assert runs[2].stats["vidas/links_refused"] == 1
