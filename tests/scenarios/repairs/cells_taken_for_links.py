"""Only the wrapper's class changes, and a year is added. The spider cuts up each cell's HTML, and
follows some links.

Right outcome: the true feed and `repaired`. With that one word mended, and `td` left alone, the
spider gives it all.
"""

import scrapy

MONTHS = (
    "January February March April May June July August September October November December".split()
)
YEARS = {"first": [2030, 2029, 2028, 2027], "later": [2031, 2030, 2029, 2028, 2027]}


def sales(version, year):
    for n, month in enumerate(MONTHS):
        files = [f"/docs/Catalogues/{year}-{n}.pdf", f"/docs/Prices/{year}-{n}.pdf"]
        if year == YEARS[version][0]:
            files = [f"/sale/{year}/{n}.html"] if n == 1 else files[:1] if n == 0 else []
        elif year >= 2030:
            files = [f"/sale/{year}/{n}.html"]
        yield f"{(year + 3 * n) % 27 + 1} {month} {year}", files


def site(version, request):
    if request.path != "/sales":
        return (
            "<html><body><h1>Notes on the sale</h1></body></html>"
            if request.path.endswith(".html")
            else None
        )
    wrapper, tables = "main-full-text" if version == "first" else "main-text", ""
    for year in YEARS[version]:
        lines = [
            day + " " + " | ".join(f"<a href='{url}'>{url.split('/')[2]}</a>" for url in files)
            for day, files in sales(version, year)
        ]
        cells = "".join(f"<td>{'<br>'.join(lines[n : n + 3])}</td>" for n in (0, 3, 6, 9))
        tables += f"<h3>{year}</h3><table cellspacing='0'><tr>{cells}</tr></table>"
    return (
        "<html><body><nav><a href='/'>Saleroom</a></nav>"
        f"<h1>Sales</h1><div class='{wrapper}'>{tables}</div></body></html>"
    )


class Auctions(scrapy.Spider):
    name = "s"
    start_urls = ["/sales"]

    def parse(self, response):
        for table in response.css(".main-full-text table[cellspacing]"):
            for cell in table.css("td").getall():
                for piece in cell.split("<br>"):
                    line = scrapy.Selector(text=piece)
                    day = line.css("*::text").re_first(r"\d+ [A-Z][a-z]+ \d{4}")
                    if not day:
                        continue
                    links = [response.urljoin(href) for href in line.css("a::attr(href)").getall()]
                    if notes := [link for link in links if link.endswith(".html")]:
                        yield response.follow(notes[0], self.sale, cb_kwargs={"day": day})
                    else:
                        yield {"day": day, "files": links}

    def sale(self, response, day):
        yield {"day": day, "files": [response.url]}


RUNS = ["first", "later"]


def check(runs):
    root = f"http://{runs[0].requests[0].host}"
    for version, run in zip(RUNS, runs, strict=True):
        listed = [sale for year in YEARS[version] for sale in sales(version, year)]
        assert run.exported(
            {"day": day, "files": [root + url for url in files]} for day, files in listed
        ), version
    assert runs[1].verdict == "repaired"
