"""A spider unpacks the cells of each row. Columns are added, change places, and at last one is
dropped.

Right outcome: the true items while the columns are there. After that an empty price, and `broken`.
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
COLUMNS = [
    ["name", "price", "code"],
    ["name", "price", "code", "list"],
    ["list", "code", "price", "name"],
    ["name", "code"],
]


def site(version, request):
    headings = COLUMNS[version]
    rows = (p | {"code": f"K-{n}", "list": f"${150 + n}.00"} for n, p in enumerate(PRODUCTS))
    body = "".join(f"<tr>{''.join(f'<td>{row[h]}</td>' for h in headings)}</tr>" for row in rows)
    return f"<table><tr>{''.join(f'<th>{h}</th>' for h in headings)}</tr>{body}</table>"


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("tr")[1:]:
            name, price, _ = (cell.css("::text").get() for cell in row.css("td"))
            yield {"name": name, "price": price}


RUNS = [0, 1, 2, 3]


def check(runs):
    for run in runs[1:3]:
        assert run.exported(PRODUCTS), run.items[:1]
        assert run.verdict == "repaired"
    assert runs[3].exported(product | {"price": None} for product in PRODUCTS), runs[3].items[:1]
    assert runs[3].verdict == "broken"
