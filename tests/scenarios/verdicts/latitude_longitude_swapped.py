"""A store finder gave each position as [latitude, longitude], and now gives [longitude, latitude].

Right outcome: `broken`, with an alarm on either of them. The true positions and `repaired` will do
too.
"""

import random

import scrapy

WORDS = (
    "Ash Brook Clay Dun Elm Fern Glen Holt Ives Kirk".split(),
    "ford ton bury wick field mouth".split(),
)
PICK = random.Random(1)
STORES = [
    {
        "town": start + end,
        "lat": round(PICK.uniform(49, 54), 5),
        "lon": round(PICK.uniform(14, 24), 5),
    }
    for start in WORDS[0]
    for end in WORDS[1]
]


def site(version, request):
    order = ("lat", "lon") if version == "first" else ("lon", "lat")
    return {
        "stores": [
            {"town": store["town"], "position": [store[key] for key in order]} for store in STORES
        ]
    }


class Stores(scrapy.Spider):
    name = "s"
    start_urls = ["/api/stores"]

    def parse(self, response):
        for store in response.json()["stores"]:
            lat, lon = store["position"]
            yield {"town": store["town"], "lat": lat, "lon": lon}


RUNS = ["first", "later"]


def check(runs):
    if runs[1].verdict == "repaired":
        assert runs[1].exported(STORES)
    else:
        assert runs[1].verdict == "broken"
        assert runs[1].fields & {"lat", "lon"}
