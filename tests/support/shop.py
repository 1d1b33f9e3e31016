"""An invented shop in several designs, and an ordinary spider for it."""

import random

import scrapy

_WORDS = (
    "amber brisk cedar dusky ember fable grove harbor "
    "ivory juniper kestrel lantern meadow nimble opal pebble"
)
_MAKERS = [
    "Abara Works",
    "Belmont Tools",
    "Castell and Sons",
    "Dunmore Supply",
    "Eklund Brothers",
    "Ferro Goods",
]

OLD = (
    '<h1 class="name">{name}</h1><p class="price">{price}</p>'
    '<p>Maker: <a class="maker">{maker}</a></p>'
)
NEW = (
    '<section><h2 class="product-name">{name}</h2><div><b class="price-now">{price}</b></div>'
    "<dl><dt>Maker</dt><dd>{maker}</dd><dt>Delivery</dt><dd>Two Days</dd></dl></section>"
)
OLD_LINK = '<li><a class="item" href="/item/{number}">{name}</a></li>'
NEW_LINK = '<div class="tile"><a href="/item/{number}">{name}</a></div>'


def product(number):
    chance = random.Random(number)
    name = " ".join(chance.sample(_WORDS.split(), chance.randint(3, 4))).title()
    return {
        "name": name,
        "price": f"${chance.randint(5, 99)}.{chance.randint(10, 99)}",
        "maker": chance.choice(_MAKERS),
    }


def products(numbers=range(24)):
    return [product(number) for number in numbers]


def framed(content):
    return (
        "<html><head><title>Shop</title></head><body>"
        '<div id="top"><a href="/">Home</a> <a href="/logout">Log out</a></div>'
        f"<div id='content'>{content}</div><footer>All prices include tax</footer></body></html>"
    )


def pages(design=OLD, link=OLD_LINK, numbers=range(24)):
    """An index and a page for each product. `design` may be a function of the product's number."""
    index = "".join(link.format(number=number, **product(number)) for number in numbers)
    site = {"/": framed(f"<ul>{index}</ul>")}
    for number in numbers:
        site[f"/item/{number}"] = framed(
            (design(number) if callable(design) else design).format(**product(number))
        )
    return site


def extract(scope):
    return {
        "name": scope.css("h1.name::text").get(),
        "price": scope.css("p.price::text").get(),
        "maker": scope.css("a.maker::text").get(),
    }


class Base(scrapy.Spider):
    name = "shop"

    async def start(self):
        yield scrapy.Request(f"{self._url}/")


class Shop(Base):
    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.parse_item)

    def parse_item(self, response):
        yield extract(response)
