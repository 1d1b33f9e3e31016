"""A small site is rebuilt, and loads its diary by script. The only list query finds nothing: five
items become none.

Right outcome: `broken`, however few the items were.
"""

import scrapy

RACES = [
    {"name": "Frostbite Cup", "day": "2031-02-09"},
    {"name": "Heron Trophy", "day": "2031-04-20"},
    {"name": "Midsummer Dash", "day": "2031-06-22"},
    {"name": "Lantern Race", "day": "2031-09-14"},
    {"name": "Last Gasp", "day": "2031-11-02"},
]
FRAME = (
    "<html><body><nav><a href='/'>Home</a> <a href='/join'>Join us</a>"
    " <a href='/moorings'>Moorings</a></nav>{}"
    "<footer>Pellam Water Sailing Club, founded by the weir</footer></body></html>"
)
ROW = "<tr><td>{day}</td><td><a href='/race/{n}'>{name}</a></td></tr>"


def site(version, request):
    if version == "first" and request.path.startswith("/race/"):
        return FRAME.format(
            "<h1>{name}</h1><p class='day'>{day}</p>".format(**RACES[int(request.path[6:])])
        )
    if request.path != "/regattas":
        return None
    if version == "later":
        return FRAME.format(
            "<h1>Regattas</h1><div id='diary' data-feed='/api/diary'>The diary is loading</div>"
        )
    rows = "".join(ROW.format(n=n, **race) for n, race in enumerate(RACES))
    return FRAME.format(f"<h1>Regattas</h1><table class='fixtures'>{rows}</table>")


class Regattas(scrapy.Spider):
    name = "s"
    start_urls = ["/regattas"]

    def parse(self, response):
        yield from response.follow_all(
            css="table.fixtures td:nth-child(2) a", callback=self.regatta
        )

    def regatta(self, response):
        yield {"name": response.css("h1::text").get(), "day": response.css("p.day::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported(RACES)
    assert runs[1].items == []
    assert runs[1].verdict == "broken"
