"""Changes of shape, and the ways in which spiders read JSON."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.json.api import ROOT, SPIDER, Api, plain_feed, products, renamed
from vidas.documents.page import Page
from vidas.monitor.json.paths import callback_of
from vidas.monitor.repairs import Mode
from vidas.monitor.run import Run
from vidas.monitor.site import SiteMonitor


def spider(rows, **fields):
    item = ", ".join(f"{name!r}: {code}" for name, code in fields.items())
    return f"def parse(response):\n    for r in {rows}:\n        yield {{{item}}}\n"


def reading(code, rows='response.json()["items"]'):
    return spider(rows, id='r["id"]', value=code)


def each(make):
    """A reply whose records have an id, a name and what `make` gives for a product."""
    return lambda records: {
        "items": [{"id": r["id"], "name": r["name"]} | make(r) for r in records]
    }


def day(record):
    return datetime(2026, 1 + record["id"] % 12, 1 + record["id"] % 28, tzinfo=UTC)


def tags(record):
    return record["name"].lower().split()


def items(records):
    return {"items": records}


PRICE = each(lambda r: {"price": r["price"]})
OFFER = each(lambda r: {"offer": {"price": r["price"], "currency": "EUR"}})
OFFERS = each(lambda r: {"offers": [{"price": r["price"], "currency": "EUR"}]})
#: The spider, and the old and the new reply for some records.
MOVES = {
    "camel case": (
        reading('r.get("unit_price")'),
        each(lambda r: {"unit_price": r["price"]}),
        each(lambda r: {"unitPrice": r["price"]}),
    ),
    "deeper": (reading('r["price"]'), PRICE, OFFER),
    "flatter": (reading('r["offer"]["price"]'), OFFER, PRICE),
    "object to list": (reading('r["offer"]["price"]'), OFFER, OFFERS),
    "object to list, same key": (
        reading('r["offer"]["price"]'),
        OFFER,
        each(lambda r: {"offer": [{"price": r["price"], "currency": "EUR"}]}),
    ),
    "list to object": (reading('r["offers"][0]["price"]'), OFFERS, OFFER),
    "value to list": (reading('r["price"]'), PRICE, each(lambda r: {"price": [r["price"]]})),
    "list to value": (reading('r["price"][0]'), each(lambda r: {"price": [r["price"]]}), PRICE),
    "texts to objects": (
        reading('r["tags"]'),
        each(lambda r: {"tags": tags(r)}),
        each(lambda r: {"tags": [{"name": tag, "id": len(tag)} for tag in tags(r)]}),
    ),
    "key in an inner list": (
        reading('[t["name"] for t in r["tags"]]'),
        each(lambda r: {"tags": [{"name": tag} for tag in tags(r)]}),
        each(lambda r: {"tags": [{"label": tag} for tag in tags(r)]}),
    ),
    "new envelope": (reading('r["price"]', "response.json()"), list, items),
    "no envelope": (reading('r["price"]'), items, list),
    "list became an envelope": (
        reading('r["price"]'),
        items,
        lambda records: {"items": {"count": len(records), "nodes": records}},
    ),
    "edges and nodes": (
        reading('r["price"]'),
        items,
        lambda records: {"data": {"items": {"edges": [{"node": r} for r in records]}}},
    ),
    "attributes": (
        SPIDER,
        items,
        lambda records: {"data": [{"id": r["id"], "attributes": r | {"id": 0}} for r in records]},
    ),
    "list to keyed": (SPIDER, items, lambda records: items({str(r["id"]): r for r in records})),
    "keyed, key renamed": (
        reading('r["price"]', 'response.json()["items"].values()'),
        lambda records: items({str(r["id"]): r for r in records}),
        lambda records: items({str(r["id"]): r for r in renamed(records, price="unitPrice")}),
    ),
    "whole records": (
        'def parse(response):\n    yield from response.json()["items"]',
        OFFER,
        lambda records: {
            "data": [
                {"id": r["id"], "title": r["name"], "deal": {"cost": r["price"], "currency": "EUR"}}
                for r in records
            ]
        },
    ),
    "json.loads of the body": (
        reading('r.pop("price")', 'json.loads(response.body)["items"]'),
        PRICE,
        OFFER,
    ),
    "jmespath": (
        reading('r["price"]', 'response.jmespath("items[*].{id: id, price: price}").getall()'),
        PRICE,
        OFFER,
    ),
    "jmespath for the rows": (
        reading('r["price"]', 'response.jmespath("items[]").getall()'),
        items,
        lambda records: {"results": records},
    ),
    "worked out": (reading('round(float(r["price"]) * 1.2, 2)'), PRICE, OFFER),
    "twins": (
        reading('r["price"]'),
        PRICE,
        each(lambda r: {"prices": {"web": r["price"], "app": r["price"]}}),
    ),
    "position": (
        reading('r["lat"]'),
        each(lambda r: {"lat": 50 + float(r["price"]) / 1000}),
        each(lambda r: {"geo": {"y": 50 + float(r["price"]) / 1000, "x": 4 + r["id"] / 9000}}),
    ),
}
#: The same, where only known records can tell.
PROVEN = {
    "unrelated name": (reading('r["price"]'), PRICE, each(lambda r: {"p": r["price"], "q": "1.5"})),
    "text to number": (reading('r["price"]'), PRICE, each(lambda r: {"price": float(r["price"])})),
    "cents": (
        reading('r["price"]'),
        PRICE,
        each(lambda r: {"price_cents": int(Decimal(r["price"]) * 100)}),
    ),
    "date": (
        reading('r["added"]'),
        each(lambda r: {"added": f"{day(r):%Y-%m-%d}"}),
        each(lambda r: {"added": int(day(r).timestamp())}),
    ),
    "flag": (
        reading('r["open"]'),
        each(lambda r: {"open": r["id"] % 2}),
        each(lambda r: {"open": bool(r["id"] % 2)}),
    ),
    "pair of numbers": (
        reading('r["lat"]'),
        each(lambda r: {"lat": float(r["price"]), "lon": r["id"] / 7}),
        each(lambda r: {"point": [r["id"] / 7, float(r["price"])]}),
    ),
    "near twins": (
        reading('r["title"]'),
        each(lambda r: {"title": r["name"].upper()}),
        each(
            lambda r: {
                "titles": {"us": r["name"].upper(), "uk": r["name"].upper() * (1 + r["id"] // 1029)}
            }
        ),
    ),
}


def changed(folder, case, start):
    source, old, new = case
    api = Api(folder, source)
    api.crawl(old(products()))
    records = products(start=start)
    return api, api.crawl(new(records)), plain_feed(source, old(records))


@pytest.mark.parametrize("name", MOVES | PROVEN)
def test_a_change_is_repaired_from_known_records(tmp_path, name):
    api, run, truth = changed(tmp_path, (MOVES | PROVEN)[name], start=10)

    assert json.dumps(run.items, sort_keys=True) == json.dumps(truth, sort_keys=True)
    assert (run.verdict, api.causes()) == ("repaired", ["redesign"])


@pytest.mark.parametrize("name", MOVES)
def test_a_change_is_repaired_with_no_record_in_common(tmp_path, name):
    _, run, truth = changed(tmp_path, MOVES[name], start=30)

    assert (run.items, run.verdict) == (truth, "repaired")


@pytest.mark.parametrize("name", ["cents", "date", "text to number"])
def test_no_conversion_without_known_records(tmp_path, name):
    _, run, _ = changed(tmp_path, PROVEN[name], start=30)

    assert run.given == run.sent


@pytest.mark.parametrize("other", ["shipping", "list_price", "weight"])
@pytest.mark.parametrize("start", [0, 30])
def test_a_new_key_that_only_looks_alike_is_not_taken(tmp_path, other, start):
    new = each(lambda r: {other: f"{float(r['price']) * 0.9 + r['id'] % 7:.2f}"})

    _, run, _ = changed(tmp_path, (SPIDER, PRICE, new), start)

    assert run.given == run.sent
    assert run.verdict == "broken"


def test_the_rest_of_a_reply_arrives_as_it_was_sent(tmp_path):
    api = Api(tmp_path)
    api.crawl(items(products()))
    rest = '"n":[0.1234567890123456789012,1.10,1e400,123456789012345678901234567890],"s":"\\ud800"'
    reply = f'{{{rest},"items":{json.dumps(renamed(products(), price="cost"))}}}'

    run = api.crawl(reply)

    assert run.items == products()
    assert rest in run.given[0].text


def test_the_incident_says_what_moved_and_where_it_is_read(tmp_path):
    api = Api(tmp_path)
    api.crawl(items(products(36)))
    api.crawl(items(renamed(products(36), price="unit_price")))

    said = api.vidas("incidents").stdout

    assert "price: items[].price is now items[].unit_price" in said
    assert "36 of 36 known records agree" in said
    assert "spider.py:5" in said


@pytest.mark.parametrize(("mode", "kept"), [(Mode.SUGGEST, 1), (Mode.OFF, 0)])
def test_the_other_modes_leave_the_reply_alone(tmp_path, mode, kept):
    api = Api(tmp_path)
    api.crawl(items(products()))

    run = api.crawl(items(renamed(products(), price="cost")), mode=mode)

    assert run.given == run.sent
    assert (run.verdict, api.causes(), len(api.repairs())) == ("broken", ["redesign"], kept)


LINKED = SPIDER.replace('"next_cursor"', '"next"').replace('f"/api?cursor={cursor}"', "cursor")


def paged(more):
    def reply(request):
        page = int(request.url.partition("page=")[2] or 1)
        link = f"/api?page={page + 1}" if page < 4 else None
        return {"items": products(10, start=10 * page - 10)} | more(link)

    return reply


@pytest.mark.parametrize(
    "more",
    [
        lambda link: {"nextPageUrl": link},
        lambda link: {"links": {"self": "/api", "next": link}},
        lambda link: {"next": link and {"href": link, "method": "GET"}},
    ],
)
def test_a_next_link_is_found_again(tmp_path, more):
    api = Api(tmp_path, LINKED)
    api.crawl(paged(lambda link: {"next": link}))

    run = api.crawl(paged(more))

    assert (run.items, run.verdict) == (products(40), "repaired")


@pytest.mark.parametrize(
    "link", ["/logout", "http://other.example/api?page=2", "/api?action=delete"]
)
def test_a_link_of_another_form_is_not_followed(tmp_path, link):
    api = Api(tmp_path, LINKED)
    api.crawl(paged(lambda link: {"next": link}))

    run = api.crawl(paged(lambda _: {"next_url": link}))

    assert (run.requests, run.verdict) == (["/api"], "broken")


def test_a_cursor_that_is_posted_waits_for_the_operator(tmp_path):
    post = 'Request(response.url, method="POST", body=json.dumps({"cursor": cursor}))'
    api = Api(tmp_path, SPIDER.replace('response.follow(f"/api?cursor={cursor}")', post))

    def replies(key):
        first = {"items": products(), key: "c9f2a17be04d"}
        return lambda request: items(products(start=30)) if request.body else first

    api.crawl(replies("next_cursor"))
    waiting = api.crawl(replies("nextCursor"))
    api.vidas("repairs", "accept", 1)
    accepted = api.crawl(replies("nextCursor"))

    assert (len(waiting.requests), waiting.verdict) == (1, "broken")
    assert (accepted.items, accepted.verdict) == (products(60), "healthy")


COUNTED = """
def parse(response):
    data, page = response.json(), int(response.url.partition("page=")[2] or 1)
    yield from data["items"]
    if {more}:
        yield response.follow(f"/api?page={{page + 1}}")
