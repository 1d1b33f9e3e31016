"""The operator's commands on JSON: reject, correct, paste, export and mend."""

import json
import subprocess

import pytest

from tests.json.api import SPIDER, Api, products, renamed

TWO = [
    {"id": r["id"], "name": r["name"], "a": r["price"], "b": f"{r['id'] % 70 + 9}.25"}
    for r in products(start=30)
]


def crawled(folder, reply, spider=SPIDER):
    api = Api(folder, spider)
    api.crawl({"items": products()})
    api.crawl(reply)
    return api


@pytest.fixture
def unsure(tmp_path):
    """After a run in which nothing said which of two new keys is the price."""
    return crawled(tmp_path, {"items": TWO})


def test_a_rejected_repair_is_not_made_again(tmp_path):
    reply = {"items": renamed(products(), price="cost")}
    api = crawled(tmp_path, reply)

    assert "+ items[].cost" in api.vidas("repairs", "show", 1).stdout
    api.vidas("repairs", "reject", 1)
    run = api.crawl(reply)

    assert (run.given, run.verdict) == (run.sent, "broken")


@pytest.mark.parametrize(
    "answer", [("--path", "items[].a"), ("--path", "a"), ("--value", TWO[3]["a"])], ids=str
)
def test_a_correction_is_previewed_and_then_used(unsure, answer):
    preview = unsure.vidas("repairs", "correct", 1, "price", *answer).stdout
    unsure.vidas("repairs", "correct", 1, "price", *answer, "--accept")
    run = unsure.crawl({"items": TWO})

    assert "items[].price becomes items[].a\n" in preview
    assert str([record["a"] for record in TWO[:5]]) in preview
    assert (run.items, run.verdict) == (products(start=30), "healthy")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (("--path", "items[].price"), "the spider's own path"),
        (("--path", "items[].nam"), "finds nothing"),
        (("--path", "items[]..a"), "is not a JSON path"),
        (("--path", "items[].a | euros"), "is not a conversion"),
        (("--path", "items[].id"), "does not give the text"),
        (("--path", "items[].name | number"), "does not give the text"),
        (("--css", "p.price"), "is a JSON path"),
        (("--value", "123.45"), "No path gives"),
    ],
    ids=str,
)
def test_a_correction_that_cannot_work_says_why(unsure, answer, words):
    result = unsure.vidas("repairs", "correct", 1, "price", *answer)

    assert result.exit_code == 1
    assert words in result.stderr


def test_a_correction_may_convert(tmp_path):
    later = products(start=30)
    reply = {"items": [r | {"price": int(r["price"].replace(".", ""))} for r in later]}
    api = crawled(tmp_path, reply)

    api.vidas("repairs", "correct", 1, "price", "--path", "price | text(2) / 100", "--accept")

    assert api.crawl(reply).items == later


def test_rows_are_corrected_by_a_value_in_them(tmp_path):
    reply = {"north": products(start=30), "south": products(start=60)}
    api = crawled(tmp_path, reply)

    api.vidas("repairs", "correct", 1, "items[]", "--value", "Amber Clock", "--accept")

    assert api.crawl(reply).items == products(start=60)


def offers(records):
    return [{"id": r["id"], "name": r["name"], "offer": {"price": r["price"]}} for r in records]


@pytest.mark.parametrize(
    "reply",
    [
        {"items": renamed(products(), price="cost")},
        {"items": offers(products())},
        {"data": {"hits": products()}},
    ],
    ids=["renamed", "deeper", "envelope"],
)
def test_a_pasted_repair_retires(tmp_path, monkeypatch, reply):
    api, file = crawled(tmp_path, reply), tmp_path / "spider.py"
    monkeypatch.chdir(tmp_path)
    file.write_text(SPIDER)

    patch = api.vidas("repairs", "diff").stdout_bytes
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True)
    api.spider = file.read_text()
    run = api.crawl(reply)

    assert run.given == run.sent
    assert (run.items, run.verdict) == (products(), "healthy")
    assert (api.repairs(), api.incidents()) == (set(), [])


def test_a_conversion_is_not_pasted(tmp_path, monkeypatch):
    api = crawled(tmp_path, {"items": [r | {"price": float(r["price"])} for r in products()]})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spider.py").write_text(SPIDER)

    assert "takes more than a new key" in api.vidas("repairs", "diff").stderr


def test_the_console_shows_the_replies_side_by_side(tmp_path):
    from scrapy.settings import Settings

    from vidas.console.access import Access
    from vidas.console.app import create_app

    api = crawled(tmp_path, {"items": TWO, "<b>": "<script>alert(1)</script>"})
    client = create_app(api.database, Settings(), Access()).test_client()
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"

    page = client.get("/incidents/1?by=path&answer=a").text
    old = client.get("/incidents/1/changes/1/old").text
    new = client.get("/incidents/1/changes/1/new?path=items[].a").text
    client.post("/api/incidents/1/correct", json={"query": "price", "path": "a", "accept": True})

    assert all(words in page for words in ("Old reply", "New reply", 'name="path"', TWO[0]["a"]))
    assert old.count('data-vidas="right"><b>&quot;price&quot;') == 10
    assert new.count('data-vidas="right"><b>&quot;a&quot;') == 10
    assert "&lt;script&gt;" in new
    assert "<script" not in new
    assert api.repairs() == {("items[].price", "items[].a", "accepted")}


@pytest.fixture
def mend(project, tmp_path):
    def mend(old, new, *options):
        for name, reply in (("old", old), ("new", new)):
            (tmp_path / name).write_text(reply if isinstance(reply, str) else json.dumps(reply))
        return project.vidas("mend", "--old", tmp_path / "old", "--new", tmp_path / "new", *options)

    return mend


@pytest.mark.parametrize(
    ("path", "code", "words"),
    [
        ("items[].price", 0, "items[].price is now data[].cost\n"),
        ("items[].name", 0, "items[].name is now data[].name\n"),
        ("total", 0, "total still works."),
        ("shop", 3, "shop is gone"),
        ("items[].prise", 1, "finds nothing in the old replies"),
        ("items[", 1, "is not a JSON path"),
    ],
)
def test_mend_follows_one_path(mend, path, code, words):
    old = {"items": products(), "total": 30, "shop": "Corner"}

    result = mend(old, {"data": renamed(products(), price="cost"), "total": 30}, "--path", path)

    assert (result.exit_code, words in result.output) == (code, True)


def test_mend_lists_all_that_has_moved(mend):
    result = mend({"items": products()}, {"data": renamed(products(), price="cost")}, "--json")

    moves = [(each["path"], each["replacement"]) for each in json.loads(result.stdout)["changes"]]
    assert moves == [("items[]", "data[]"), ("items[].price", "data[].cost")]


def test_mend_copes_with_very_many_renamed_keys(mend):
    def reply(prefix):
        keys = [a + b for a in "abcdefghijklmnopqrst" for b in "aeiouy"]
        return [{f"{prefix}{key}": f"{key} {n}" for key in keys} | {"n": n} for n in range(10)]

    changes = json.loads(mend(reply("x"), reply("z"), "--json").stdout)["changes"]

    assert [each["replacement"] for each in changes] == [
        each["path"].replace("x", "z") for each in changes
    ]
    assert len(changes) == 120


@pytest.mark.parametrize(
    ("text", "words"), [('{"items": [', "is not valid JSON"), ("[" * 99 + "]" * 99, "64 deep")]
)
def test_mend_refuses_a_bad_reply(mend, text, words):
    result = mend({"items": products()}, text)

    assert (result.exit_code, words in result.stderr) == (1, True)
