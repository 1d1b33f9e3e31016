"""An API's replies are cut off in the middle, with status 200.

Right outcome: no repair, `broken`, and the cause `unreachable`. The next whole run recovers.
"""

import json

import scrapy

BIRDS = "Wren Rook Tern Swift Heron Finch".split()


def site(version, request):
    seen = [{"id": 300 + n, "bird": BIRDS[n % 6], "flock": 1 + n * 7 % 30} for n in range(40)]
    body = json.dumps({"sightings": seen})
    return 200, {"Content-Type": "application/json"}, body[: 900 if version == "cut" else None]


class Birds(scrapy.Spider):
    name = "s"
    start_urls = ["/api"]

    def parse(self, response):
        yield from response.json()["sightings"]


RUNS = ["whole", "cut", "whole"]


def check(runs):
    assert (runs[1].verdict, runs[1].causes) == ("broken", ["unreachable"])
    assert "cut-off JSON" in runs[1].report
    assert runs[2].quiet
