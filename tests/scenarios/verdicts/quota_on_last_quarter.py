"""An API brings in a quota, and says so with status 200. The last quarter of the items hold nothing
but their id.

Right outcome: `broken`, with one incident.
"""

import scrapy

TOWNS = "Ardle Bexmoor Corran Dunwick Eastry Fallow".split()
KINDS = "Rowers Runners Singers Growers Readers Skaters".split()


def site(version, request):
    if request.path == "/api/clubs":
        return {"ids": list(range(100, 136))}
    n = int(request.path.rsplit("/", 1)[1])
    if version == "quota" and n >= 127:
        return {"errors": [{"code": 17, "message": "Too many calls today."}]}
    name = f"{TOWNS[n % 6]} {KINDS[n // 6 % 6]}"
    return {
        "data": {
            "name": name,
            "members": n * 37 % 400 + 9,
            "founded": f"{1900 + n % 97}-0{n % 9 + 1}-15",
        }
    }


class Clubs(scrapy.Spider):
    name = "s"
    start_urls = ["/api/clubs"]

    def parse(self, response):
        for n in response.json()["ids"]:
            yield response.follow(f"/api/clubs/{n}", self.parse_club, cb_kwargs={"n": n})

    def parse_club(self, response, n):
        data = response.json().get("data", {})
        yield {
            "id": n,
            "name": data.get("name"),
            "members": data.get("members"),
            "founded": data.get("founded"),
        }


RUNS = ["open", "quota"]


def check(runs):
    assert [sum(item["name"] is None for item in run.items) for run in runs] == [0, 9]
    assert runs[1].verdict == "broken"
    assert len(runs[1].causes) == 1
