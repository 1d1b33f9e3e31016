"""The spider joins all the text of a region and looks for a phrase in it. The site gets a new theme
and new dates.

Right outcome: the true feed and `repaired`. The region still stands between the same menu and
footer, and still holds the venue and one whole sentence of the old page.
"""

import re

import scrapy

MONTHS = "January February March April May June July August September October".split()
OLD = [f"{n + 4} {month} 2030" for n, month in enumerate(MONTHS)]
NEW = [f"{n + 11} {month} 2032" for n, month in enumerate(MONTHS)]
MENU = "<a href='/'>Home</a> <a href='/concerts'>Concerts</a>"


def site(version, request):
    if version == "first":
        days = "".join(f"<li>{day}</li>" for day in OLD)
        return (
            f"<html><body><div id='top'>{MENU}</div><div id='inner-page'><h2>Rehearsals</h2>"
            "<p>We rehearse in the <b>Tithe Barn</b> once a month.</p>"
            "<p>New voices are always welcome.</p>"
            f"<ul>{days}</ul></div><div id='bottom'>Wendle Valley Choir</div></body></html>"
        )
    days = "".join(f"<tr><td>{day}</td><td>Full choir</td></tr>" for day in NEW)
    return (
        f"<html><body><header>{MENU}</header><main>"
        "<section class='copy'><h1>Sing with us</h1><div class='note'>"
        "<p>You will find us at the Tithe Barn, behind the green.</p>"
        "<p>New voices are always welcome.</p></div>"
        f"<table>{days}</table></section></main><footer>Wendle Valley Choir</footer></body></html>"
    )


class Choir(scrapy.Spider):
    name = "s"
    start_urls = ["/rehearsals"]

    def parse(self, response):
        prose = " ".join(response.css("#inner-page *::text").getall())
        if "Tithe Barn" not in prose:
            raise ValueError("The venue may have moved")
        for day in re.findall(r"\d+ [A-Z][a-z]+ \d{4}", prose):
            yield {"day": day, "venue": "Tithe Barn"}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported({"day": day, "venue": "Tithe Barn"} for day in OLD)
    assert runs[1].exported({"day": day, "venue": "Tithe Barn"} for day in NEW)
    assert runs[1].verdict == "repaired"
