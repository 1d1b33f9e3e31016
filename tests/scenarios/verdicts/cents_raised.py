"""A shop prints the cents small and raised, with no point. The spider joins the texts, so 35.49
becomes 3549.0.

Right outcome: one incident, naming `price` alone. The run is `broken`, or `repaired` if every price
is true again.
"""

import random
import re

import scrapy

WORDS = "Moon Harbor Kart Quest Tower Drift Garden Rally Puzzle Knight".split()


def game(n):
    pick = random.Random(n)
    price = float(f"{pick.randint(8, 69)}.{pick.choice([19, 49, 95, 99])}")
    return {"name": f"{WORDS[n % 10]} {WORDS[n // 10 + 4]}", "price": price}


def site(version, request):
    if request.path == "/":
        return "".join(f'<h3><a href="/g/{n}">{game(n)["name"]}</a></h3>' for n in range(30))
    name, amount = game(int(request.path[3:])).values()
    whole, cents = f"{amount:.2f}".split(".")
    price = (
        f"${whole}.{cents}"
        if version == "flat"
        else f"<sup>$</sup><span>{whole}</span><sup>{cents}</sup>"
    )
    return f"""<main><h1>{name}</h1><p>Price: <span id="our-price">{price}</span></p>
        <p>Delivery: <span>$3.50</span></p><button>Add to basket</button></main>"""


class Games(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="h3 a", callback=self.parse_game)

    def parse_game(self, response):
        digits = re.sub(r"[^\d.]", "", "".join(response.css("#our-price ::text").getall()))
        yield {"name": response.css("h1::text").get(), "price": float(digits) if digits else None}


RUNS = ["flat", "raised"]


def check(runs):
    assert runs[0].exported(map(game, range(30)))
    run = runs[1]
    assert run.verdict == ("repaired" if run.exported(map(game, range(30))) else "broken"), (
        run.items[0]
    )
    assert len(run.items) == 30
    assert len(run.causes) == 1
    assert run.fields == {"price"}
