"""A POST form renames a field. The spider pages through the results by hand, with no form there.

Right outcome: `broken` until the repair is accepted. Then every page is asked for by the new name,
and the patch gives the spider that name.
"""

import scrapy

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lane Road Way Hill Row Gate".split()
PERMITS = [
    {"street": f"{WORDS[0][n // 6]} {WORDS[1][n % 6]}", "ward": "Süd" if n % 2 else "Nord"}
    for n in range(36)
]


def site(version, request):
    field = "ward" if version == "first" else "district"
    if request.path == "/":
        return f"""<form method="post" action="/permits">
            <label>Ward <input name="{field}"></label><button>Find</button></form>"""
    found = [permit for permit in PERMITS if request.form.get(field) in (None, permit["ward"])]
    start = 9 * int(request.form.get("page", 0))
    return "".join(f"<li>{permit['street']}</li>" for permit in found[start : start + 9])


class Permits(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def search(self, response, page):
        url, form = response.urljoin("/permits"), {"ward": "Süd", "page": str(page)}
        return scrapy.FormRequest(url, formdata=form, callback=self.rows, cb_kwargs={"page": page})

    def parse(self, response):
        yield self.search(response, 0)

    def rows(self, response, page):
        yield from ({"street": street} for street in response.css("li::text").getall())
        if page == 0:
            yield self.search(response, 1)


RUNS = [
    "first",
    {"version": "later", "commands": [["repairs", "accept", "1"], ["repairs", "diff"]]},
    "later",
]


def check(runs):
    assert (runs[1].verdict, runs[1].causes) == ("broken", ["form-change"])
    assert '{"district": "Süd", "page": str(page)}' in runs[1].commands[1].stdout, runs[1].commands
    assert runs[2].exported({"street": p["street"]} for p in PERMITS if p["ward"] == "Süd")
    assert runs[2].quiet
