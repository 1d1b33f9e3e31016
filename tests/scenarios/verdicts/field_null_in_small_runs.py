"""A news spider gets three to five stories a run. After three runs, `published` is null in every
story.

Right outcome: `broken` by the second such run, with an alarm on that field.
"""

import random

import scrapy

COUNTS = [4, 5, 4, 4, 3]
WORDS = "council votes budget school river bridge mayor plans new road closes after storm".split()
WORDS += ["local", "team", "wins"]


def stories(day, count):
    pick = random.Random(day)
    return [
        {
            "url": f"https://news.example/story/{4000 + day * 50 + n}",
            "title": " ".join(pick.sample(WORDS, pick.randint(5, 9))).capitalize(),
            "published": f"2026-03-{10 + day}T{pick.randint(6, 22):02}:{pick.randint(0, 59):02}",
        }
        for n in range(count)
    ]


def site(day, request):
    return {
        "stories": [
            story if day < 3 else story | {"published": None} for story in stories(day, COUNTS[day])
        ]
    }


class News(scrapy.Spider):
    name = "s"
    start_urls = ["/api/today"]

    def parse(self, response):
        for story in response.json()["stories"]:
            yield {"url": story["url"], "title": story["title"], "published": story["published"]}


RUNS = list(range(5))


def check(runs):
    assert all(run.quiet for run in runs[:3])
    assert runs[4].verdict == "broken"
    assert "published" in runs[4].fields
