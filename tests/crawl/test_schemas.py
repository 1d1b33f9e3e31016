"""Reading VIDAS_SCHEMA, and the rules that items break."""

import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pytest

from vidas.crawl.schemas import Schemas
from vidas.errors import VidasError

PRICED = {"required": ["price"], "properties": {"price": {"type": "number", "minimum": 0}}}


@dataclass
class Book:
    price: object


def broken(setting, item):
    return [(one.field, one.rule) for one in Schemas(setting).violations(item, type(item))]


@pytest.mark.parametrize(
    ("schema", "item", "expected"),
    [
        (PRICED, Book(Decimal("1.50")), []),
        (PRICED, Book(-1), [("price", "minimum: 0")]),
        (PRICED, {}, [("price", "required")]),
        (
            {"properties": {"offers": {"items": PRICED}}},
            {"offers": [Book(1), {}, {}]},
            [("offers.price", "required")],
        ),
        ({"additionalProperties": False}, {"a": 1}, [("a", "additionalProperties: false")]),
        ({"properties": {"day": {"type": "string", "format": "date"}}}, {"day": date.min}, []),
        ({"properties": {"to": {"format": "url"}}}, {"to": "/p/1"}, [("to", 'format: "url"')]),
        ({"minProperties": 1}, {}, [("", "minProperties: 1")]),
        (
            {
                "$schema": "http://json-schema.org/draft-04/schema#",
                "definitions": {"positive": {"minimum": 0, "exclusiveMinimum": True}},
                "properties": {"price": {"$ref": "#/definitions/positive"}},
            },
            Book(0),
            [("price", "minimum: 0")],
        ),
    ],
)
def test_rules(schema, item, expected):
    assert broken(schema, item) == expected


@pytest.mark.parametrize("key", [Book, "Book", "shop.items.Book"])
def test_a_mapping_gives_each_class_its_own_schemas(key):
    assert (broken({key: [PRICED]}, Book(-1)), broken({key: PRICED}, {})) == (
        [("price", "minimum: 0")],
        [],
    )


def test_a_schema_may_be_a_file_text_or_an_import_path(tmp_path):
    file = tmp_path / "schema.json"
    file.write_text(json.dumps(PRICED))

    for setting in (file, [str(file)], file.read_text(), "tests.crawl.test_schemas.PRICED"):
        assert broken(setting, {}) == [("price", "required")]


def test_a_violation_holds_no_credentials():
    schemas = Schemas({"properties": {"to": {"maxLength": 3}}})

    (violation,) = schemas.violations({"to": "http://ann:hunter2@shop.example/"}, dict)

    assert violation.value == "http://shop.example/"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"properties": {"price": {"type": "numbr"}}}, "wrong at #/properties/price/type"),
        ({"properties": {"a": {"pattern": "("}}}, "wrong at #/properties/a/pattern"),
        ({"Book": {"required": "price"}}, "for Book is wrong at #/required"),
        ({"items": {"$ref": "other.json"}}, "wrong at #/items/$ref"),
        ('{"type": }', "not valid JSON at line 1, column 10"),
        ("no/such.json", "no/such.json"),
        ("http://127.0.0.1/schema.json", "does not fetch"),
        (7, "use a JSON Schema"),
    ],
)
def test_a_wrong_schema_gets_a_message_with_the_place(setting, message):
    with pytest.raises(VidasError) as raised:
        Schemas(setting)

    assert message in str(raised.value)
