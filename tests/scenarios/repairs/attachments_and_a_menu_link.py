"""A span around each attachment goes, and the header gets a language link whose address is a little
like theirs.

Right outcome: the true feed and `repaired`. `.handouts`, which the query names, is still there, and
nothing outside it is an attachment.
"""

import scrapy

PATH = "/talks/moths-of-the-fen"
FILES = {
    "Slides.pdf": "/store/talks/2031-05/slides.pdf",
    "Species list.pdf": "/store/talks/2031-05/species.pdf",
    "Trap plans.pdf": "/store/talks/2031-05/traps.pdf",
}
OLD = "<span class='doc-icon'></span><span class='doc-name'><a href='http://{host}{url}'>{label}</a></span>"
NEW = " <a href='{url}'>{label}</a>"


def site(version, request):
    each, languages = (
        (OLD, "")
        if version == "first"
        else (NEW, f"<ul><li><a href='{PATH}'>Cymraeg</a></li></ul>")
    )
    links = [each.format(host=request.host, label=label, url=url) for label, url in FILES.items()]
    blocks = "".join(
        f"<div class='part'><div class='item'><span class='doc'>{a}</span></div></div>"
        for a in links
    )
    return (
        "<html><body><header>"
        f"<a href='/'>Fenland Museum</a> <a href='/visit'>Plan a visit</a>{languages}</header>"
        "<h1>Moths of the fen</h1><p>An evening with the light traps.</p>"
        f"<section class='handouts'>{blocks}</section>"
        "<footer><a href='/contact'>Write to us</a></footer></body></html>"
    )


class Talks(scrapy.Spider):
    name = "s"
    start_urls = [PATH]

    def parse(self, response):
        files = [
            {
                "label": link.xpath("./text()").get(),
                "url": response.urljoin(link.xpath("@href").get()),
            }
            for link in response.css(".handouts .doc-name a")
        ]
        yield {"title": response.css("h1::text").get(), "files": files}


RUNS = ["first", "later"]


def check(runs):
    files = [
        {"label": label, "url": f"http://{runs[0].requests[0].host}{url}"}
        for label, url in FILES.items()
    ]
    assert runs[0].items == [{"title": "Moths of the fen", "files": files}]
    assert runs[1].items == runs[0].items, runs[1].items
    assert runs[1].verdict == "repaired"
