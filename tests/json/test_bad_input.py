"""Replies that are cut off, odd or past a limit go to the spider as they came."""

import json

import pytest

from tests.json.api import SPIDER, Api, products, renamed
from vidas.monitor.json.paths import document_of

REPLY = {"items": products()}
TEXT = json.dumps(REPLY)


@pytest.fixture
def api(tmp_path):
    api = Api(tmp_path)
    api.crawl(REPLY)
    return api


@pytest.mark.parametrize("reply", [TEXT[:700], "{oops", "<html><h1>Back soon</h1></html>"])
def test_invalid_json_is_an_outage(api, reply):
    run = api.crawl(reply)

    assert run.given == run.sent
    assert (run.verdict, api.causes()) == ("broken", ["unreachable"])


@pytest.mark.parametrize("end", ["", "No more results", '{"a": 1}\n{"a": 2}'])
def test_a_reply_that_the_spider_expects_not_to_parse_is_no_outage(tmp_path, end):
    guard = """
    if not response.text.startswith('{"items"'):
        yield from ({"id": 1, "name": "Amber Pot", "price": "9.10"},) * ("{" in response.text)
        return
    data ="""
    api = Api(tmp_path, SPIDER.replace("\n    data =", guard))

    def replies(request):
        return end if "cursor" in request.url else REPLY | {"next_cursor": "c9f2a1"}

    assert [api.crawl(replies).verdict for _ in range(2)] == ["learning", "healthy"]


def beside_a_rename(text):
    return f'{{"items": {json.dumps(renamed(products(), price="cost"))}, "other": {text}}}'


WIDE = json.dumps(
    {f"{'abcdefghij'[n % 10]}_{n // 10 % 99}_{n // 990}": n or "" for n in range(6000)}
)
LIMITS = {
    "nested more than 64 deep": "[" * 70 + "]" * 70,
    "values nested more": "[" * 100_000 + "]" * 100_000,
    "thousands of digits": "9" * 5000,
    "5,000 distinct paths": WIDE,
    "1,000,000 characters": json.dumps({"k" * n: "x" * 4000 for n in range(1, 300)} | {"n": 1}),
    "10 MB": f'"{"x" * 10_000_000}"',
}


@pytest.mark.parametrize("words", LIMITS)
@pytest.mark.parametrize("is_known", [False, True])
def test_past_a_limit_vidas_steps_aside_with_one_message(tmp_path, caplog, words, is_known):
    api, reply = Api(tmp_path), beside_a_rename(LIMITS[words])
    if is_known:
        api.crawl(REPLY)

    run = api.crawl(reply, starts=["/api?a", "/api?b"])

    assert run.given == run.sent
    messages = [message for message in caplog.messages if "are not examined" in message]
    # Python's own parser gives up on two of them, and then the callback has nothing to teach.
    assert len(messages) == int(is_known or bool(run.items))
    assert all(words in message for message in messages)


@pytest.mark.parametrize("key", ["", "a.b", "$", "*", "x[]", 'q"|r', "\ud800", "é\n", "7"])
def test_odd_keys_are_watched_and_repaired(tmp_path, key):
    api = Api(tmp_path, SPIDER.replace('get("price")', f"get({key!a})"))
    api.crawl({"items": renamed(products(), price=key)})

    run = api.crawl({"items": renamed(products(), price=f"{key}|z")})

    assert (run.items, run.verdict) == (products(), "repaired")


@pytest.mark.parametrize("value", ["NaN", "-Infinity", "1e999", '"\\ud800"', '"\\u0000"', "[[]]"])
def test_odd_values_do_not_stop_a_repair(tmp_path, value):
    def reply(key):
        return json.dumps({"items": [r | {"odd": "?"} for r in renamed(products(), price=key)]})

    api = Api(tmp_path, SPIDER.replace('record["id"]', '[record["odd"], record["id"]][1]'))
    api.crawl(reply("price").replace('"?"', value))

    assert api.crawl(reply("cost").replace('"?"', value)).items == products()


@pytest.mark.parametrize("reply", ["[]", "{}", "null", "[[1], {}]", '{"items": [1, null, []]}'])
def test_a_reply_of_another_sort_is_left_alone(api, reply):
    run = api.crawl(reply)

    assert run.given == run.sent
    assert run.verdict == "broken"


def test_stored_replies_are_redacted_and_bounded(tmp_path):
    api = Api(tmp_path, SPIDER.replace('data["items"]', 'data["items"].values()'))
    records = {str(r["id"]): r for r in products(700)}
    secrets = {"accessToken": "s3cr3t-one", "self": "/api?api_key=s3cr3t-two"}

    api.crawl({"items": records, **secrets})

    _, state = api.start()
    (sample,) = state.samples.values()
    assert len(document_of(sample).value["items"]) == 500
    assert "s3cr3t" not in sample.page().html + repr(state.baseline)
