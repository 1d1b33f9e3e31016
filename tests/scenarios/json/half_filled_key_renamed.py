"""Half the stores in a store finder have a `phone`, and some have a `fax`. Then `phone` is renamed
to `telephone`.

Right outcome: the true items, the verdict `repaired`, and one incident, a `redesign`.
"""

import scrapy

WORDS = (
    "Ash Brook Clay Dun Elm Fern Glen Holt Ives Kirk".split(),
    "ford ton bury wick field mouth by ham".split(),
)


def store(n, key="phone"):
    record = {"ref": f"S{200 + n}", "town": WORDS[0][n % 10] + WORDS[1][n // 10]}
    if n % 2:
        record[key] = f"01632 960{n * 7 % 500:03}"
    if n % 3 == 0:
        record["fax"] = f"01632 960{500 + n * 11 % 500}"
    return record


def site(version, request):
    return {"stores": [store(n, "phone" if version == "first" else "telephone") for n in range(80)]}


class Stores(scrapy.Spider):
    name = "s"
    start_urls = ["/api/stores"]

    def parse(self, response):
        for record in response.json()["stores"]:
            yield {"ref": record["ref"], "town": record["town"], "phone": record.get("phone")}


RUNS = ["first", "later"]


def check(runs):
    stores = map(store, range(80))
    assert runs[1].exported(
        {"ref": s["ref"], "town": s["town"], "phone": s.get("phone")} for s in stores
    )
    assert runs[1].verdict == "repaired"
    assert runs[1].causes == ["redesign"]
