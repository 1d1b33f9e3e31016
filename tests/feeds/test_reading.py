"""Sound feeds, however they were written or saved, give the same records."""

import bz2
import datetime
import gzip
import json
import lzma
import tracemalloc
from decimal import Decimal

import pytest
import scrapy
from hypothesis import given
from hypothesis import strategies as st

from tests.feeds.exports import EXPORTERS, export, read
from tests.verify.goods import goods
from vidas.feeds.reading import FeedReader
from vidas.verify.items import flatten

GOODS = goods(30)
RECORDS = [flatten(item) for item in GOODS]
every_format = pytest.mark.parametrize("format", EXPORTERS)

SAVINGS = {
    "as written": str.encode,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\r\n", "\n").replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n \n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


@every_format
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_feed_is_read_by_its_content_however_it_was_saved(tmp_path, format, saving):
    reading = read(tmp_path, SAVINGS[saving](export(GOODS, format).decode()))
    assert (reading.records, reading.bad) == (RECORDS, [])
    assert any("cp1252" in note for note in reading.notes) == (saving == "Windows-1252")


@every_format
@pytest.mark.parametrize("indent", [None, 0, 4])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_feed_that_was_appended_to_is_one_run(tmp_path, format, indent, pack):
    parts = [pack(export(part, format, indent=indent)) for part in (GOODS[:10], [], GOODS[10:])]
    reading = read(tmp_path, b"".join(parts))
    assert (reading.records, reading.bad) == (RECORDS, [])


@every_format
def test_a_wrong_suffix_does_not_mislead(tmp_path, format):
    for suffix in EXPORTERS:
        assert read(tmp_path, export(GOODS, format), f"feed.{suffix}").records == RECORDS


@pytest.mark.parametrize(("format", "first"), [("jsonl", 1), ("json", 2), ("csv", 2), ("xml", 3)])
def test_a_long_feed_keeps_its_items_and_their_lines(tmp_path, format, first):
    items = goods(1500)
    reading = read(tmp_path, export(items, format))
    assert reading.records == [flatten(item) for item in items]
    assert reading.lines == list(range(first, first + 1500))


@every_format
def test_memory_does_not_grow_with_the_feed(tmp_path, format):
    path = tmp_path / "feed"
    path.write_bytes(export([{"id": "a", "text": "word" * 5000}] * 3000, format, indent=None))
    tracemalloc.start()
    try:
        assert sum(1 for _ in FeedReader([path])) == 3000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 3
    finally:
        tracemalloc.stop()


class Seller(scrapy.Item):
    name = scrapy.Field()
    about = scrapy.Field()


@every_format
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, {"x": ()}),
        ([], {"x": ()}),
        (False, {"x": ("False",)}),
        (Decimal("1.50"), {"x": ("1.50",)}),
        (datetime.datetime(2024, 3, 1, 10, 30), {"x": ("2024-03-01 10:30:00",)}),
        ("Quill, Ada paid $1,299", {"x": ("Quill, Ada paid $1,299",)}),
        ("(1,234)", {"x": ("(1,234)",)}),
        ('a "b"\n<c> & d\x0b', {"x": ('a "b" <c> & d',)}),
        (["home", " gift ", "\n  sale"], {"x": ("home, gift", "sale")}),
        (
            ["http://a.example/w_2,h_3", "http://b.example"],
            {"x": ("http://a.example/w_2,h_3", "http://b.example")},
        ),
        ([{"city": "Oslo"}, {"city": "Lima"}], {"x.city": ("Oslo", "Lima")}),
        ({"item": {"og:title": "Lamp"}}, {"x.item.og:title": ("Lamp",)}),
        (
            Seller(name="Bo", about="ab " * 40),
            {"x.name": ("Bo",), "x.about": (("ab " * 40).strip(),)},
        ),
    ],
)
def test_a_value_is_the_same_through_every_format(tmp_path, format, value, expected):
    assert read(tmp_path, export([{"id": 1, "x": value}], format)).records == [
        {"id": ("1",), **expected}
    ]


