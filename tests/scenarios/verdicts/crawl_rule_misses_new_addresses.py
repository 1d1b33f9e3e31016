"""A category page links to /beer/7 where it linked to /p/7, which the spider's rule does not match.

Right outcome: `broken`, with the cause `moved`, and a report that shows a new address.
"""

from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

KINDS = ["Porter", "Stout", "Lager", "Saison", "Bitter", "Cider"]
NAMES = [f"{one} {other}" for one in ("Amber", "Birch", "Cedar", "Delta") for other in KINDS]


def site(folder, request):
    if request.path == "/":
        return '<a href="/category/1">Beers</a>'
    if request.path == "/category/1":
        return "".join(f'<a href="/{folder}/{n}">{name}</a>' for n, name in enumerate(NAMES))
    return f"<h1>{NAMES[int(request.path.rpartition('/')[2])]}</h1>"


class Beers(CrawlSpider):
    name = "s"
    start_urls = ["/"]
    rules = [Rule(LinkExtractor(allow="/category/")), Rule(LinkExtractor(allow="/p/"), "beer")]

    def beer(self, response):
        yield {"name": response.css("h1::text").get()}


RUNS = ["p", "beer"]


def check(runs):
    assert (runs[1].verdict, runs[1].causes) == ("broken", ["moved"])
    assert "/beer/" in runs[1].report
