"""A search form now posts to /v2/find. The spider loads its page, then posts to the old address,
and gets a 404.

Right outcome: nothing is posted to the new address unasked. The verdict is `broken`, the cause is
`form-change` or `moved`, and the report gives the new address.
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
    action = "/search" if version == "first" else "/v2/find"
    if request.path == "/":
        return f"""<form method="post" action="{action}"><label>Keyword <input name="q"></label>
            <label>Made by <input name="maker"></label><button>Search</button></form>"""
    return results(request.form.get("maker")) if request.path == action else None


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield scrapy.FormRequest(
            response.urljoin("/search"), formdata={"maker": "Acme"}, callback=self.hits
        )

    def hits(self, response):
        for row in response.css("li.hit"):
            yield {"name": row.css("b::text").get(), "price": row.css(".price::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported(products("Acme"))
    assert [request.path for request in runs[1].requests if request.method == "POST"] == ["/search"]
    assert runs[1].verdict == "broken"
    assert runs[1].causes in (["form-change"], ["moved"])
    assert "/v2/find" in runs[1].report
