"""A site adds a search box to every page. The spider took its login token from the first form, so
it now posts none, is shown the login page again, and gets no items.

Right outcome: `broken`, with one incident. It points at the token's query, and its cause is not
`blocked`. A repair would feed a POST, so none is applied until it is accepted: the spider sends
just what it would without vidas.
"""

import scrapy

SEARCH = '<form action="/find"><input name="q" placeholder="Search"><button>Go</button></form>'
LOGIN = """<h1>Sign in</h1><form method="post" action="/login">
        <input type="hidden" name="token" value="{}">
    <label>User <input name="user"></label><label>Password <input type="password" name="pass">
        </label>
    <button>Sign in</button></form>"""
TOKENS = {"first": "5be07741fa", "later": "c3d9e2106b"}


def site(version, request):
    header = f'<header><a href="/">Releases</a>{SEARCH if version == "later" else ""}</header>'
    if request.form.get("token") != TOKENS[version]:
        return f"{header}<main>{LOGIN.format(TOKENS[version])}</main>"
    rows = "".join(
        f"<tr><td>lib{chr(97 + n)}kit</td><td>{n % 4}.{n * 3 % 11}.{n % 7}</td></tr>"
        for n in range(25)
    )
    return f'{header}<main><h1>Watched projects</h1><table id="watched">{rows}</table></main>'


class Releases(scrapy.Spider):
    name = "s"
    start_urls = ["/login"]

    def parse(self, response):
        token = response.xpath('(//form)[1]//input[@name="token"]/@value').get("")
        form = {"token": token, "user": "demo", "pass": "demo"}
        yield scrapy.FormRequest(response.url, formdata=form, callback=self.parse_list)

    def parse_list(self, response):
        for row in response.css("#watched tr"):
            yield {
                "project": row.css("td:first-child::text").get(),
                "version": row.css("td:last-child::text").get(),
            }


RUNS = ["first", "later"]


def check(runs):
    assert len(runs[0].items) == 25
    run = runs[1]
    assert [request.body for request in run.requests] == ["", "token=&user=demo&pass=demo"]
    assert run.verdict == "broken"
    assert run.items == []
    assert any("token" in (alarm["query"] or "") for alarm in run.alarms)
    assert len(run.causes) == 1
    assert run.causes != ["blocked"], run.causes
