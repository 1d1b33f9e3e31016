import copy
import dataclasses
import datetime
import enum
import types
from decimal import Decimal

import attrs
import pydantic
import pytest
import scrapy
from hypothesis import given, settings
from hypothesis import strategies as st

from vidas.verify.items import (
    MAX_DEPTH,
    MAX_FIELDS,
    MAX_LENGTH,
    MAX_WIDTH,
    SizeLimit,
    TruncatedRecord,
    flatten,
)


class ScrapyItem(scrapy.Item):
    name = scrapy.Field()
    seller = scrapy.Field()


@dataclasses.dataclass(frozen=True, slots=True)
class DataclassItem:
    name: str
    seller: object


@attrs.frozen
class AttrsItem:
    name: str
    seller: object


class PydanticItem(pydantic.BaseModel):
    name: str
    seller: object


class Colour(enum.Enum):
    RED = 1


class Unprintable:
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize("kind", [dict, ScrapyItem, DataclassItem, AttrsItem, PydanticItem])
def test_every_type_of_item_is_read_at_the_top_and_nested(kind):
    item = kind(name="Lamp", seller=kind(name="Ada", seller=None))
    assert flatten(item) == {"name": ("Lamp",), "seller.name": ("Ada",), "seller.seller": ()}


@pytest.mark.parametrize("nothing", [None, "", " \n\xa0", b"", [], {}, [None, ""], [[]]])
def test_an_empty_value_keeps_its_key(nothing):
    assert flatten({"price": nothing}) == {"price": ()}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0, ("0",)),
        (False, ("False",)),
        (Decimal("9.50"), ("9.50",)),
        (datetime.date(2031, 2, 3), ("2031-02-03",)),
        ("Café".encode(), ("Café",)),
        (b"Caf\xe9", ("Caf\ufffd",)),
        (Colour.RED, ("RED",)),
        ("  two\n words ", ("two words",)),
        ("a\0b\ud800", ("a?b?",)),
        (["a", None, ["b", 3], "c"], ("a", "b", "3", "c")),
        ({"b", "c", "a"}, ("a", "b", "c")),
        (Unprintable(), ("Unprintable",)),
        (object(), ("object",)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_become_text(value, expected):
    assert flatten({"field": value}) == {"field": expected}


def test_a_list_of_dicts_gives_a_list_for_each_key():
    item = {"offers": [{"city": "Oslo", "price": 3}, {"city": "Lima"}]}
    assert flatten(item) == {"offers.city": ("Oslo", "Lima"), "offers.price": ("3",)}


def test_a_generator_is_not_consumed():
    numbers = (number for number in range(3))
    flatten({"numbers": numbers})
    assert list(numbers) == [0, 1, 2]


def test_cycles_end():
    item = {"name": "Lamp", "parts": ["shade"]}
    item["self"] = item
    item["parts"].append([item["parts"]] * 9)
    assert flatten(item) == {"name": ("Lamp",), "self": (), "parts": ("shade",)}


def test_what_is_no_item_has_no_fields():
    assert flatten(None) == flatten("text") == {}


def test_a_record_is_bounded_and_keeps_its_shallow_fields():
    deep = "bottom"
    for _ in range(2000):
        deep = {"in": deep}
    tables = {f"table{number}": dict.fromkeys(range(1000), "x") for number in range(20)}
    record = flatten({**tables, "text": "x" * 100_000, "list": list(range(1000))})
    assert len(record) == MAX_FIELDS
    assert record["text"] == ("x" * MAX_LENGTH,)
    assert len(record["list"]) == MAX_WIDTH
    assert list(flatten(deep)) == [".".join(["in"] * MAX_DEPTH)]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.dates(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=15,
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.dictionaries(st.text(), VALUES, max_size=5))
def test_the_item_is_unchanged_and_no_value_is_blank(item):
    before = copy.deepcopy(item)
    record = flatten(item)
    assert item == before
    assert all(value and value == value.strip() for values in record.values() for value in values)


@given(
    st.dictionaries(
        st.text(" a.\0", max_size=3),
        st.none() | st.text() | st.text(" a", min_size=490, max_size=510),
    )
)
def test_a_dict_of_texts_is_read_as_any_other_mapping_is(item):
    quick, general = flatten(item), flatten(types.MappingProxyType(item))
    assert (list(quick.items()), type(quick)) == (list(general.items()), type(general))


def nested(depth):
    return {"in": nested(depth - 1)} if depth else "bottom"


@pytest.mark.parametrize(
    ("cut", "item_of", "limit"),
    [
        (SizeLimit.FIELDS, lambda size: {str(key): "x" for key in range(size)}, MAX_FIELDS),
        (SizeLimit.KEYS, lambda size: {"table": dict.fromkeys(range(size), "x")}, MAX_WIDTH),
        (SizeLimit.VALUES, lambda size: {"list": ["x"] * size}, MAX_WIDTH),
        (SizeLimit.LENGTH, lambda size: {"text": "x" * size}, MAX_LENGTH),
        (SizeLimit.DEPTH, nested, MAX_DEPTH),
    ],
)
def test_a_record_says_which_limit_its_item_passed(cut, item_of, limit):
    assert not isinstance(flatten(item_of(limit)), TruncatedRecord)
    assert flatten(item_of(limit + 1)).cuts == {cut}
