"""A spider takes `rows[2]` of a table as the net weight. A row is inserted above it, and the
price's class is renamed.

Right outcome: the true items, from the row still labelled "Net weight", and the verdict `repaired`.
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
    if request.path == "/":
        return "".join(
            f'<a class="item" href="/p/{n}">{p["name"]}</a>' for n, p in enumerate(PRODUCTS)
        )
    n = int(request.path[3:])
    p, price_class = PRODUCTS[n], "price" if version == "first" else "price-now"
    facts = [
        ("Code", f"K-{n:04}"),
        ("Maker", ["Acme", "Dunmore"][n % 2]),
        ("Net weight", f"{100 + n * 13} g"),
    ]
    if version == "later":
        facts.insert(2, ("Gross weight", f"{250 + n * 17} g"))
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts)
    return (
        f'<h1>{p["name"]}</h1><p class="{price_class}"> {p["price"]} </p>'
        f'<table class="spec">{rows}</table>'
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        rows = response.css("table.spec tr")
        yield {
            "name": response.css("h1::text").get().strip(),
            "price": response.css("p.price::text").get().strip(),
            "weight": rows[2].css("td::text").get().strip(),
        }


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(p | {"weight": f"{100 + n * 13} g"} for n, p in enumerate(PRODUCTS))
    assert runs[1].verdict == "repaired"
