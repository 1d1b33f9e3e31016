"""A news spider gets each day's stories, all of them new and never as many. Then it gets none,
three days running.

Right outcome: with default settings, `broken` by the third empty run.
"""

import random

import scrapy

COUNTS = [22, 17, 30, 14, 25, 0, 0, 0]
WORDS = """council votes budget school river bridge mayor plans
    new road closes after storm local team wins""".split()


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


RUNS = list(range(8))


def check(runs):
    assert [len(run.items) for run in runs] == COUNTS
    assert all(run.quiet for run in runs[:5])
    assert runs[7].verdict == "broken"
