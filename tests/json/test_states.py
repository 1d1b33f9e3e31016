"""A record that is sold out, a last page or a null is no redesign: the reply stays as it came."""

import pytest

from tests.json.api import SPIDER, Api, products, renamed

DETAIL = """
def parse(response):
    record = response.json()
    yield {"id": record["id"], "name": record["name"], "price": record.get("price")}
"""
PATHS = [f"/api/{n}" for n in range(12)]


def one_by_one(records):
    return lambda request: records[int(request.url.rpartition("/")[2])]


def without(record, key):
    return {name: value for name, value in record.items() if name != key}


def is_untouched(run):
    return all(given is sent for given, sent in zip(run.given, run.sent, strict=True))


def listed(record):
    return record | {"price": float(record["price"]), "status": "listed", "available": True}


STATES = {
    "null": lambda r: r | {"price": None, "last_price": r["price"]},
    "last price": lambda r: without(r, "price") | {"last_price": r["price"]},
    "into an archive": lambda r: without(r, "price") | {"archived": {"price": r["price"]}},
    "new status": lambda r: without(r, "price") | {"amount": r["price"], "status": "sold"},
    "flag turned": lambda r: without(r, "price") | {"value": r["price"], "available": False},
    "new flag": lambda r: without(r, "price") | {"cost": r["price"], "soldOut": True},
    "new notice": lambda r: without(r, "price") | {"rrp": r["price"], "note": "No longer sold"},
    "words for a number": lambda r: r | {"price": "on request", "guide": r["price"]},
    "sale": lambda r: (
        without(r, "price") | {"base_price": r["price"], "sale_price": r["price"] * 0.8}
    ),
    "sale in an object": lambda r: r | {"price": {"regular": r["price"], "now": r["price"] - 2}},
}


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("changed", [range(3), range(6, 12)], ids=["first", "last"])
def test_some_records_change_their_state(tmp_path, state, changed):
    api, records = Api(tmp_path, DETAIL), [*map(listed, products(12))]
    api.crawl(one_by_one(records), starts=PATHS)
    later = [STATES[state](r) if n in changed else r for n, r in enumerate(records)]

    assert is_untouched(api.crawl(one_by_one(later), starts=PATHS))


@pytest.mark.parametrize("state", STATES)
def test_a_whole_list_changes_its_state(tmp_path, state):
    api, records = Api(tmp_path), [*map(listed, products())]
    api.crawl({"items": records})

    run = api.crawl({"items": [*map(STATES[state], records)]})

    assert is_untouched(run)
    assert run.verdict != "repaired"


def test_new_records_of_another_sort_are_left_alone_while_the_others_hold(tmp_path):
    api = Api(tmp_path, DETAIL)
    api.crawl(one_by_one(products(12)), starts=PATHS)
    later = products(6) + renamed(products(12, start=40), price="price_per_month")

    assert is_untouched(api.crawl(one_by_one(later), starts=[f"/api/{n}" for n in range(18)]))


def test_a_rename_in_part_of_an_api_is_repaired_if_known_records_show_it(tmp_path):
    api = Api(tmp_path, DETAIL)
    api.crawl(one_by_one(products(12)), starts=PATHS)
    later = products(6) + renamed(products(6, start=6), price="unit_price")

    run = api.crawl(one_by_one(later), starts=PATHS)

    assert (run.items, run.verdict) == (products(12), "repaired")


@pytest.mark.parametrize("key", ["suggestions", "popular", "related_items", "alternatives"])
def test_an_empty_search_does_not_export_what_is_offered_instead(tmp_path, key):
    api = Api(tmp_path, SPIDER.replace('data["items"]', 'data.get("items", [])'))
    api.crawl({"items": products()})

    assert api.crawl({key: products(10)}).items == []


def test_a_count_of_nothing_keeps_other_records_out(tmp_path):
    api = Api(tmp_path, SPIDER.replace('data["items"]', 'data.get("items", [])'))
    api.crawl({"items": products(), "total": 30})

    assert api.crawl({"carousel": products(10), "total": 0}).items == []


@pytest.mark.parametrize(
    "end",
    [
        {},
        {"next_cursor": None},
        {"next_sync_cursor": "f00ba7"},
        {"prev_cursor": "c0ffee"},
        {"last_cursor": "c0ffee"},
    ],
    ids=str,
)
@pytest.mark.parametrize("pages", [30, 1])
def test_the_last_page_leads_nowhere(tmp_path, end, pages):
    def api_of(pages):
        def reply(request):
            page = int(request.url.partition("cursor=")[2] or "ab0000", 16) - 0xAB0000
            more = {"next_cursor": f"{0xAB0001 + page:x}"} if page + 1 < pages else end
            return {"items": products(3, start=3 * page), **more}

        return reply

    api = Api(tmp_path)
    api.crawl(api_of(30))

    run = api.crawl(api_of(pages))

    assert is_untouched(run)
    assert len(run.requests) == pages
    assert run.verdict == ("healthy" if pages == 30 else "broken")


@pytest.mark.parametrize("test", ['"basket" in record', 'bool(record.get("basket"))'])
def test_a_key_that_is_only_tested_is_not_put_back(tmp_path, test):
    api = Api(tmp_path, SPIDER.replace('record.get("price")', test))
    records = [r | {"basket": f"/b/{r['id']}"} for r in products()]
    api.crawl({"items": records})

    assert is_untouched(api.crawl({"items": renamed(records, basket="wishlist")}))


def test_a_fallback_of_the_spider_comes_first(tmp_path):
    api = Api(tmp_path, SPIDER.replace('get("price")', 'get("price") or record.get("cost")'))
    api.crawl({"items": products()})

    run = api.crawl({"items": renamed(products(), price="cost")})

    assert is_untouched(run)
    assert (run.items, run.verdict) == (products(), "healthy")


def test_ids_as_keys_are_data(tmp_path):
    api = Api(tmp_path, SPIDER.replace('data["items"]', 'data["items"].values()'))
    api.crawl({"items": {str(r["id"]): r for r in products()}})

    run = api.crawl({"items": {str(r["id"]): r for r in products(start=30)}})

    assert is_untouched(run)
    assert run.verdict == "healthy"


@pytest.mark.parametrize("size", [1, 3])
def test_a_few_names_as_keys_are_data(tmp_path, size):
    spider = """
def parse(response):
    for town, record in response.json()["towns"].items():
        yield {"town": town, "name": record["name"], "price": record["price"]}
"""
    api, records = Api(tmp_path, spider), products(size)
    api.crawl({"towns": dict(zip(["oslo", "rome", "bern"], records, strict=False))})

    run = api.crawl({"towns": dict(zip(["riga", "rome", "bern"], records, strict=False))})

    assert is_untouched(run)
    assert run.verdict == "healthy"


def test_a_key_that_the_spider_does_not_read_may_change(tmp_path):
    api = Api(tmp_path)
    records = [r | {"weight": r["id"] * 3.5} for r in products()]
    api.crawl({"items": records, "took": 4})

    run = api.crawl({"ms": 4, "items": renamed(records, weight="mass")})

    assert is_untouched(run)
    assert run.verdict == "healthy"
