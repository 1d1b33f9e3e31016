"""One record a run, never the same. The heading loses its class; the spider parses its joined text
with a pattern.

Right outcome: the true feed and `repaired`. It is the page's only h3, between the same neighbours,
and the only date.
"""

import re

import scrapy

BOATS = {"first": "The Kittiwake", "later": "The Fulmar"}
WHEN = {
    "first": (
        "<h3 class='sailing-when'>4 March 2031 10:30<span class='warn'>Fully booked</span></h3>"
    ),
    "later": "<h3 class='gap-4'>27 May 2031<span class='own-line'>11:45</span></h3>",
}


def site(version, request):
    return (
        "<html><body><nav><a href='/'>Skerry Ferries</a> <a href='/fares'>Fares</a></nav>"
        f"<main><h2>{BOATS[version]}</h2>{WHEN[version]}<h4>North quay</h4>"
        "<p>Bring your ticket.</p></main>"
        "<footer>Sailings depend on the weather</footer></body></html>"
    )


class Ferry(scrapy.Spider):
    name = "s"
    start_urls = ["/next-sailing"]

    def parse(self, response):
        text = " ".join(response.css(".sailing-when *::text").getall())
        day, hour = re.search(r"(\d+ \w+ \d{4})\s+(\d\d:\d\d)", text).groups()
        yield {"boat": response.css("main h2::text").get(), "leaves": f"{day} {hour}"}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].items == [{"boat": "The Kittiwake", "leaves": "4 March 2031 10:30"}]
    assert runs[1].items == [{"boat": "The Fulmar", "leaves": "27 May 2031 11:45"}]
    assert runs[1].verdict == "repaired"
