"""A spider takes `cells[1]`. The rows and cells get new classes, and a column is inserted as well.

Right outcome: the true items, and `repaired`.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"${8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(24)
]


def site(version, request):
    row, cell = ("hit", "value") if version == "first" else ("line", "datum")
    headings = ["name", "price"] if version == "first" else ["name", "list", "price"]
    body = ""
    for n, product in enumerate(PRODUCTS):
        facts = product | {"list": f"${150 + n}.00"}
        body += (
            f"<tr class={row}>{''.join(f'<td class={cell}>{facts[h]}</td>' for h in headings)}</tr>"
        )
    table = f"<table><tr>{''.join(f'<th>{h}</th>' for h in headings)}</tr>{body}</table>"
    if version == "first":
        return f"<h1>Prices</h1>{table}<p>Tax is included</p>"
    return f"<header><h2>Prices</h2></header><main>{table}</main><footer>Tax is included</footer>"


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("tr.hit"):
            cells = row.css("td.value::text").getall()
            yield {"name": cells[0], "price": cells[1]}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(PRODUCTS), runs[1].items[:1]
    assert runs[1].verdict == "repaired"
