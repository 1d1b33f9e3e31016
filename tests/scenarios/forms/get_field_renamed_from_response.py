"""A GET search form renames its field `maker` to `manufacturer`, under the same label. The site
ignores the old name, and gives unfiltered results. The spider fills the form with `from_response`.

Right outcome: the true, filtered items, the verdict `repaired`, and the cause `form-change`.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
MAKERS = ["Acme", "Borealis", "Dunmore"]


def products(maker):
    """The first twelve by that maker, or by anyone."""
    found = [n for n in range(36) if maker in (None, MAKERS[n % 3])][:12]
    return [
        {"name": f"{WORDS[0][n // 6]} {WORDS[1][n % 6]}", "price": f"${8 + n * 37 % 83}.50"}
        for n in found
    ]


def results(maker):
    rows = [
        f'<li class="hit"><b>{p["name"]}</b><i class="price">{p["price"]}</i></li>'
        for p in products(maker)
    ]
    return f"<h1>Results</h1><ul>{''.join(rows)}</ul>"


def site(version, request):
    field = "maker" if version == "first" else "manufacturer"
    if request.path == "/search":
        return results(request.query.get(field))
    return f"""<form id="find" action="/search"><label>Keyword <input name="q"></label>
        <label>Made by <input name="{field}"></label><button>Search</button></form>"""


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield scrapy.FormRequest.from_response(
            response, formid="find", formdata={"maker": "Acme"}, callback=self.hits
        )

    def hits(self, response):
        for row in response.css("li.hit"):
            yield {"name": row.css("b::text").get(), "price": row.css(".price::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(products("Acme"))
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["form-change"]
