"""A few categories are always empty, and show a carousel of other products. Today they are other
categories.

Right outcome: the feed of plain Scrapy, with nothing from the carousel, and no alarm.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord Grove Heath Ivory Jasper Kelp".split()
THINGS = (
    "Lamp Mug Chair Desk Rug Vase Kettle Clock Stool Shelf Bowl Mirror Quilt Tray Jug Bench Basket"
).split()
EMPTY = {"first": (5, 9, 13), "later": (0, 1, 2, 3)}


def products(category):
    return [
        {
            "name": f"{WORDS[(category + n * 3) % 11]} {THINGS[category]}",
            "price": f"${9 + category * 11 + n * 7}.50",
        }
        for n in range(3 + category % 5)
    ]


def cards(category, kind):
    card = (
        '<li class="{kind}"><a class="name" href="/p/{0}">{name}</a> '
        '<span class="price">{price}</span></li>'
    )
    return "".join(
        card.format(category * 10 + n, kind=kind, **item)
        for n, item in enumerate(products(category))
    )


def site(version, request):
    category = int(request.path[3:])
    main = f'<ul class="results">{cards(category, "product")}</ul>'
    if category in EMPTY[version]:
        main = "<p>Nothing in this category right now.</p><h2>Popular elsewhere in the shop</h2>"
        main += f'<ul class="carousel">{cards(16, "tile")}</ul>'
    return (
        f'<header><a href="/help">Help</a></header><main><h1>{THINGS[category]}</h1>{main}</main>'
    )


class Shop(scrapy.Spider):
    name = "s"
    start_urls = [f"/c/{category}" for category in range(16)]

    def parse(self, response):
        for row in response.css("ul.results li.product"):
            yield {
                "name": row.css("a.name::text").get(),
                "price": row.css("span.price::text").get(),
            }


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(
        item for n in range(16) if n not in EMPTY["later"] for item in products(n)
    )
    assert runs[1].quiet
