"""The API and the metrics, beside the commands that they mirror."""

import re
from pathlib import Path
from threading import Event

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.console.test_access import routes
from tests.console.test_browser import LOGIN
from tests.support import shop
from tests.support.stores import contents


def test_it_reads_and_decides_as_the_commands_do(project, web, url, connect):
    project.store = url
    for design in (shop.OLD, shop.NEW):
        web.pages = shop.pages(design) | {"/login": LOGIN}
        project.crawl(shop.Shop)
    client = connect()

    assert client.post("/api/repairs/1/reject").json["state"] == "rejected"
    assert (
        client.post("/api/incidents/1/mute", json={"for": "2h", "note": "Later"}).json["note"]
        == "Later"
    )
    added = client.post("/api/forms", json={"url": f"{web.url}/login"}).json
    client.post("/api/forms/1/label", json={"field": 1, "type": "card"})

    assert added["forms"] == [{"id": 1, "outcome": "new"}]
    assert client.get("/api/forms/1").json["form"]["fields"][0]["type"] == "card"
    by_address = client.post("/api/forms/search", json={"url": f"{web.url}/login"}).json
    assert by_address == project.ask("forms", "search", f"{web.url}/login")
    assert [match["form"]["id"] for match in by_address[0]["matches"]] == [1]
    for path, words in {
        "status": ["status"],
        "incidents?state=muted&since=1d": ["incidents"],
        "incidents/1": ["incidents", "show", 1],
        "repairs/1": ["repairs", "show", 1],
        "baselines?spider=shop": ["baselines"],
        "forms": ["forms", "list"],
        "forms?field=card": ["forms", "list", "--field", "card"],
        "forms/search?labels=Card+numbr": ["forms", "search", "Card numbr"],
        "forms/1": ["forms", "show", 1],
    }.items():
        assert client.get(f"/api/{path}").json == project.ask(*words) != [], path
    runs = client.get("/api/runs?spider=shop").json
    assert [(run["verdict"], run["items"], run["fills"]["price"]) for run in runs] == [
        ("repaired", 24, 1),
        ("learning", 24, 1),
    ]
    assert client.get("/api/runs?spider=shop&limit=1&offset=1").json == runs[1:]
    tabs = [f"/spiders/shop?tab={tab}" for tab in ("trends", "runs", "baselines", "quarantine")]
    for path in (
        "/",
        *tabs,
        "/incidents",
        "/incidents/1",
        "/incidents/1/changes/1/new",
        "/forms/clusters",
        "/metrics",
    ):
        assert client.get(path).status_code == 200, path


@pytest.mark.parametrize(
    ("decisions", "state"),
    [
        (["acknowledge"], "acknowledged"),
        (["mute"], "muted"),
        (["mute", "unmute"], "new"),
        (["accept"], "accepted"),
        (["false-alarm"], "false-alarm"),
    ],
)
def test_decisions_on_an_incident(redesigned, client, decisions, state):
    answers = [client.post(f"/api/incidents/1/{decision}") for decision in decisions]

    assert answers[-1].json["state"] == redesigned.ask("incidents", "show", 1)["state"] == state
    assert client.get("/incidents/1").status_code == 200


def test_a_correction_is_only_a_preview_until_it_is_accepted(redesigned, client):
    given = {"query": "price", "xpath": "//section/div/b/text()"}

    preview = client.post("/api/incidents/1/correct", json=given).json

    assert all(
        p["values"] == [shop.product(int(p["url"].split("/")[-1]))["price"]]
        for p in preview["preview"]
    )
    assert preview["replacement"] not in [
        repair["replacement"] for repair in redesigned.ask("repairs")
    ]
    assert client.post(
        "/api/incidents/1/correct", json=given | {"accept": True}
    ).json == preview | {"accepted": True}
    assert preview["replacement"] in [repair["replacement"] for repair in redesigned.ask("repairs")]


def test_a_link_is_corrected_by_its_text_or_its_href(project, web, client):
    for link in (shop.OLD_LINK, shop.NEW_LINK):
        web.pages = shop.pages(link=link)
        project.crawl(shop.Shop)

    for value in (shop.product(3)["name"], "/item/3", f"{web.url}/item/3"):
        (page,) = client.post(
            "/api/incidents/1/correct", json={"query": "a.item", "value": value}
        ).json["preview"]

        assert page["values"] == [f"{web.url}/item/{number}" for number in range(24)]


def test_a_baseline_is_rolled_back_and_reset(redesigned, client):
    assert client.post("/api/baselines/rollback", json={"spider": "shop", "version": 1}).json == {
        "version": 3
    }
    assert client.post("/api/baselines/reset", json={"spider": "shop"}).json == {
        "sites": ["127.0.0.1"]
    }

    assert [version["origin"] for version in redesigned.ask("baselines")][:2] == [
        "reset",
        "rollback to 1",
    ]
    assert (
        client.get("/api/baselines?spider=shop&limit=2&offset=1").json
        == redesigned.ask("baselines")[1:3]
    )


@pytest.mark.parametrize("where", ["query_string", "data", "json"])
def test_a_misspelt_argument_is_refused_and_not_passed_over(redesigned, client, where):
    before = contents(redesigned.state / "vidas.sqlite3")

    for method in ("GET", "POST"):
        for path in (path for path in routes(client, method) if "/api/" in path):
            answer = client.open(path, method=method, **{where: {"sight": "a"}})
            assert (answer.status_code, "no argument 'sight'" in answer.json["error"]) == (
                400,
                True,
            ), path

    assert (
        client.post("/api/baselines/reset?spider=shop", data='{"site": "elsewhere"}').status_code
        == 404
    )
    assert contents(redesigned.state / "vidas.sqlite3") == before


