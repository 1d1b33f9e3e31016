import json

import pytest

from vidas.documents.page import Page
from vidas.documents.structured_data import Property, read_structured_data
from vidas.documents.tokens import TokenSet


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize(
    "html",
    [
        script(json.dumps({"@type": "Product", "brand": "Leaf &amp; Co"})),
        script(
            json.dumps(
                {
                    "@graph": [
                        {"@type": ["Product"], "brand": {"@type": "Brand", "name": "Leaf & Co"}}
                    ]
                }
            )
        ),
        '<div itemscope itemtype="https://schema.org/Product">'
        '<b itemprop="brand">Leaf & Co</b></div>',
        '<div itemscope itemtype="https://schema.org/Product/"><p itemprop="brand" itemscope '
        'itemtype="https://schema.org/Brand"><meta itemprop="name" content="Leaf & Co"></p></div>',
    ],
)
def test_a_property_has_one_name_in_every_syntax(html):
    assert "Leaf & Co" in read_structured_data(Page(html))[Property("Product", "brand")]


@pytest.mark.parametrize(
    "html", [script("{broken"), script("[" * 5000), script("7"), '<b itemprop="name">Of what?</b>']
)
def test_data_that_says_nothing(html):
    assert read_structured_data(Page(html)) == {}


def test_likeness_forgives_case_and_punctuation_but_not_other_numbers():
    assert TokenSet(["Amber Oolong!"]).likeness(TokenSet(["amber oolong"])) == pytest.approx(1)
    assert TokenSet(["$4.50"]).likeness(TokenSet(["$4.99"])) == 0


def test_a_whole_list_is_more_alike_than_a_part_or_a_double():
    items = ["warm the pot", "add two spoons", "wait three minutes"]
    whole, *others = (
        TokenSet(items).likeness(TokenSet(other))
        for other in (items, items[:2], items * 2, [" ".join(items)])
    )

    assert 0 < min(others) <= max(others) < whole
