"""The wrapper's class is renamed. Most hits of the query are handouts, which the spider skips; a
few are its dates.

Right outcome: the true feed and `repaired`, as the old query gives with the new class. A repair
that takes only the handouts leaves no items.
"""

import re

import scrapy

MENU = "home shop courses tools papers cloths visit history jobs press".split()
SHEETS = (
    "Folding and pressing, Sewing on tapes, Rounding a spine, "
    "Cutting the boards, Paste and glue, Marbled endpapers, "
    "Paring leather, Tooling in gold, Trimming the edges"
).split(", ")
OLD = ["4 March 2030", "6 May 2030", "8 July 2030"]
NEW = ["3 February 2032", "7 April 2032", "9 June 2032", "11 August 2032"]
FILMED = "{} at ten <ul><li><a href='https://films.example/{}'>Watch it again</a></li></ul>"


def site(version, request):
    wrapper, entries, sheets = "body-full-copy", OLD, SHEETS
    if version == "later":
        wrapper, sheets = "body-copy", [*SHEETS, "Making a slipcase", "Mending a hinge"]
        entries = [FILMED.format(day, n) for n, day in enumerate(NEW)]
    menu = "".join(f"<li><a href='/{word}'>{word}</a></li>" for word in MENU)
    days = "".join(f"<li>{entry}</li>" for entry in entries)
    links = "".join(
        f"<li><a href='/files/sheets/{sheet.replace(' ', '_')}.pdf'>{sheet}</a></li>"
        for sheet in sheets
    )
    return (
        f"<html><body><ul class='menu'>{menu}</ul><h1>Bookbinding classes</h1>"
        f"<div class='row {wrapper}'><div><p>Classes meet on these days.</p><ul>{days}</ul>"
        f"<p>Handouts</p><ul>{links}</ul></div></div>"
        "<footer>The Quire Bindery</footer></body></html>"
    )


class Bindery(scrapy.Spider):
    name = "s"
    start_urls = ["/classes"]

    def parse(self, response):
        for entry in response.css(".body-full-copy ul li"):
            words = "".join(entry.xpath(".//text()").getall())
            if day := re.match(r"\d+ [A-Z][a-z]+ \d{4}", words):
                yield {"day": day.group()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported({"day": day} for day in OLD)
    assert runs[1].exported({"day": day} for day in NEW)
    assert runs[1].verdict == "repaired"
