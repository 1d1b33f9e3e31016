"""Years later, a list has become a table under another heading. The spider reads each row's joined
text for a date.

Right outcome: the true feed and `repaired`, for the table is the page's only run of dates. But no
record, heading or wording ties it to the old list, so plain Scrapy's empty feed and `broken` will
do too.
"""

import re

import scrapy

MONTHS = (
    "January February March April May June July August September October November December".split()
)
OLD = [f"{n + 3} {month} 2030" for n, month in enumerate(MONTHS)]
NEW = [f"{n + 8} {month} 2034" for n, month in enumerate(MONTHS)]
JOBS = ["Hedges", "Paths", "Compost"]
MENU = "<li><a href='/'>Home</a></li><li><a href='/rules'>Rules</a></li>"


def site(version, request):
    if version == "first":
        rows = "".join(
            f"<li>Saturday {day}{' - called off' if n == 2 else ''}</li>"
            for n, day in enumerate(OLD)
        )
        return (
            f"<html><body><ul id='menu'>{MENU}</ul><div id='page-body'>"
            f"<h2>Work days</h2><ul>{rows}</ul></div>"
            "<div id='foot'>Gorse Lane Allotments</div></body></html>"
        )
    rows = "".join(f"<tr><td>{day}</td><td>{JOBS[n % 3]}</td></tr>" for n, day in enumerate(NEW))
    return (
        f"<html><body><nav><ul>{MENU}</ul></nav><section class='copy'><h2>Lend a hand</h2>"
        "<table><thead><tr><th>When</th><th>Job</th></tr>"
        f"</thead><tbody>{rows}</tbody></table></section>"
        "<footer>Gorse Lane Allotments</footer></body></html>"
    )


class Allotments(scrapy.Spider):
    name = "s"
    start_urls = ["/work-days"]

    def parse(self, response):
        for row in response.css("#page-body h2 + ul li"):
            text = " ".join(row.css("*::text").getall())
            if day := re.search(r"\d+ [A-Z][a-z]+ \d{4}", text):
                yield {"day": day.group(), "is_off": "called off" in text}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported({"day": day, "is_off": n == 2} for n, day in enumerate(OLD))
    if runs[1].verdict == "repaired":
        assert runs[1].exported({"day": day, "is_off": False} for day in NEW)
    else:
        assert runs[1].verdict == "broken"
        assert runs[1].items == []
