"""A small search gives up to five results a day, and has had a day with none. Today it has none
again, and says so.

Right outcome: that run and the next are quiet.
"""

import scrapy

COUNTS = [4, 2, 0, 5, 0, 3]
STREETS = "Mill Lane,Quay Road,Elm Close,Kiln Row,Ferry Walk,Abbey Street,Well Yard".split(",")


def site(day, request):
    rows = [
        f"<li><b>{day * 9 + n + 1} {STREETS[(day + n) % 7]}</b>"
        f" <i>£{600 + day * 35 + n * 50}</i></li>"
        for n in range(COUNTS[day])
    ]
    found = (
        f'<ul class="flats">{"".join(rows)}</ul>'
        if rows
        else '<p class="none">No flats match your search.</p>'
    )
    return (
        '<nav><a href="/">Lettings</a> <a href="/help">Help</a>'
        f"</nav><main><h1>New today</h1>{found}</main>"
    )


class Flats(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("ul.flats li"):
            yield {"street": row.css("b::text").get(), "rent": row.css("i::text").get()}


RUNS = [0, 1, 2, 3, 4, 5]


def check(runs):
    assert [len(run.items) for run in runs] == COUNTS
    assert runs[4].quiet
    assert runs[5].quiet
