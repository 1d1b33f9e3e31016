"""An editor adds "(indoors)" after two dates, and the spider's `strptime` raises.

Right outcome: `broken`. The page's text changed and the spider did not, so the cause is not
`spider-error`.
"""

from datetime import datetime

import scrapy

MONTHS = "January February March April May June July August September October".split()
DAYS = {
    "first": [f"{n + 2} {month} 2030, 08:30" for n, month in enumerate(MONTHS)],
    "later": [
        f"{n + 5} {month} 2031, 08:30" + " (indoors)" * (n in (0, 4))
        for n, month in enumerate(MONTHS)
    ],
}


def site(version, request):
    days = "".join(f"<li>{day}</li>" for day in DAYS[version])
    return f"<html><body><h1>Market days</h1><ul class='days'>{days}</ul></body></html>"


class Markets(scrapy.Spider):
    name = "s"
    start_urls = ["/days"]

    def parse(self, response):
        for text in response.css("ul.days li::text").getall():
            yield {"opens": datetime.strptime(text, "%d %B %Y, %H:%M").isoformat()}


RUNS = ["first", "later"]


def check(runs):
    assert len(runs[0].items) == 10
    assert runs[1].verdict == "broken"
    assert runs[1].causes == ["bad-values"]