"""


@pytest.mark.parametrize(
    ("more", "old", "new"),
    [
        ('page * 10 < data["total"]', lambda _: {"total": 40}, lambda _: {"meta": {"count": 40}}),
        (
            'page < data.get("total_pages", 1)',
            lambda _: {"total_pages": 4, "size": 10},
            lambda _: {"pageCount": 4, "pageSize": 10},
        ),
        (
            'data.get("has_more")',
            lambda link: {"has_more": bool(link)},
            lambda link: {"paging": {"hasNext": bool(link), "hasPrevious": link != "/api?page=2"}},
        ),
        ('data.get("next")', lambda link: {"next": link}, lambda link: {"nextPage": link}),
    ],
    ids=["total", "pages", "flag", "link as a flag"],
)
def test_what_tells_of_more_pages_is_found_again(tmp_path, more, old, new):
    api = Api(tmp_path, COUNTED.format(more=more))
    api.crawl(paged(old))

    run = api.crawl(paged(new))

    assert (run.items, run.verdict) == (products(40), "repaired")


def test_a_key_that_is_renamed_twice_and_then_back(tmp_path):
    api = Api(tmp_path)
    keys = ["price", "cost", "cost", "amount", "price"]

    runs = [api.crawl(items(renamed(products(start=n), price=key))) for n, key in enumerate(keys)]

    assert [run.items for run in runs] == [products(start=n) for n in range(5)]
    assert " ".join(run.verdict for run in runs) == "learning repaired repaired repaired healthy"
    assert (api.repairs(), api.incidents()) == (set(), [])


def test_a_repair_after_which_the_callback_raises_is_withdrawn(tmp_path):
    api = Api(tmp_path, SPIDER.replace('record.get("price")', 'float(record.get("price", 0))'))
    api.crawl(items(products()))
    reply = items([r | {"unitPrice": "?"} for r in renamed(products(), price="old")][:1])
    reply["items"] += renamed(products(), price="unitPrice")[1:]

    verdicts = [api.crawl(reply).verdict for _ in range(2)]

    assert verdicts == ["broken", "broken"]
    assert api.repairs() == {("items[].price", "items[].unitPrice", "suggested")}


def test_a_worker_uses_the_repair_of_another(tmp_path):
    api, reply = Api(tmp_path), items(renamed(products(), price="cost"))
    api.crawl(items(products()))
    _, state = api.start()
    callback = callback_of(*state.baseline.queries)
    first = SiteMonitor("", state, Run(code=SPIDER))
    monitor, page = first.json(callback, in_scripts=False), Page(json.dumps(reply), f"{ROOT}/api")
    monitor.check(page, reply)
    monitor.adopt(job := monitor.take_job(), job.review())

    second = SiteMonitor("", state, Run(code=SPIDER), first.repairs_made)
    second.receive_repairs()
    check = second.json(callback, in_scripts=False).check(page, reply)

    assert (len(check.plan), check.anomalies) == (1, {})


def test_a_reply_is_parsed_once_for_a_callback_that_calls_json(tmp_path, monkeypatch):
    api, starts = Api(tmp_path), [f"/api?{n}" for n in range(40)]
    api.crawl(items(products()), starts=starts)
    texts, loads = [], json.loads
    monkeypatch.setattr(json, "loads", lambda text, **how: texts.append(text) or loads(text, **how))

    run = api.crawl(items(products(start=1)), starts=starts)

    # The first 16 are parsed again to learn from, as the callback may have changed them.
    assert sum(text in (run.sent[0].body, run.sent[0].text) for text in texts) == 40 + 16
