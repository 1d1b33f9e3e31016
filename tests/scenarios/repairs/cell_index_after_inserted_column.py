"""A spider takes `cells[1]` of each row as the price. A column of list prices is inserted before
it.

Right outcome: the true items, from the column still headed "Our price", and the verdict `repaired`.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair Desk Rug Vase".split()
PRODUCTS = [
    {
        "id": 100 + n,
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(36)
]


def site(version, request):
    table = [["Name", "List price", "Our price"]]
    table += [[p["name"], f"${float(p['price']) * 1.1:.2f}", f"${p['price']}"] for p in PRODUCTS]
    head, *rows = table if version == "later" else [row[::2] for row in table]
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return (
        f"<table><thead><tr><th>{'</th><th>'.join(head)}</th>"
        f"</tr></thead><tbody>{body}</tbody></table>"
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("tbody tr"):
            cells = row.css("td::text").getall()
            yield {"name": cells[0], "price": cells[1]}


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported({"name": p["name"], "price": f"${p['price']}"} for p in PRODUCTS)
    assert runs[1].verdict == "repaired"
