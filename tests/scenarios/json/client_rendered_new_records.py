"""Recipe pages go client-rendered, and today's recipes are all new. The spider reads a container
with an item loader, and its values stand beside labels. The old pages had the same JSON-LD.

Right outcome: the true items and `repaired`. There is no patch, and the command says why.
"""

import json

import scrapy
from itemloaders.processors import TakeFirst
from scrapy.loader import ItemLoader

BASES = "Leek Bean Plum Corn Kale Pear".split()
DISHES = "Soup Tart Stew Salad Pie Bake".split()


def recipe(n):
    return {
        "title": f"{BASES[n % 6]} & Herb {DISHES[n // 6]}",
        "cook": f"{'Ana Bram Chidi Dora Emil'.split()[n % 5]} {'Lind Sato Varga'.split()[n % 3]}",
        "energy": f"{210 + n * 17} kcal",
        "photo": f"/img/{n}.jpg",
    }


def site(version, request):
    numbers = range(18) if version == "first" else range(18, 36)
    if request.path == "/":
        return "".join(f'<a href="/r/{n}">{recipe(n)["title"]}</a>' for n in numbers)
    r = recipe(int(request.path[3:]))
    data = {
        "@type": "Recipe",
        "name": r["title"].replace("&", "&amp;"),
        "author": [{"name": r["cook"]}],
        "nutrition": {"calories": int(r["energy"][:3])},
        "image": r["photo"],
    }
    graph = json.dumps({"@graph": [{"@type": "WebSite", "name": "Pots"}, data]})
    head = f'<title>{r["title"]}</title><script type="application/ld+json">{graph}</script>'
    body = (
        f'<article><h1>{r["title"]}</h1><img src="{r["photo"]}"><dl><dt>Cook</dt>'
        f"<dd>{r['cook']}</dd><dt>Energy</dt><dd>{r['energy']}</dd></dl></article>"
    )
    if version == "later":
        body = "<pots-app></pots-app><noscript>Please enable JavaScript.</noscript>"
    return f"<html><head>{head}</head><body>{body}</body></html>"


class Recipes(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.recipe)

    def recipe(self, response):
        loader = ItemLoader({}, response=response)
        loader.default_output_processor = TakeFirst()
        inner = loader.nested_css("article")
        inner.add_css("title", "h1::text")
        inner.add_css("photo", "img::attr(src)")
        inner.add_xpath("cook", './/dt[.="Cook"]/following-sibling::dd[1]/text()')
        inner.add_xpath("energy", './/dt[.="Energy"]/following-sibling::dd[1]/text()')
        yield loader.load_item()


RUNS = ["first", {"version": "later", "commands": [["repairs", "diff"]]}]


def check(runs):
    assert runs[1].exported(map(recipe, range(18, 36)))
    assert runs[1].verdict == "repaired"
    assert "from the page's scripts" in runs[1].commands[0].stderr
