"""What the pages say, read without a browser."""

import html
import itertools
import json
import math
from datetime import timedelta
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from tests.console.test_browser import LOGIN
from tests.crawl.test_repairing import Rows, listing, old_pager
from tests.support import shop
from tests.support.stores import contents
from tests.support.waiting import wait_for
from vidas.console import charts
from vidas.crawl.item_codec import pack
from vidas.monitor.alarms import Finding
from vidas.monitor.incidents import Cause, Group
from vidas.services.forms.service import FormService
from vidas.services.quarantine import QuarantineService
from vidas.services.spiders import SpiderService
from vidas.store import incidents, quarantine
from vidas.store.database import Database, insert, system_time
from vidas.store.schema import forms, runs, sites, spiders
from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.words import squeeze

MARKUP = "\"'><i id=scraped>{{ 7 * 7 }}`?#%/&amp;"


@pytest.fixture
def database(project):
    made = Database(project.state / "vidas.sqlite3")
    made.prepare()
    return made


def add_spider(
    database,
    name,
    verdicts=("healthy",),
    *,
    project="shops",
    hours_ago=0,
    fills=({},),
    reason="finished",
):
    """With a run each hour."""
    with database.writing() as connection:
        spider = insert(connection, spiders, project=project, name=name)
        for age, (verdict, shares) in enumerate(
            zip(verdicts, itertools.cycle(fills)), 1 - len(verdicts) - hours_ago
        ):
            times = dict.fromkeys(
                ("started_at", "ended_at", "seen_at"), system_time() + timedelta(hours=age)
            )
            values = {"verdict": verdict, "reason": reason, "items": 7, "fills": json.dumps(shares)}
            insert(connection, runs, spider_id=spider, **times, **values)
    return spider


def read(client, path):
    answer = client.get(path)
    assert answer.status_code == 200, path
    return Selector(answer.text)


def texts(page, css):
    return [" ".join(found.xpath("string()").get().split()) for found in page.css(css)]


def test_the_overview_puts_the_worst_first_and_pages_the_rest(database, client):
    for number in range(60):
        add_spider(database, f"a-{number:02}")
    add_spider(database, "late", ["healthy"] * 40, hours_ago=4)
    add_spider(database, "zapped", ["healthy", "unchecked"], reason="the disk is full")

    first = read(client, "/")
    second = read(client, "/" + first.xpath("//a[.='Next']/@href").get())

    assert texts(first, "h1") == ["2 of 62 spiders need attention"]
    assert texts(first, "td.fill")[:2] == [
        "Its items went unchecked: the disk is full",
        "The last run was healthy; a run was due 3 hours ago",
    ]
    assert texts(first, "td.name") + texts(second, "td.name") == [
        "zapped",
        "late",
        *(f"a-{n:02}" for n in range(60)),
    ]
    assert texts(read(client, "/?show=attention&q=LAT"), "td.name") == ["late"]
    assert texts(read(client, "/?q=nothing"), ".empty h2") == ["No spider matches"]
    assert texts(read(client, "/?page=9"), "td.name") == texts(first, "td.name")


def test_a_field_that_has_dropped_comes_first(database, client):
    add_spider(
        database,
        "shop",
        ["healthy"] * 4,
        fills=[{"a": 0.5, "z": 1}, {}, {"a": 0.4, "z": 1}, {"a": 0.999}],
    )

    assert texts(read(client, "/spiders/shop"), "#fills figcaption") == ["z 100% → 0%", "a 99%"]


def test_a_run_in_progress_is_not_drawn_as_a_failure(database, client):
    spider = add_spider(database, "shop", hours_ago=1)
    with database.writing() as connection:
        times = {"started_at": system_time(), "seen_at": system_time() + timedelta(hours=1)}
        insert(
            connection, runs, spider_id=spider, verdict="unfinished", reason="", items=0, **times
        )

    assert read(client, "/").css(".trend rect::attr(class)").getall() == ["good"]
    assert texts(read(client, "/spiders/shop?tab=runs"), "td .badge") == ["Running", "Healthy"]


def test_namesakes_in_two_projects_are_kept_apart(database, client):
    with_items = [add_spider(database, "shop", project=project) for project in ("one", "two")]
    with database.writing() as connection:
        for spider in (*with_items, *with_items):
            quarantine.add(
                connection,
                spider,
                pack({"price": "Add to basket"}),
                "http://shop.example/",
                ["is odd"],
            )

    ids = (
        read(client, "/spiders/shop?project=two&tab=quarantine")
        .css("[name=ids]::attr(value)")
        .getall()
    )
    client.post("/quarantine/release", data={"ids": ids[0]})
    client.post("/quarantine/discard", data={"ids": ids[1]})

    kept = [(record.id, record.released) for record, _ in QuarantineService(database).find()]
    assert kept == [(1, False), (2, True), (3, False)]
    assert "Name its project too: one, two." in client.get("/spiders/shop").text


