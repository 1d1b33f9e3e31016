"""The class of the product links is renamed. Two new products have "cancel" and "remove" within
their names.

Right outcome: the links are repaired and all products arrive. A word in a slug does not make its
link an action.
"""

import scrapy

WORDS = "Oak Pine Steel Wool Silk".split(), "Tall Round Small".split(), "Lamp Desk".split()
NAMES = [f"{size} {stuff} {thing}" for thing in WORDS[2] for size in WORDS[1] for stuff in WORDS[0]]
NAMES += ["Noise Cancelling Headphones", "Pine Stain Remover"]


def href(n):
    return "/product/" + NAMES[n].lower().replace(" ", "-")


def site(version, request):
    if request.path == "/":
        number, kind = (
            int(request.query.get("page", 1)),
            "item" if version == "old" else "item-link",
        )
        listed = range(30 if version == "old" else 32)
        rows = [f'<li><a class="{kind}" href="{href(n)}">{NAMES[n]}</a></li>' for n in listed]
        main = f"<h2>Shop</h2><ul>{''.join(rows[number * 10 - 10 : number * 10])}</ul>"
        main += (
            f'<a class="next" href="/?page={number + 1}">Next</a>'
            if number * 10 < len(rows)
            else ""
        )
    else:
        n = next(n for n in range(len(NAMES)) if href(n).partition("?")[0] == request.path)
        main = f'<h1>{NAMES[n]}</h1><p class="price">${10 + n * 3}.50</p>'
    return f'<nav><a href="/about">About</a></nav>{main}<footer>Shop Ltd</footer>'


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)
        yield from response.follow_all(css="a.next")

    def product(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("p.price::text").get()}


RUNS = ["old", "new"]


def check(runs):
    assert runs[1].exported(
        {"name": name, "price": f"${10 + n * 3}.50"} for n, name in enumerate(NAMES)
    )
    assert runs[1].verdict == "repaired"
