"""A login is refused by a redirect to its own page, which repeats the user's address.

Right outcome: `broken`, and neither the address nor the password is in the store.
"""

import sqlite3
import zlib
from contextlib import closing

import scrapy

USER, PASSWORD = "ann@mail.example", "correct-horse-9"


def site(version, request):
    if request.method == "POST":
        return 302, {"Location": "/home" if version == "first" else "/login?failed=1"}, ""
    if request.path == "/login":
        return f"""<h1>Sign in</h1><form method="post"><input type="password" name="pin">
            <input name="who" value="{USER if request.query else ""}"></form>"""
    if request.path == "/home":
        return f"<h1>Home</h1><p>Signed in as {USER}</p>"
    return "".join(f"<li>Report {year}</li>" for year in range(2001, 2021))


class Reports(scrapy.Spider):
    name = "s"
    start_urls = ["/login"]

    def parse(self, response):
        form = {"who": USER, "pin": PASSWORD}
        yield scrapy.FormRequest(response.url, formdata=form, callback=self.home)

    def home(self, response):
        self.logger.info(response.css("h1::text").get())
        yield response.follow("/reports", self.reports)

    def reports(self, response):
        yield from ({"title": title} for title in response.css("li::text").getall())


RUNS = ["first", "first", "later"]


def check(runs):
    assert runs[1].quiet
    assert (runs[2].verdict, runs[2].causes) == ("broken", ["blocked"])
    with closing(sqlite3.connect(runs[2].folder / "state/vidas.sqlite3")) as store:
        pages = [
            zlib.decompress(body) for (body,) in store.execute("SELECT body FROM vidas_samples")
        ]
        stored = "".join(store.iterdump()) + b"".join(pages).decode()
    assert "Signed in as" in stored
    assert USER not in stored
    assert PASSWORD not in stored