@pytest.mark.parametrize(
    "name", ["..", ".", "/", "/a//b/../c/", " a b ", "a\nb", "a:b?c#%2F", "متجر書店"]
)
def test_a_spider_of_any_name_has_a_page(database, client, name):
    add_spider(database, name, project=f" {name}")

    link = urljoin("http://localhost/", read(client, "/").css("[data-row]::attr(href)").get())

    assert read(client, link).css("h1::text").get() == name
    assert len(client.get("/api/runs", query_string={"spider": name}).json) == 1


def test_every_field_of_an_item_in_quarantine_can_be_seen(database, client):
    spider, item = (
        add_spider(database, "shop"),
        {f"{'long' * 60}{number}": f"value {number}" for number in range(20)},
    )
    with database.writing() as connection:
        quarantine.add(connection, spider, pack(item), "http://shop.example/", ["is odd"])

    shown = texts(read(client, "/spiders/shop?tab=quarantine"), "td .clip:has(bdi)")

    assert [line.partition("… ")[2] for line in shown] == list(item.values())


def test_forms_are_searched_by_a_page_that_is_not_stored(database, client, web):
    FormService(database).importer.add_html(LOGIN, "http://library.example/")
    web.pages = {
        "/two": LOGIN + '<form><label>Wavelength <input name="w"></label><button>Go</button></form>'
    }

    def search(sought):
        return Selector(
            client.post("/forms/search", data={"q": sought}, follow_redirects=True).text
        )

    found = search(web.url.removeprefix("http://") + "/two")

    assert (texts(found, "[data-row]"), texts(found, ".empty h2")) == (
        ["library.example"],
        ["No form matches"],
    )
    assert texts(search("Card number"), "[data-row]") == ["library.example"]
    assert "HTTP 404" in texts(search(f"{web.url}/none"), "[role=alert]")[0]
    assert FormService(database).counts().forms == 1


def test_one_visit_has_all_the_forms_typed(database, client, monkeypatch):
    monkeypatch.setattr("vidas.services.forms.classifier.BATCH", 1)
    for number in range(6):
        FormService(database).importer.add_html(LOGIN, f"http://library{number}.example/")

    assert "the types of 5 forms" in texts(read(client, "/forms?type=login"), ".notice")[0]

    wait_for(lambda: all(row["type"] for row in contents(database.file)[forms.name]))
    client.post("/api/forms/1/label", json={"type": "login"})
    assert len(client.get("/api/forms?type=login").json) == 6


def test_a_rejected_repair_is_not_shown_as_the_new_query(redesigned, client):
    assert texts(read(client, "/incidents/1"), ".swap > div > span") == ["Old", "New"]

    for repair in redesigned.ask("repairs"):
        client.post(f"/repairs/{repair['id']}/reject")

    assert texts(read(client, "/incidents/1"), ".swap > div > span") == ["Old", "Unused"]


def test_an_incident_whose_queries_are_all_corrected_asks_for_no_more(project, web, client):
    row = f'<li class="book">{shop.OLD}</li>'
    for pager in (old_pager, lambda *_: ""):
        web.pages = listing(row, pager, pages=4)
        project.crawl(Rows)
    assert "Correct what is not mended" in texts(read(client, "/incidents/1"), ".notice")[0]

    client.post(
        "/api/incidents/1/correct",
        json={"query": "a.next", "css": "#top a::attr(href)", "accept": True},
    )

    assert "the next run will tell" in texts(read(client, "/incidents/1"), ".notice")[0]


def test_empty_pages_say_what_to_do(database, client):
    pages = {"/": "ADDONS", "/incidents": "No open incidents", "/forms": "scrapy crawl forms"}
    pages |= {"/forms/clusters": "No forms yet", "/forms/doubts": "No forms yet"}
    assert [
        path for path, words in pages.items() if words not in texts(read(client, path), ".empty")[0]
    ] == []

    SpiderService(database).enrol("planned", "shops")

    assert texts(read(client, "/"), "td.name") == ["planned"]
    assert texts(read(client, "/spiders/planned"), ".empty h2") == ["It has not run yet"]


def test_scraped_text_stays_text_on_every_page(database, client):
    spider = add_spider(
        database, MARKUP, ["unchecked"], project=MARKUP, fills=[{MARKUP: 1}], reason=MARKUP
    )
    odd = MARKUP + "\ud800\x00"
    alarm = Alarm(
        field=odd,
        symptom=Symptom.UNLIKE,
        reason=odd,
        share=1,
        before=(odd,),
        after=(Example(odd, odd),),
    )
    with database.writing() as connection:
        site = insert(connection, sites, spider_id=spider, domain=MARKUP)
        incidents.save(
            connection,
            site,
            Group(Cause.BAD_VALUES, (Finding(alarm=alarm, subject="a", fields=(odd,)),)),
        )
        quarantine.add(connection, spider, pack({odd: odd}), MARKUP, [odd])
    text = MARKUP.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;")
    for host in ("one", "two"):
        select = f'<select name="{text}"><option>{text}</select>'
        form = f"<form><label>{text}{select}</label><button>{text}</button></form>"
        FormService(database).importer.add_html(form, f"http://{host}.example/")
    client.post("/forms/1/label", data={"field": 1, "type": MARKUP})
    client.post("/incidents/1/acknowledge", data={"note": MARKUP})

    seen, waiting, shown = set(), ["/"], set()
    while waiting:
        if (path := waiting.pop()) not in seen and "export" not in path:
            seen.add(path)
            page = read(client, path)
            assert not page.css("#scraped"), path
            shown |= {path} if MARKUP in page.xpath("string(//main)").get() else set()
            links = [
                link for link in page.css("a::attr(href)").getall() if not link.startswith("#")
            ]
            waiting += [
                path.partition("?")[0] + link if link.startswith("?") else link for link in links
            ]

    assert {"/", "/incidents", "/incidents/1", "/forms", "/forms/1", "/forms/clusters"} <= shown
    assert any("tab=quarantine" in path for path in shown)
    assert (
        client.get("/metrics").status_code == client.get("/incidents/export.csv").status_code == 200
    )


