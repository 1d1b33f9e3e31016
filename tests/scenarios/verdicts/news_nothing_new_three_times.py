"""A news spider gets each day's stories, all of them new. Then the API freezes, and repeats the
fifth day's for good.

Right outcome: with default settings, `broken` by the third run with nothing new.
"""

import random

import scrapy

COUNTS = [22, 17, 30, 14, 25]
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
    return {"stories": stories(day, COUNTS[day])}


class News(scrapy.Spider):
    name = "s"
    start_urls = ["/api/today"]

    def parse(self, response):
        for story in response.json()["stories"]:
            yield {"url": story["url"], "title": story["title"], "published": story["published"]}


RUNS = [0, 1, 2, 3, 4, 4, 4, 4]


def check(runs):
    assert all(run.quiet for run in runs[:5])
    assert runs[7].exported(runs[4].items)
    assert runs[7].verdict == "broken"
