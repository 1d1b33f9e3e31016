"""Each field is read from the cell beside its bold label. A new theme drops the <b>, so that label
and value are plain sibling cells, and gives the two columns headings.

Right outcome: the true feed and `repaired`. No value takes in its label, as in "Phone555 0100", and
the optional field stays empty where its row is missing.
"""

import scrapy

TOWNS = "Ardle Bexmoor Corran Dunwick Eastry Fallow".split()
TRADES = "Joinery Glazing Roofing Plumbing Masonry".split()
STREETS = "Mill Quay Church Orchard Station Bridge Kiln".split()


def firm(n):
    return {
        "name": f"{TOWNS[n % 6]} {TRADES[n // 6]}",
        "address": f"{n * 7 % 90 + 2} {STREETS[n % 7]} Street",
        "founded": str(1950 + n * 13 % 70),
        "phone": f"555 01{n * 3:02}",
        "email": f"{TRADES[n // 6]}@{TOWNS[n % 6]}.example".lower() if n % 3 else "",
    }


def site(version, request):
    if request.path == "/":
        return "".join(f'<a class="firm" href="/f/{n}">{firm(n)["name"]}</a>' for n in range(30))
    facts = firm(int(request.path[3:]))
    name = facts.pop("name")
    head, row = "", "<tr><td><b>{}</b></td><td>{}</td></tr>"
    if version == "later":
        head, row = (
            "<thead><tr><th>Column</th><th>Value</th></tr></thead>",
            "<tr><td>{}</td><td>{}</td></tr>",
        )
    rows = "".join(row.format(field.title(), value) for field, value in facts.items() if value)
    table = f"<table>{head}<tbody>{rows}</tbody></table>"
    return f'<nav><a href="/">All firms</a></nav><main><h1>{name}</h1>{table}</main>'


class Firms(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.firm", callback=self.details)

    def details(self, response):
        yield {
            "name": response.css("h1::text").get(),
            "address": "".join(response.xpath('//tr[td/b="Address"]/td[2]/text()').getall()),
            "founded": "".join(response.xpath('//tr[td/b="Founded"]/td[2]/text()').getall()),
            "phone": "".join(response.xpath('//tr[td/b="Phone"]/td[2]/text()').getall()),
            "email": "".join(response.xpath('//tr[td/b="Email"]/td[2]/text()').getall()),
        }


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported(map(firm, range(30)))
    assert runs[1].exported(map(firm, range(30))), runs[1].items[:3]
    assert runs[1].verdict == "repaired"
