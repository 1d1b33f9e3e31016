"""A property portal's GraphQL API, which is asked by POST, moves `rent` into `costs` and renames
`rooms`. The spider makes Scrapy items of whole records. Its cursor is where it was.

Right outcome: the true items from all three replies, and `repaired`.
"""

import json

import scrapy
from scrapy.http import JsonRequest

STREETS = "Mill Kirk Quay Elm Fore Bank".split(), "Lane Road Row Walk Close Yard".split()
FLATS = [
    {
        "ref": f"F{4100 + n * 7}",
        "street": f"{STREETS[0][n % 6]} {STREETS[1][n // 6]}",
        "rent": 480 + n * 53 % 700,
        "rooms": 1 + n % 4,
    }
    for n in range(36)
]


def site(version, request):
    start = int(json.loads(request.body)["after"][6:])
    flats = FLATS[start : start + 12]
    if version == "later":
        flats = [
            {"ref": f["ref"], "street": f["street"], "roomCount": f["rooms"]}
            | {"costs": {"rent": f["rent"]}}
            for f in flats
        ]
    info = {"endCursor": f"cursor{start + 12}", "hasNextPage": start < 24}
    return {"data": {"flats": {"edges": [{"node": flat} for flat in flats], "pageInfo": info}}}


class Flat(scrapy.Item):
    ref, street, rent, rooms = scrapy.Field(), scrapy.Field(), scrapy.Field(), scrapy.Field()


class Flats(scrapy.Spider):
    name = "s"
    start_urls = ["/graphql"]

    async def start(self):
        for request in self.start_requests():
            yield request

    def start_requests(self):
        yield JsonRequest(self.start_urls[0], data={"after": "cursor0"})

    async def parse(self, response):
        flats = response.json()["data"]["flats"]
        for edge in flats["edges"]:
            yield Flat(**edge["node"])
        if flats["pageInfo"]["hasNextPage"]:
            yield JsonRequest(response.url, data={"after": flats["pageInfo"]["endCursor"]})


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(FLATS)
    assert (runs[1].verdict, runs[1].causes) == ("repaired", ["redesign"])
