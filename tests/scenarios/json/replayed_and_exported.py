"""A library's API, with a token in each reply and 600 loans in its first, renames `due`. The
spider is replayed as it is, and again from the exported incident once it has been edited.

Right outcome: the first replay finds the old replies sound and the new ones damaged, and the second
finds both sound. The repair retires after the edit.
"""

import json

import scrapy

TITLES = "Atlas Orchard Signal Garden Tide Harbour Winter".split()


def site(version, request):
    numbers = range(600, 640) if request.query else range(600)
    key = "due" if version == "first" else "dueDate"
    loans = [
        {"id": 9000 + n, "book": f"{TITLES[n % 7]} {n}", key: f"2027-0{1 + n % 9}-{10 + n % 19}"}
        for n in numbers
    ]
    return {"loans": loans, "pageToken": None if request.query else "Zm9vYmFyMTIz"}


class Loans(scrapy.Spider):
    name = "s"
    start_urls = ["/loans"]

    def parse(self, response):
        reply = json.loads(response.body)
        for loan in reply["loans"]:
            yield {"id": loan["id"], "book": loan["book"], "due": loan.get("due")}
        if reply["pageToken"]:
            yield response.follow(f"/loans?pageToken={reply['pageToken']}")


RUNS = [
    "first",
    {
        "version": "later",
        "commands": [["replay", "s", "--json"], ["incidents", "export", "1", "x"]],
    },
    {
        "version": "later",
        "edit": ('loan.get("due")', 'loan.get("due") or loan["dueDate"]'),
        "commands": [["replay", "s", "--from", "x"], ["repairs"]],
    },
]


def check(runs):
    replay, folder = json.loads(runs[1].commands[0].stdout), runs[1].folder / "x"
    assert runs[1].verdict == "repaired"
    assert (replay["old_pages"], replay["new_pages"]) == (2, 1)
    assert {(each["pages"], each["field"]) for each in replay["problems"]} == {("new", "due")}
    assert 'loan.get("dueDate")' in (folder / "repairs.patch").read_text()
    assert "Zm9vYmFyMTIz" not in "".join(path.read_text() for path in folder.rglob("*.json"))
    assert runs[2].exported(runs[0].items)
    assert runs[2].quiet
    assert runs[2].commands[0].returncode == 0
    assert "No repairs in force" in runs[2].commands[1].stdout
