"""An API converts its prices to euros. Only a key that the spider never reads says so.

Right outcome: a sale of the same size is quiet. The euros are `broken`, with an alarm on the price.
"""

import scrapy

KINDS = ["Porter", "Stout", "Lager", "Saison", "Bitter", "Cider"]
NAMES = [f"{one} {other}" for one in ("Amber", "Birch", "Cedar", "Delta") for other in KINDS]


def site(version, request):
    rate = 1 if version == "usual" else 0.86
    beers = [{"name": x, "price": round((3.15 + n * 1.7) * rate, 2)} for n, x in enumerate(NAMES)]
    return {"currency": "EUR" if version == "euros" else "USD", "beers": beers}


class Beers(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        yield from response.json()["beers"]


RUNS = ["usual", "sale", "usual", "euros", "euros"]


def check(runs):
    assert all(run.quiet for run in runs[:3])
    for run in runs[3:]:
        assert (run.verdict, run.fields) == ("broken", {"price"})
