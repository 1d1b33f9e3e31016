"""Only the wrapper's class changes, with a new year's dates. The spider takes its query's first hit
for the preamble.

Right outcome: the true feed and `repaired`, as the old query gives with the new class. A wider one
starts elsewhere.
"""

import scrapy

MONTHS = (
    "January February March April May June July August September October November December".split()
)


def days(version):
    return [f"{month} {n + (3 if version == 'first' else 9)}" for n, month in enumerate(MONTHS)]


def site(version, request):
    wrapper = "lead-full-text" if version == "first" else "lead-text"
    lines = "".join(f"<p>{day}</p>" for day in days(version))
    return (
        "<html><body><div class='banner'><p>Paths may be muddy</p></div><h1>Monthly walks</h1>"
        f"<div class='row {wrapper}'><div>"
        f"<p>All walks start at the Corn Cross.</p>{lines}</div></div>"
        "<div class='aside'><p>Dogs are welcome</p></div>"
        "<footer><p>Tolby Ramblers</p></footer></body></html>"
    )


class Walks(scrapy.Spider):
    name = "s"
    start_urls = ["/walks"]

    def parse(self, response):
        intro, *walks = response.xpath("//div[contains(@class, 'lead-full-text')]/div/p")
        place = intro.xpath("text()").get().split("start at ")[1].rstrip(".")
        for walk in walks:
            yield {"day": walk.xpath("text()").get(), "place": place}


RUNS = ["first", "later"]


def check(runs):
    for version, run in zip(RUNS, runs, strict=True):
        assert run.exported({"day": day, "place": "the Corn Cross"} for day in days(version)), (
            version
        )
    assert runs[1].verdict == "repaired"
