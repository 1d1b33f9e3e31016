"""Store pages carry JSON-LD. One day latitudes of 60 to 66 change places with longitudes of 21 to
30, in every store.

Right outcome: `broken`, with one incident naming `lat` and `lon`. The values pass through as
scraped.
"""

import json
import random

import scrapy

WORDS = "Oak Mill Bay Fox Elm Ash".split(), "Square Park Row Mall Cross".split()


def store(version, n):
    pick = random.Random(n)
    lat, lon = round(pick.uniform(60, 66), 5), round(pick.uniform(21, 30), 5)
    if version == "swapped":
        lat, lon = lon, lat
    return {"name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}", "lat": lat, "lon": lon}


def site(version, request):
    if request.path == "/":
        return "".join(
            f'<a class="store" href="/s/{n}">{store(version, n)["name"]}</a>' for n in range(30)
        )
    name, lat, lon = store(version, int(request.path[3:])).values()
    data = {"@type": "Store", "name": name, "geo": {"latitude": lat, "longitude": lon}}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return f"{script}<h1>{name}</h1><p>Open daily.</p>"


class Stores(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.store", callback=self.parse_store)

    def parse_store(self, response):
        data = json.loads(response.css('script[type="application/ld+json"]::text').get())
        yield {
            "name": data["name"],
            "lat": data["geo"]["latitude"],
            "lon": data["geo"]["longitude"],
        }


RUNS = ["right", "swapped"]


def check(runs):
    for version, run in zip(RUNS, runs, strict=True):
        assert run.exported(store(version, n) for n in range(30)), version
    assert runs[1].verdict == "broken"
    assert len(runs[1].causes) == 1
    assert runs[1].fields == {"lat", "lon"}
