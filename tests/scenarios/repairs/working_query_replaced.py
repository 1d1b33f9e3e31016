"""A daily chart is rebuilt with other tags, and drops its count of forks. The query for stars still
works. A day later the forks are back, in front of the stars. A third of the entries are carried
over from day to day.

Right outcome: the true feed on both days, with `forks` empty on the first, and no alarm on `stars`.
"""

import random

import scrapy

WORDS = "lumen parse tiny grid vault echo fern mesh quill drift ember stack".split()
DAYS = {"first": 1, "rebuilt": 2, "later": 3}
OLD = """<li><h3><a href="/{name}">{name}</a></h3><div class="about"><p>{blurb}</p></div>
    <div class="facts"><a href="/{name}/stars">{stars}</a>
    <a href="/{name}/forks">{forks}</a></div></li>"""
NEW = """<article class="box-row"><button>Follow</button><h2 class="h3">
    <a href="/{name}">{name}</a></h2>
    <p class="muted">{blurb}</p><div class="facts small">
    <a href="/{name}/stars">{stars}</a></div></article>"""
MENU = '<nav><ul><li><a href="/">Today</a></li><li><a href="/week">This week</a></li></ul></nav>'


def chart(version):
    day = DAYS[version]
    for n in range(day * 16, day * 16 + 24):
        pick = random.Random(n)
        kind, uses = (
            pick.choice(["fast", "small", "friendly"]),
            pick.sample(WORDS, pick.randint(2, 3)),
        )
        yield {
            "name": f"{WORDS[n % 12]}-{WORDS[n // 12 + 5]}",
            "blurb": f"A {kind} tool for {' and '.join(uses)} work.",
            "stars": f"{pick.randint(300, 9000) + day * 41:,}",
            "forks": None if version == "rebuilt" else f"{pick.randint(40, 1500) + day * 3:,}",
        }


def site(version, request):
    frame, row = (
        ('<ol class="chart">{}</ol>', OLD)
        if version == "first"
        else ('<div class="box">{}</div>', NEW)
    )
    if version == "later":
        row = row.replace('small">', 'small"><a href="/{name}/forks">{forks}</a> ')
    rows = "".join(row.format(**project) for project in chart(version))
    return f"{MENU}<main><h1>Rising projects</h1>{frame.format(rows)}</main>"


class Chart(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("ol.chart > li"):
            yield {
                "name": row.css("h3 a::text").get(),
                "blurb": row.css(".about > p::text").get(),
                "stars": row.css('a[href$="/stars"]::text').get(),
                "forks": row.css('a[href$="/forks"]::text').get(),
            }


RUNS = ["first", "rebuilt", "later"]


def check(runs):
    for version, run in zip(RUNS, runs, strict=True):
        assert run.exported(chart(version)), (version, run.items[:1])
    assert "stars" not in runs[1].fields | runs[2].fields
