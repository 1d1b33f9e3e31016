"""An API brings in a quota. Past it, it answers 200 with {"errors": [...]}, so two items in three
are full of None.

Right outcome: `broken`, with one incident whose cause is `blocked`. It is not learned from: a
second such run is the same incident, and the next full run is quiet.
"""

import scrapy

TOWNS = "Ardle Bexmoor Corran Dunwick Eastry Fallow".split()
KINDS = "Rowers Runners Singers Growers Readers Skaters".split()


def site(version, request):
    if request.path == "/api/clubs":
        return {"ids": list(range(100, 136))}
    n = int(request.path.rsplit("/", 1)[1])
    if version == "quota" and n >= 112:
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


RUNS = ["open", "quota", "quota", "open"]


def check(runs):
    assert all(len(run.items) == 36 for run in runs)
    assert runs[1].verdict == runs[2].verdict == "broken"
    assert len({alarm["incident"] for run in runs for alarm in run.alarms}) == 1
    assert runs[3].quiet
    assert runs[1].causes == runs[2].causes == ["blocked"], runs[1].causes
