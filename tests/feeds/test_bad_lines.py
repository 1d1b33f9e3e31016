"""A bad line is named, with its cause, and costs no good ones."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.feeds.exports import EXPORTERS, export, read
from vidas.feeds.feed_text import MAX_ITEM

ITEMS = [{"name": name, "town": "Växjö"} for name in ("one", "two", "three", "four", "five")]
OTHERS = ["one", "two", "four", "five"]
THIRD_LINE = {"jsonl": 3, "json": 4, "csv": 4, "xml": 5}
every_format = pytest.mark.parametrize("format", EXPORTERS)


@pytest.mark.parametrize(
    ("format", "line", "cause"),
    [
        ("jsonl", '{"name": "thr', "breaks off"),
        ("jsonl", '{"name":', "breaks off"),
        ("jsonl", '{"name": "three",}', "not valid JSON"),
        ("jsonl", "[scrapy.core] INFO: Closing", "not a JSON object"),
        ("jsonl", "[1, 2]", "not a JSON object"),
        pytest.param("jsonl", '{"a":' * 150_000, "nested too deeply", id="deep-json"),
        ("json", '{"name": three},', "not valid JSON"),
        ("json", "null,", "not a JSON object"),
        ("csv", "three", "this row has 1"),
        ("csv", "three,Lund,Sweden", "this row has 3"),
        ("csv", '"three,Lund', "quoted cell"),
        ("xml", "<item><name>a & b</name></item>", "not valid XML"),
        ("xml", "<item><full name>three</full name></item>", "not valid XML"),
        ("xml", "<item><name>three</name>", "breaks off"),
        ("xml", "<item>three</item>", "holds text"),
        ("xml", "three", "outside any item"),
        pytest.param("xml", "<item>" + "<a>" * 50_000, "nested", id="deep-xml"),
    ],
)
def test_a_bad_line_among_good_ones(tmp_path, format, line, cause):
    lines = export(ITEMS, format).decode().splitlines()
    lines[THIRD_LINE[format] - 1] = line
    reading = read(tmp_path, "\n".join(lines))
    assert (reading.column("name"), reading.bad_lines) == (OTHERS, [THIRD_LINE[format]])
    assert cause in reading.bad[0].cause


@pytest.mark.parametrize(("indent", "line"), [(None, 1), (4, 11)])
def test_a_bad_item_in_json_that_is_not_one_to_a_line(tmp_path, indent, line):
    reading = read(tmp_path, export(ITEMS, "json", indent=indent).replace(b'"three"', b"three"))
    assert (reading.column("name"), reading.bad_lines) == (OTHERS, [line])


def test_bad_first_lines_are_each_named(tmp_path):
    reading = read(tmp_path, b"# exported\n# by hand\n" + export(ITEMS, "jsonl"))
    assert (len(reading.records), reading.bad_lines) == (5, [1, 2])


@every_format
def test_a_stray_byte_in_a_stated_encoding_costs_one_item(tmp_path, format):
    reading = read(tmp_path, export(ITEMS, format).replace(b"three", b"thr\xe9e"), encoding="utf-8")
    assert (reading.column("name"), reading.bad_lines) == (OTHERS, [THIRD_LINE[format]])
    assert set(reading.column("town")) == {"Växjö"}
    assert "--encoding" in reading.bad[0].fix


@pytest.mark.parametrize("format", ["json", "xml"])
def test_a_feed_cut_anywhere_is_never_taken_for_whole(tmp_path, format):
    content = export(ITEMS, format)
    for end in range(content.index(b"two"), len(content)):
        reading = read(tmp_path, content[:end])
        assert len(reading.bad) == 1
        assert len(reading.records) == content[:end].count(b"}" if format == "json" else b"</item>")


@every_format
def test_a_killed_crawl_that_was_appended_to(tmp_path, format):
    content = export(ITEMS, format)
    reading = read(tmp_path, content[: content.index(b"ree")] + content)
    assert reading.bad_lines[0] == THIRD_LINE[format]
    assert reading.column("name")[:2] + reading.column("name")[-2:] == OTHERS


@every_format
def test_a_cut_archive_gives_what_it_holds(tmp_path, format):
    reading = read(tmp_path, gzip.compress(export(ITEMS, format))[:-4])
    assert len(reading.records) == 5
    assert ["damaged" in bad.cause for bad in reading.bad] == [True]


@every_format
def test_an_item_past_the_limit_is_skipped(tmp_path, format):
    items = [*ITEMS[:2], {"name": "x" * MAX_ITEM * 2, "town": "Lund"}, *ITEMS[3:]]
    reading = read(tmp_path, export(items, format))
    assert (reading.column("name"), reading.bad_lines) == (OTHERS, [THIRD_LINE[format]])
    assert "longer than 5,000,000" in reading.bad[0].cause


@every_format
def test_a_large_item_within_the_limit_is_read(tmp_path, format):
    reading = read(
        tmp_path, export([{"name": "x" * (MAX_ITEM - 100), "town": "Lund"}, *ITEMS], format)
    )
    assert (len(reading.records), reading.bad) == (6, [])


def test_an_endless_line_is_given_up(tmp_path):
    block = gzip.compress(b"x" * MAX_ITEM)
    reading = read(
        tmp_path, gzip.compress(b'{"a": "') + block * 25 + gzip.compress(b'"}\n{"a": "b"}\n')
    )
    assert not reading.records
    assert "the rest was not read" in reading.bad[-1].cause


def test_entities_are_neither_expanded_nor_fetched(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("secret")
    entities = f'<!DOCTYPE items [<!ENTITY a "long"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    items = "".join(f"\n<item><name>{name}</name></item>" for name in ("&a;", "&b;", "&amp;&#233;"))
    reading = read(tmp_path, f"{entities}<items>{items}</items>")
    assert (reading.column("name"), reading.bad_lines) == (["&é"], [2, 3])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<!DOCTYPE html>\n<html><body><p>Not found</p></body></html>", "web page"),
        (b"PK\x03\x04\x14\0\0\0", "binary"),
        ("Lamp,$3.50\nStool,$4.00\n", "no header"),
        ("name,name\nLamp,Stool\n", "more than once"),
    ],
)
def test_what_is_no_feed_is_refused_once(tmp_path, content, cause):
    reading = read(tmp_path, content)
    assert not reading.records
    assert [cause in bad.cause for bad in reading.bad] == [True]


@every_format
@given(
    st.integers(0, 200),
    st.integers(0, 9),
    st.binary(max_size=3) | st.text('{}[]<>/"\n,&!?', max_size=4).map(str.encode),
)
def test_damage_in_one_place_costs_few_items_and_never_silently(
    tmp_path_factory, format, start, length, junk
):
    content = export(ITEMS * 5, format)
    start += content.index(b"two")
    reading = read(
        tmp_path_factory.mktemp("feeds"), content[:start] + junk + content[start + length :]
    )
    assert len(reading.records) >= (22 if reading.bad else 24)
