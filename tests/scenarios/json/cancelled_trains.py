"""A railway's API leaves `platform` and `departs` out for a cancelled train, and gives
`planned_platform` and `planned_departure` with the same values. Today a third are cancelled.

Right outcome: the feed of plain Scrapy, with no platform for those trains, and no repair.
"""

import scrapy

TOWNS = "Aston Bexley Corby Derby Epsom Frome Goole Hythe".split()


def site(version, request):
    if request.path == "/trains":
        return [f"/trains/{n}" for n in range(24)]
    n = int(request.path[8:])
    train, platform, time = {"to": TOWNS[n % 8]}, f"{1 + n * 5 % 14}b", f"{6 + n // 2}:{n + 10}"
    if version == "later" and n % 3 == 2:
        return train | {"running": False, "planned_platform": platform, "planned_departure": time}
    return train | {"running": True, "platform": platform, "departs": time}


class Trains(scrapy.Spider):
    name = "s"
    start_urls = ["/trains"]

    def parse(self, response):
        yield from response.follow_all(response.json(), self.train)

    def train(self, response):
        yield {key: response.jmespath(key).get() for key in ("to", "platform", "departs")}


RUNS = ["first", {"version": "later", "plain": True}, "later"]


def check(runs):
    assert runs[2].exported(runs[1].items)
    assert not runs[2].stats["vidas/repairs"]
