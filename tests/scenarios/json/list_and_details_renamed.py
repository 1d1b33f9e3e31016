"""A museum's API, served as HTML, goes to camel case in its list and in its details, on a day when
all the works on show are new. The spider carries a dataclass from the one to the other.

Right outcome: the true items, `repaired`, and one incident.
"""

import json
from dataclasses import dataclass

import scrapy

SUBJECTS = "Harbour Orchard Dancer Storm Window Market".split(), "I II III IV V VI".split()
ARTISTS = "Ana Lind,Bram Sato,Chidi Okoro,Dora Varga,Emil Reyes".split(",")


def work(n):
    title = f"{SUBJECTS[0][n % 6]} {SUBJECTS[1][n // 6]}"
    return {"title": title, "artist": ARTISTS[n % 5], "year": 1850 + n * 17 % 120}


def site(version, request):
    def named(**values):
        if version == "later":
            values = {k[0] + k.title().replace("_", "")[1:]: v for k, v in values.items()}
        return values

    if request.path == "/works":
        numbers = range(18) if version == "first" else range(18, 36)
        rows = [named(object_id=500 + n, display_title=work(n)["title"]) for n in numbers]
        return json.dumps(named(on_show=rows))
    found = work(int(request.path[7:]) - 500)
    return json.dumps(named(made_by=named(full_name=found["artist"]), year_made=found["year"]))


@dataclass
class Work:
    title: str
    artist: str | None = None
    year: int | None = None


class Museum(scrapy.Spider):
    name = "s"
    start_urls = ["/works"]

    def parse(self, response):
        for row in json.loads(response.text)["on_show"]:
            carried = {"work": Work(row["display_title"])}
            yield response.follow(f"/works/{row['object_id']}", self.details, cb_kwargs=carried)

    def details(self, response, work):
        data = json.loads(response.text)
        work.artist, work.year = data.get("made_by", {}).get("full_name"), data.get("year_made")
        return work


RUNS = ["first", "later"]


def check(runs):
    assert runs[1].exported(map(work, range(18, 36)))
    assert (runs[1].verdict, runs[1].causes) == ("repaired", ["redesign"])
