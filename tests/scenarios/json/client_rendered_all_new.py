"""A register of old ships goes client-rendered. Its state is new, and so are all its records.
A second version of the spider also tests for a badge, which only the markup had.

Right outcome: the true items and `repaired`, as the keys have the fields' names. With the test for
the badge, the feed of plain Scrapy and `broken`.
"""

import json

import scrapy

NAMES = "Fair Bold Swift Grey Lucky Silent".split(), "Maid Gull Star Wind Anne Tide".split()


def ship(n):
    return {"name": f"{NAMES[0][n % 6]} {NAMES[1][n // 6]}", "length": f"{40 + n * 7 % 55} m"}


def site(version, request):
    if request.path == "/":
        start = 0 if version == "first" else 18
        return "".join(f'<a href="/ship/{n}">Ship</a>' for n in range(start, start + 18))
    n = int(request.path[6:])
    if version == "first":
        badge = '<em class="wreck">Wreck</em>' * (n % 2)
        return f"<h1>{ship(n)['name']}</h1><p>{ship(n)['length']}</p>{badge}"
    state = {"site": {"name": "Ships"}, "ship": ship(n) | {"length": 40 + n * 7 % 55}}
    return f'<div id="root"></div><script>var state = {json.dumps(state)};</script>'


class Ships(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.ship)

    def ship(self, response):
        item = {"name": response.css("h1::text").get(), "length": response.css("p::text").get()}
        if hasattr(self, "badges"):
            item["is_wreck"] = bool(response.css("em.wreck"))
        yield item


BADGES = {"args": {"badges": "1"}, "settings": {"BOT_NAME": "other"}}
RUNS = ["first", "later", {"version": "first", **BADGES}, {"version": "later", **BADGES}]


def check(runs):
    assert runs[1].exported(map(ship, range(18, 36)))
    assert runs[1].verdict == "repaired"
    assert not any(item["name"] for item in runs[3].items)
    assert runs[3].verdict == "broken"
    assert "the spider tests for css('em.wreck')" in runs[3].report