texts = st.text("ab1é語 ,;|\t\n\"'<&", max_size=8)
keys = st.sampled_from(["a", "b", "item", "items", "value"])
values = st.recursive(
    texts | st.none() | st.booleans() | st.integers() | st.floats(-1e20, 1e20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.lists(
        st.fixed_dictionaries({"id": st.integers(), "one": values, "two": values}),
        min_size=1,
        max_size=4,
    )
)
def test_any_items_are_the_same_through_every_format(tmp_path_factory, items):
    folder = tmp_path_factory.mktemp("feeds")
    readings = [read(folder, export(items, format)) for format in EXPORTERS]
    filled = [
        [{path: own for path, own in record.items() if own} for record in r.records]
        for r in readings
    ]
    assert len(filled[0]) == len(items)
    assert filled == [filled[0]] * 4


@pytest.mark.parametrize(
    "table",
    [
        "name;price\nLamp;1,50\nStool;2,00\n",
        "name\tprice\nLamp\t1,50\nStool\t2,00\n",
        "name|price\nLamp|1,50\nStool|2,00\n",
        "sep=;\nname;price\nLamp;1,50\nStool;2,00\n",
        'name, price\nLamp, "1,50"\nStool, "2,00"\n',
        "name;price;;\nLamp;1,50;;\n;;;\nStool;2,00;;\n",
        "Our goods, by price\n\nname;price\nLamp;1,50\nStool;2,00\n",
        "Our goods;\n;\nname;price\nLamp;1,50\nStool;2,00\n",
        "name;price\nLamp;1,50\nprice;name\n2,00;Stool\n",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, table):
    reading = read(tmp_path, table)
    assert reading.records == [
        {"name": ("Lamp",), "price": ("1,50",)},
        {"name": ("Stool",), "price": ("2,00",)},
    ]
    assert not reading.bad
    assert any("title" in note for note in reading.notes) == table.startswith("Our")


def test_punctuation_in_every_row_is_not_taken_for_the_delimiter(tmp_path):
    reading = read(tmp_path, "Goods\n\nname;sizes\n" + "Lamp;S|M|L|XL\n;\n" * 30)
    assert (reading.column("sizes"), reading.bad) == (["S|M|L|XL"] * 30, [])


def test_a_lone_column_is_not_split(tmp_path):
    titles = ["Lamp | Shop", "Stool | Shop", "Clock | Shop"]
    assert (
        read(tmp_path, export([{"title": title} for title in titles], "csv")).column("title")
        == titles
    )


def test_a_stray_semicolon_does_not_split_a_lone_column(tmp_path):
    titles = ["Lamp", "Stool; oak", "Clock"]
    assert read(tmp_path, "\n".join(["TITLE", *titles])).column("TITLE") == titles


def test_a_column_without_a_name_is_kept(tmp_path):
    assert read(tmp_path, ",name,price\n0,Lamp,3\n1,Stool,4\n").column("column 1") == ["0", "1"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Crème brûlée – 5 €"),
        ("cp932", "読書のための緑色の電気スタンドです"),
    ],
)
def test_a_code_page_is_told_even_if_it_shows_late(tmp_path, encoding, text):
    lines = [
        json.dumps({"a": value}, ensure_ascii=False) for value in ["plain" * 100] * 200 + [text] * 5
    ]
    assert read(tmp_path, "\n".join(lines).encode(encoding)).column("a")[-1] == text


@pytest.mark.parametrize(
    "content",
    ["name\nНастольная лампа\n".encode("cp1251"), "name\nVäxjö\n".encode() + b"thr\xe9e\n"],
)
def test_an_encoding_that_may_be_wrong_is_named_with_the_remedy(tmp_path, content):
    (note,) = read(tmp_path, content).notes
    assert "read as cp1252" in note
    assert "--encoding" in note


def test_a_stated_encoding_is_obeyed(tmp_path):
    items = [{"town": "Łódź"}]
    assert read(tmp_path, export(items, "xml", encoding="iso-8859-2")).column("town") == ["Łódź"]
    assert read(tmp_path, export(items, "csv", encoding="cp1250"), encoding="cp1250").column(
        "town"
    ) == ["Łódź"]


def test_a_stated_format_is_obeyed(tmp_path):
    assert read(tmp_path, "{}\nLamp\n", format="csv").records == [{"{}": ("Lamp",)}]
