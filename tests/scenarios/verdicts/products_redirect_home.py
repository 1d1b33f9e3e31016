"""Every product's address now redirects to the front page, which the callback then reads once.

Right outcome: `broken`, with one incident, whose cause is `moved`.
"""

import scrapy

KINDS = ["Porter", "Stout", "Lager", "Saison", "Bitter", "Cider"]
NAMES = [f"{one} {other}" for one in ("Amber", "Birch", "Cedar", "Delta") for other in KINDS]


def site(version, request):
    if request.path == "/":
        links = (f'<a class="beer" href="/p/{n}">{name}</a>' for n, name in enumerate(NAMES))
        return f"<h2>Beers</h2>{''.join(links)}"
    n = int(request.path[3:])
    if version == "later":
        return 301, {"Location": "/"}, ""
    return f'<h1>{NAMES[n]}</h1><p class="price">${3 + n}.45</p>'


class Beers(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.beer", callback=self.beer)

    def beer(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("p.price::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert (runs[1].verdict, runs[1].causes) == ("broken", ["moved"])