def test_a_decision_that_comes_too_late_says_so_on_its_page(redesigned, client):
    redesigned.vidas("incidents", "accept", 1)

    answer = client.post(
        "/incidents/1/mute", headers={"Referer": "http://localhost/incidents/1?change=2"}
    )

    assert answer.location == "/incidents/1?change=2"
    assert texts(read(client, answer.location), "[role=alert]")[0].startswith(
        "There is no open incident 1."
    )


def test_the_patch_is_that_of_the_command(redesigned, client):
    assert (
        client.get("/incidents/1/repairs.patch").data
        == redesigned.vidas("repairs", "diff").stdout_bytes
        != b""
    )


def test_queries_under_a_repaired_row_are_marked_in_every_row(project, web, client):
    for row in (f'<li class="book">{shop.OLD}</li>', f'<li class="entry">{shop.NEW}</li>'):
        web.pages = listing(row, old_pager, pages=2)
        project.crawl(Rows)

    names = texts(read(client, "/incidents/1"), ".changes strong")

    for side in ("old", "new"):
        marked = texts(
            read(client, f"/incidents/1/changes/{names.index('price') + 1}/{side}"),
            "[data-vidas=right]",
        )
        assert len(marked) == 10
        assert set(marked) <= {product["price"] for product in shop.products(range(20))}


@given(st.lists(st.integers(1, 10**6), max_size=25))
def test_clusters_are_drawn_apart(sizes):
    circles = charts.pack(sorted(sizes, reverse=True), aspect=2)

    assert all(
        math.hypot(a.x - b.x, a.y - b.y) > a.radius + b.radius
        for a, b in itertools.combinations(circles, 2)
    )


@given(st.lists(st.integers(0, 2**31), max_size=30))
def test_bars_stay_on_the_canvas(values):
    top = charts.ceiling(values)

    assert top % 2 == 0
    assert all(
        bar.y >= 0 and 0 <= bar.x <= 100 - bar.width
        for bar in charts.bars(values, top, 12, least=2)
    )


def test_bad_values_are_shown_on_the_page_that_their_query_reads(project, web, connect):
    for design in (shop.OLD, shop.OLD.replace("{price}", "$0.00")):
        web.pages = shop.pages(design)
        project.crawl(shop.Shop)
    client = connect()

    page = Selector(client.get("/incidents/1").text)

    old, new = (Selector(client.get(url).text) for url in page.css("iframe::attr(src)").getall())
    assert project.incidents() == [("bad-values", ["price"])]
    assert old.css("[data-vidas=right]::text").get() in [item["price"] for item in shop.products()]
    assert new.css("[data-vidas=wrong]::text").get() == "$0.00"
    assert page.css("article code::text").re(r"shop\.py:\d+")


def test_accepting_an_incident_names_the_fields_that_stay_empty(redesigned, client):
    assert "stay empty" not in client.get("/incidents/1").text
    price = next(repair for repair in redesigned.ask("repairs") if repair["fields"] == ["price"])
    client.post(f"/api/repairs/{price['id']}/reject")

    assert "These fields will stay empty: price." in client.get("/incidents/1").text
    assert "No repair fills price" in client.post("/incidents/1/accept", follow_redirects=True).text


def test_the_doubt_about_a_repair_is_shown_wherever_the_repair_is(project, web, client):
    unproven = '<b class="price-now">{price}</b><i>Members only</i>'
    for design in (shop.OLD, shop.OLD.replace('<p class="price">{price}</p>', unproven)):
        web.pages = shop.pages(design)
        crawl = project.crawl(shop.Shop)
    page = html.unescape(client.get("/incidents/1").text)
    outputs = {"log": crawl.log, "page": page, "export": client.get("/incidents/export.csv").text}
    for line in ("incidents", "incidents --csv", "repairs", "repairs show 1", "repairs diff"):
        outputs[line] = project.vidas(*line.split()).output

    doubt = "It is not applied, as 'Members only' is new beside it"
    assert [name for name, output in outputs.items() if doubt not in output] == []
    assert "Accept and close, without those repairs" in page
    assert "is not accepted with" in squeeze(project.vidas("incidents", "accept", "-h").output)
