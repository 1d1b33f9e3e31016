"""A spider gets the next 36 days' meetings, from a new `start_date` each day. Then the API gives
only the first 9.

Right outcome: with VIDAS_IGNORE_ARGUMENTS naming that argument, the runs are compared, and the
short one is `broken`.
"""

from datetime import date, timedelta

import scrapy

BOARDS = "Planning Finance Housing Transport Parks Schools Licensing".split()


def site(version, request):
    start, at = date.fromisoformat(request.query["from"]), int(request.query.get("at", 0))
    days = [start + timedelta(at + n) for n in range(9)]
    meetings = [
        {"id": f"M{day:%j}", "date": str(day), "board": f"{BOARDS[day.weekday()]} Board"}
        for day in days
    ]
    following = f"/api?from={start}&at={at + 9}" if at < 27 and version == "whole" else None
    return {"meetings": meetings, "next": following}


class Meetings(scrapy.Spider):
    name = "s"

    async def start(self):
        yield scrapy.Request(f"{self.settings['SITE']}/api?from={self.start_date}")

    def parse(self, response):
        data = response.json()
        yield from data["meetings"]
        if data["next"]:
            yield response.follow(data["next"])


SETTINGS = {"VIDAS_IGNORE_ARGUMENTS": "start_date"}
RUNS = [
    {"version": version, "args": {"start_date": f"2026-03-0{day}"}, "settings": SETTINGS}
    for day, version in enumerate(["whole", "whole", "short"], 1)
]


def check(runs):
    assert [len(run.items) for run in runs] == [36, 36, 9]
    assert runs[1].quiet
    assert runs[2].verdict == "broken"
