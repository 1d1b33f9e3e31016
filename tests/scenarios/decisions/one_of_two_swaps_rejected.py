"""A directory's phone and fax numbers change places, and both queries are repaired. The operator
rejects one repair.

Right outcome: the other field stays right or is left empty, and no repair replaces a query with
itself.
"""

import json

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord Grove Heath".split(), "Dental Legal Motors".split()


def firm(n):
    name = f"{WORDS[0][n % 8]} {WORDS[1][n // 8]}"
    return {
        "name": name,
        "phone": f"01632 960{100 + n * 37 % 400}",
        "fax": f"01632 960{500 + n * 53 % 400}",
    }


def site(version, request):
    if request.path == "/":
        return "".join(f'<a class="firm" href="/f/{n}">{firm(n)["name"]}</a>' for n in range(24))
    record = firm(int(request.path[3:]))
    order = ["phone", "fax"] if version == "old" else ["fax", "phone"]
    rows = "".join(f"<dt>{key.title()}</dt><dd>{record[key]}</dd>" for key in order)
    return f"<main><h1>{record['name']}</h1><dl>{rows}</dl></main>"


class Directory(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.firm", callback=self.firm)

    def firm(self, response):
        yield {
            "name": response.css("h1::text").get(),
            "phone": response.xpath("//dl/dd[1]/text()").get(),
            "fax": response.xpath("//dl/dd[2]/text()").get(),
        }


LIST = ["repairs", "--all", "--json"]
RUNS = [
    "old",
    {"version": "new", "commands": [LIST, ["repairs", "reject", "1"]]},
    {"version": "new", "commands": [LIST]},
]


def check(runs):
    assert runs[1].exported(map(firm, range(24)))
    assert runs[1].commands[1].returncode == 0
    before, after = (json.loads(run.commands[0].stdout) for run in runs[1:])
    [other] = {"phone", "fax"} - {
        field for repair in before if repair["id"] == 1 for field in repair["fields"]
    }
    true = {record["name"]: record[other] for record in map(firm, range(24))}
    assert sorted(item["name"] for item in runs[2].items) == sorted(true)
    assert all(item[other] in (true[item["name"]], None) for item in runs[2].items)
    assert all(repair["replacement"] != repair["query"] for repair in after)
