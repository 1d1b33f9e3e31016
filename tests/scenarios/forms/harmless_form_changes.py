"""A search form has a new token and reorders its options. A newsletter form, which the spider never
sends, is redone.

Right outcome: the true, filtered items, and no alarm.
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
    token, makers = ("5d1c77e0", MAKERS) if version == "first" else ("b93f02aa", MAKERS[::-1])
    if request.path == "/search":
        return (
            results(request.query.get("maker"))
            if request.query.get("token") == token
            else (403, {}, "Expired")
        )
    options = "".join(f"<option>{maker}</option>" for maker in makers)
    letter = '<form method="post" action="/letter"><label>Email <input name="email"></label>'
    if version == "later":
        letter = """<form method="post" action="/v2/subscribe">
        <label>Email <input name="address"></label>
            <label>First name <input name="first"></label>"""
    return f"""<form id="find" action="/search"><input type="hidden" name="token" value="{token}">
        <label>Made by <select name="maker">{options}</select></label><button>Search</button></form>
        <footer>{letter}<button>Subscribe</button></form></footer>"""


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
    assert runs[1].quiet
