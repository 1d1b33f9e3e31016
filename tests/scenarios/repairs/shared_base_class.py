"""Two spiders share a base class's `parse`. One of their sites renames a class, and the other does
not.

Right outcome: the run is repaired, and `vidas repairs diff` names the other spider, which still
needs the old line.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(18)
]


def site(version, request):
    name = "cost-now" if (version, request.path) == ("later", "/north") else "price"
    rows = "".join(
        f'<li class="hit"><b>{p["name"]}</b><i class="{name}">{p["price"]}</i></li>'
        for p in PRODUCTS
    )
    return f"<h1>All products</h1><ul>{rows}</ul>"


class Platform(scrapy.Spider):
    def parse(self, response):
        for row in response.css("li.hit"):
            yield {"name": row.css("b::text").get(), "price": row.css(".price::text").get()}


class North(Platform):
    name = "s"
    start_urls = ["/north"]


class South(Platform):
    name = "harbour_outlet"
    start_urls = ["/south"]


RUNS = [
    {"version": "first", "commands": [["crawl", "harbour_outlet"]]},
    {"version": "later", "commands": [["repairs", "diff"]]},
]


def check(runs):
    assert runs[0].commands[0].returncode == 0
    assert runs[1].exported(PRODUCTS)
    assert runs[1].verdict == "repaired"
    diff = runs[1].commands[0]
    assert "harbour_outlet" in diff.stdout + diff.stderr
