"""All of a museum's lectures had handouts. Then four more are announced, whose section for handouts
is still empty.

Right outcome: the feed of plain Scrapy, with no files for those, and above all not the links of the
language menu.
"""

import scrapy

TITLES = [
    f"{what} of the {where}"
    for where in ("fen", "coast", "heath")
    for what in ("Moths", "Eels", "Reeds")
]
TONGUES = {"en": "English", "cy": "Cymraeg", "fr": "Français"}


def handouts(n):
    words = ["Slides", "Notes", "Plans"][: 2 + n % 2] if n < 5 else []
    return [
        {"label": f"{word}.pdf", "url": f"/store/2031-0{n + 1}/{word.lower()}.pdf"}
        for word in words
    ]


def page(n, files):
    tongues = "".join(
        f'<span><a href="/{code}/page/{400 + n}">{word}</a></span>'
        for code, word in TONGUES.items()
    )
    parts = "".join(
        '<div class="part"><span><a href="{url}">{label}</a></span></div>'.format(**f)
        for f in files
    )
    return (
        f'<header><div class="tongues">{tongues}</div></header>'
        f"<h1>{TITLES[n]}</h1><p>In the gallery at seven.</p>"
        f'<section class="handouts">{parts}</section><footer>Fenland Museum</footer>'
    )


def site(version, request):
    if request.path == "/":
        return "".join(f'<a class="lecture" href="/l/{n}">{TITLES[n]}</a>' for n in range(version))
    n = int(request.path[3:])
    return page(n, handouts(n))


class Lectures(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.lecture", callback=self.lecture)

    def lecture(self, response):
        files = [
            {"label": link.xpath("./text()").get(), "url": link.xpath("@href").get()}
            for link in response.css(".handouts .part a")
        ]
        yield {"title": response.css("h1::text").get(), "files": files}


RUNS = [5, 9]


def check(runs):
    assert runs[1].exported({"title": TITLES[n], "files": handouts(n)} for n in range(9))
    assert runs[1].verdict != "repaired"
