"""A password expires, and the login answers with its form again. The spider goes on, and gets
guests' higher prices.

Right outcome: `broken`, with the cause `blocked` or `form-change`.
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
LOGIN = """<form method="post" action="/signin"><label>User <input name="user"></label>
    <label>Password <input type="password" name="password"></label><button>Sign in</button>
        </form>"""


def site(version, request):
    if request.path == "/login":
        return LOGIN
    if request.path == "/signin":
        if version == "later":
            return f'<p class="error">Your password has expired.</p>{LOGIN}'
        return (
            200,
            {"Set-Cookie": "sid=1; Path=/"},
            '<p>Welcome back</p><a href="/logout">Sign out</a>',
        )
    member = "sid=1" in request.cookie
    prices = {p["name"]: float(p["price"]) * (1 if member else 1.2) for p in PRODUCTS}
    rows = "".join(
        f'<li class="hit"><b>{name}</b><i class="price">${prices[name]:.2f}</i></li>'
        for name in prices
    )
    link = (
        '<a href="/logout">Sign out</a>'
        if member
        else '<a href="/login">Sign in for trade prices</a>'
    )
    return f"<nav>{link}</nav><ul>{rows}</ul>"


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/login"]

    def parse(self, response):
        account = {"user": "demo", "password": "demo"}
        yield scrapy.FormRequest.from_response(response, formdata=account, callback=self.home)

    def home(self, response):
        yield response.follow("/prices", self.hits)

    def hits(self, response):
        for row in response.css("li.hit"):
            yield {"name": row.css("b::text").get(), "price": row.css(".price::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported({"name": p["name"], "price": f"${p['price']}"} for p in PRODUCTS)
    assert runs[1].verdict == "broken"
    assert {"blocked", "form-change"} & set(runs[1].causes)