def test_errors_are_json_that_names_the_cause(redesigned, client):
    correct = "/api/incidents/1/correct"
    for path, body, status, words in [
        ("/api/nowhere", None, 404, "nothing at this URL"),
        ("/api/incidents/9", None, 404, "no incident 9"),
        (f"/api/incidents/{10**30}", None, 404, "nothing at this URL"),
        ("/api/forms/9", None, 404, "no form 9"),
        ("/api/runs", None, 400, "`spider` is missing"),
        ("/api/runs?spider=shoq", None, 404, "no spider 'shoq'"),
        ("/api/runs?spider=a%00b", None, 400, "plain text"),
        ("/api/incidents?limit=0", None, 400, "from 1 to 1000"),
        ("/api/incidents?offset=%C2%B2", None, 400, "whole number"),
        ("/api/incidents?cause=luck", None, 400, "use one of redesign"),
        ("/api/incidents?state=shut", None, 400, "use one of open, all"),
        ("/api/incidents?state=new&state=muted", None, 400, "takes one value"),
        ("/api/forms", {"url": "login.html"}, 400, "not an http:// or https:// URL"),
        ("/api/incidents?since=lately", None, 400, "not a time"),
        ("/api/repairs/1/reject", None, 405, "not allowed"),
        ("/api/repairs/9/reject", {}, 404, "no repair 9"),
        ("/api/incidents/1/mute", {"for": "ever"}, 400, "not a duration"),
        ("/api/incidents/1/mute", ["for"], 400, "not a JSON object"),
        ("/api/incidents/1/mute", {"note": {"a": 1}}, 400, "plain text"),
        ("/api/incidents/1/mute", {"note": "\ud800"}, 400, "plain text"),
        ("/api/incidents/1/mute", {"note": "a" * 300_000}, 413, "exceeds"),
        ("/api/quarantine/discard", {"ids": []}, 400, "`ids`"),
        ("/api/quarantine/discard", {"ids": [1, "two"]}, 400, "whole number from 1"),
        ("/api/baselines/rollback", {"spider": "shop", "version": " "}, 400, "is missing"),
        (correct, {"query": "price", "css": "b", "value": "$4"}, 400, "one of `css`"),
        (correct, {"query": "price"}, 400, "one of `css`"),
        (correct, {"query": "price", "css": "b", "accept": "perhaps"}, 400, "true or false"),
        (correct, {"query": "price", "css": "b["}, 400, "not a valid selector"),
        (correct, {"query": "price", "css": ":not(" * 390 + "b"}, 400, "not a valid selector"),
        (correct, {"query": "price", "xpath": "//b[re:test(., '(')]"}, 400, "not a valid selector"),
        (correct, {"query": "price", "xpath": "//b[. = '\x01']"}, 400, "not a valid selector"),
    ]:
        answer = client.get(path) if body is None else client.post(path, json=body)

        assert (answer.status_code, words in answer.json["error"]) == (status, True), (
            path,
            answer.json,
        )
    assert (
        client.post(
            "/api/incidents/1/mute", data="[" * 100_000, mimetype="application/json"
        ).status_code
        == 400
    )
    assert redesigned.ask("incidents", "show", 1)["state"] == "new"


def test_a_missing_or_damaged_store_is_not_a_quiet_night(project, connect):
    missing = connect().get("/metrics")
    project.state.mkdir()
    (project.state / "vidas.sqlite3").write_bytes(b"Not a database, by any means." * 10)

    assert (
        missing.status_code,
        connect().get("/api/status").status_code,
        connect().get("/").status_code,
    ) == (503,) * 3
    assert "There is no store" in missing.json["error"]


def test_metrics(redesigned, client):
    families = text_string_to_metric_families(client.get("/metrics").text)

    found = {
        (s.name, s.labels.get("verdict")): s.value for family in families for s in family.samples
    }
    assert found["vidas_spider_last_run_items", None] == 24
    assert (
        found["vidas_spider_open_incidents", None],
        found["vidas_spider_needs_attention", None],
    ) == (1, 0)
    assert (
        found["vidas_spider_verdict", "repaired"],
        found["vidas_spider_verdict", "healthy"],
    ) == (1, 0)


def test_closing_an_incident_notifies(redesigned, web, client, monkeypatch):
    monkeypatch.setenv("VIDAS_NOTIFY", web.url.replace("http", "json") + "/hook")
    web.pages = {"/hook": ""}
    redesigned.vidas("status", "--notify")
    told = Event()
    web.pages = {"/hook": lambda: told.set() or ""}

    client.post("/incidents/1/accept")

    assert told.wait(60)
    assert "accepted" in web.requests[-1]


def test_the_manual_lists_every_route_and_metric(redesigned, client):
    manual = (Path(__file__).parents[2] / "docs/console.md").read_text(encoding="utf-8")
    served = {
        f"{method} {path}"
        for method in ("GET", "POST")
        for path in routes(client, method)
        if "/api/" in path
    }

    assert (
        set(re.findall(r"^\| `((?:GET|POST) \S+)`", manual.replace("/ID", "/1"), re.MULTILINE))
        == served
    )
    assert set(re.findall(r"`(vidas_\w+)`", manual)) == set(
        re.findall(r"# TYPE (\w+)", client.get("/metrics").text)
    )
