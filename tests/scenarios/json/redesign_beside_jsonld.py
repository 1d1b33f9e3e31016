"""A record shop renames all its classes. Its list and its pages have JSON-LD with the same values.

Right outcome: the true items, by selectors that can be pasted, as the values are still on show.
"""

import json

import scrapy

TITLES = "Blue Night Slow Far".split(), "Train Songs Waltz Light Coast".split()
ALBUMS = [
    {"title": f"{TITLES[0][n % 4]} {TITLES[1][n // 4]}", "price": f"£{9 + n * 7 % 20}.99"}
    for n in range(20)
]


def site(version, request):
    end = "" if version == "first" else "-v2"
    if request.path == "/":
        data = {"@type": "ItemList", "itemListElement": [{"url": f"/lp/{n}"} for n in range(20)]}
        body = "".join(f'<a class="lp{end}" href="/lp/{n}">Listen</a>' for n in range(20))
    else:
        title, price = ALBUMS[int(request.path[4:])].values()
        data = {"@type": "Product", "name": title, "offers": {"price": price[1:]}}
        body = f'<h1 class="title{end}">{title}</h1><p class="price{end}">{price}</p>'
    return f'<script type="application/ld+json">{json.dumps(data)}</script><main>{body}</main>'


class Albums(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.lp", callback=self.album)

    def album(self, response):
        yield {
            "title": response.css("h1.title::text").get(),
            "price": response.css("p.price::text").get(),
        }


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(ALBUMS)
    assert runs[1].verdict == "repaired"
    assert "from-script" not in runs[1].report
