import doctest

import pytest

from tests.repair.pages import framed, repaired, teas
from vidas import repair_selector
from vidas.errors import VidasError
from vidas.repair import api, engine

PAGE = framed('<h1>Tea</h1><b class="price">$4.50</b>')


def test_the_example_in_the_docstring():
    assert doctest.testmod(api) == (0, 2)


def test_a_selector_that_still_works_is_kept_without_a_search(monkeypatch):
    monkeypatch.delattr(engine, "find_candidates")
    old, new = teas('<h1>{name}</h1><b class="price">{price}</b>', [0, 1])

    assert (
        repair_selector(xpath="//b[@class='price']/text()", old=[old], new=[new])
        == "//b[@class='price']/text()"
    )


def test_a_function_around_the_path_is_kept():
    new = framed('<h1>Jam</h1><i class="price"> $6.20 </i>')

    assert repair_selector(xpath="normalize-space(//b)", old=[PAGE], new=[new]).startswith(
        "normalize-space("
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either css= or xpath="),
        ({"css": "b", "xpath": "//b"}, "either css= or xpath="),
        ({"css": "b["}, "not a valid selector"),
        ({"css": "b::colour"}, "not a valid selector"),
        ({"xpath": "//b["}, "not a valid selector"),
        ({"xpath": "//b[@class=$name]"}, "not a valid selector"),
        ({"xpath": "//b[.='\0']"}, "not a valid selector"),
        ({"css": "table"}, "finds nothing on the old pages"),
        ({"css": "b", "old": PAGE}, "old= takes a list"),
        ({"css": "b", "new": []}, "new= takes a list"),
        ({"css": "b", "new": [PAGE.encode()]}, "new= takes a list"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(VidasError, match=message):
        repair_selector(**{"old": [PAGE], "new": [PAGE]} | arguments)


@pytest.mark.parametrize("new", ["", "Not found", "<!-- -->", '{"price": "$4.50"}'])
def test_a_page_with_nothing_on_it(new):
    assert repaired("b.price::text", PAGE, new) is None


def test_nearly_a_thousand_levels():
    old, new = (
        framed("<div>more " * 990 + inner)
        for inner in ('<b class="price">$4.50</b>', '<i id="price">$6.20</i>')
    )

    assert repaired("b.price", old, new) == ["$6.20"]


def test_a_value_after_very_many_elements():
    lines = "".join(f"<p>Line {number}</p>" for number in range(12_000))

    assert repaired(
        "b.price::text",
        PAGE.replace("</h1>", f"</h1>{lines}"),
        framed(f'<h1>Jam</h1>{lines}<i id="price">$6.20</i>'),
    ) == ["$6.20"]
