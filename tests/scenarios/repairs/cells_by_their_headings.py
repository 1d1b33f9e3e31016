"""A spider pairs cells with their headings, and a column is inserted.

Right outcome: the true items and no alarm, as it takes nothing by position.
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
COLUMNS = [["name", "price"], ["name", "list", "price"]]


def site(version, request):
    headings = COLUMNS[version]
    rows = (p | {"code": f"K-{n}", "list": f"${150 + n}.00"} for n, p in enumerate(PRODUCTS))
    body = "".join(f"<tr>{''.join(f'<td>{row[h]}</td>' for h in headings)}</tr>" for row in rows)
    return f"<table><tr>{''.join(f'<th>{h}</th>' for h in headings)}</tr>{body}</table>"


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        headings = response.css("th::text").getall()
        for row in response.css("tr")[1:]:
            cells = dict(zip(headings, row.css("td::text").getall(), strict=True))
            yield {"name": cells["name"], "price": cells["price"]}


RUNS = [0, 1]


def check(runs):
    assert runs[1].exported(PRODUCTS)
    assert runs[1].quiet
