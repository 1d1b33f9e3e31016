"""A museum's page shows its next lecture. The last one had handouts; this one has none, so their
section is empty.

Right outcome: the feed of plain Scrapy, with no files, and above all not the links of the language
menu.
"""

import scrapy

TITLES = ["Moths of the fen", "Eels and eel traps"]
TONGUES = {"en": "English", "cy": "Cymraeg", "fr": "Français"}
FILES = [
    {"label": f"{word}.pdf", "url": f"/store/2031/{word.lower()}.pdf"}
    for word in ("Slides", "Notes", "Plans")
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
    return page(0, FILES) if version == "first" else page(1, [])


class Lectures(scrapy.Spider):
    name = "s"
    start_urls = ["/next-lecture"]

    def parse(self, response):
        files = [
            {"label": link.xpath("./text()").get(), "url": link.xpath("@href").get()}
            for link in response.css(".handouts .part a")
        ]
        yield {"title": response.css("h1::text").get(), "files": files}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported([{"title": "Eels and eel traps", "files": []}])
    assert runs[1].verdict != "repaired"
