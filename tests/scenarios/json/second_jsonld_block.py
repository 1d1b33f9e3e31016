"""The spider reads a news page's first JSON-LD block. The site puts a block about the publisher in
front of it, so every item gets the publisher's description, and no headline or date.

Right outcome: the true feed and `repaired`, with one incident. The article's block is still on the
page, unchanged.
"""

import json

import scrapy

WHO = "Ferry Library Orchard Choir Bridge Market".split()
WHAT = [
    "reopens after repairs",
    "wins a county prize",
    "seeks volunteers",
    "changes its hours",
    "turns fifty",
]
PUBLISHER = {
    "@type": "Organization",
    "name": "Vale Courier",
    "description": "News from the vale, every day.",
}


def article(n):
    headline = f"{WHO[n % 6]} {WHAT[n // 6]}"
    description = f"The {headline.lower()}, say {n + 3} locals."
    return {
        "headline": headline,
        "datePublished": f"2026-04-{n + 1:02}",
        "description": description,
    }


def site(version, request):
    if request.path == "/":
        return "".join(f'<h2><a href="/a/{n}">{article(n)["headline"]}</a></h2>' for n in range(30))
    story = article(int(request.path[3:]))
    blocks = [PUBLISHER] * (version == "later") + [{"@type": "NewsArticle", **story}]
    head = "".join(
        f'<script type="application/ld+json">{json.dumps(block)}</script>' for block in blocks
    )
    body = f"<h1>{story['headline']}</h1><p>{story['description']}</p>"
    return f"<html><head>{head}</head><body>{body}</body></html>"


class News(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="h2 a", callback=self.parse_article)

    def parse_article(self, response):
        data = json.loads(response.css('script[type="application/ld+json"]::text').get("{}"))
        yield {key: data.get(key) for key in ("headline", "datePublished", "description")}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported(map(article, range(30)))
    assert runs[1].exported(map(article, range(30))), runs[1].items[:1]
    assert runs[1].verdict == "repaired"
    assert len(runs[1].causes) == 1
