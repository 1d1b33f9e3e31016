"""Three products with no price go into quarantine, and the operator releases them. The next run is
blocked, so nobody loads its feed.

Right outcome: the released items are still in the feed of the sound run that follows.
"""

import scrapy

WORDS = (
    "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(),
    "Lamp Mug Chair Desk Rug Vase".split(),
)


def name(n):
    return f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"


def price(n):
    return f"${12 + n * 37 % 190}.{n * 13 % 90 + 10}"


def page(main):
    return (
        '<header><a href="/help">Help</a></header>'
        f"<main>{main}</main><footer>Free returns for a month</footer>"
    )


ON_REQUEST = [20, 21, 22]


def site(version, request):
    if version == "blocked":
        return 403, {}, "Forbidden"
    if request.path == "/":
        return page(
            "".join(f'<a class="item" href="/p/{n}">{name(n)}</a>' for n in listed(version))
        )
    n = int(request.path[3:])
    offer = (
        "<p>Price on request</p>" if n in ON_REQUEST else f'<span class="price">{price(n)}</span>'
    )
    return page(f'<h1 class="name">{name(n)}</h1>{offer}')


def listed(version):
    return [*range(20), *ON_REQUEST] if version == "more" else range(20)


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.product)

    def product(self, response):
        yield {
            "name": response.css("h1.name::text").get(),
            "price": response.css("span.price::text").get(),
        }


QUARANTINE = {"VIDAS_QUARANTINE": True}
RUNS = [
    {"version": "usual", "settings": QUARANTINE},
    {
        "version": "more",
        "settings": QUARANTINE,
        "commands": [["quarantine", "release", "--spider", "s"]],
    },
    {"version": "blocked", "settings": QUARANTINE},
    {"version": "usual", "settings": QUARANTINE},
]


def check(runs):
    usual = [{"name": name(n), "price": price(n)} for n in range(20)]
    assert runs[1].exported(usual)
    assert runs[1].commands[0].returncode == 0
    assert runs[2].verdict == "broken"
    assert runs[3].exported(usual + [{"name": name(n), "price": None} for n in ON_REQUEST])
