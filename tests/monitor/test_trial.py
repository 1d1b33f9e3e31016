"""When a repair passes its trial, and when it is withdrawn."""

import pytest

from vidas.documents.query import Expression, Query
from vidas.documents.query_profile import QueryProfile
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.page import CheckedItem
from vidas.monitor.trial import Trial


def known(css, *fields, parent=None, filled=20, idle_share=0.02):
    usual = QueryProfile(scopes=20, filled=filled, hits=filled, most_hits=1)
    query = Query(Expression("css", css), parent and parent.query)
    return KnownQuery(query=query, usual=usual, source="", fields=fields, idle_share=idle_share)


def page(*suspects, items=1):
    record = {"name": ("Lamp",), "price": ("<b>4</b>",)}
    item = CheckedItem(record, dict.fromkeys(suspects, "holds markup"))
    return {"items": [item] * items, "values": {"4"}, "has_output": True, "error": ""}


GOOD, BAD, OTHER_FIELD = page(), page("price"), page("name")
NOTHING = {"items": [], "values": {"4"}, "has_output": False, "error": ""}
RAISES = NOTHING | {"error": "KeyError"}
PRICE, NAME = known(".price", "price"), known("h1", "name")


def failures(query, pages, others=(PRICE, NAME)):
    """Return why the repair is withdrawn after these pages, and at the end of the run."""
    trial = Trial(query, others)
    for result in pages:
        trial.judge(**result)
    during = trial.failure
    trial.close()
    return during, trial.failure


@pytest.mark.parametrize(
    ("pages", "during", "at_the_end"),
    [
        ([GOOD, GOOD], "", ""),
        ([BAD], "", "price holds markup"),
        ([BAD, BAD], "price holds markup", "price holds markup"),
        ([page("price", items=5)], "price holds markup", "price holds markup"),
        ([BAD, GOOD, GOOD, BAD], "", ""),
        ([GOOD, GOOD, BAD, BAD, BAD], "price holds markup", "price holds markup"),
        ([OTHER_FIELD] * 4, "", ""),
        ([RAISES, RAISES], "the callback raised KeyError", "the callback raised KeyError"),
        ([NOTHING, NOTHING], "the callback yielded nothing", "the callback yielded nothing"),
        ([GOOD, NOTHING, NOTHING], "", ""),
    ],
)
def test_most_pages_decide(pages, during, at_the_end):
    assert failures(PRICE, pages) == (during, at_the_end)


def test_a_callback_that_often_yields_nothing_is_given_longer():
    choosy = known(".price", "price", idle_share=0.5)

    assert failures(choosy, [NOTHING] * 6 + [GOOD]) == ("", "")
    assert failures(choosy, [RAISES] * 2 + [GOOD]) == ("", "")
    assert failures(choosy, [NOTHING] * 7)[0] == "the callback yielded nothing"


def test_a_new_form_is_a_fault_only_if_the_callback_made_it():
    item = CheckedItem({"price": ("$4,",)}, {}, frozenset({"price"}))
    mangled, as_shown = (GOOD | {"items": [item], "values": {shown}} for shown in ("$4,50", "$4,"))

    assert failures(PRICE, [mangled] * 2)[0] == "price has a form that it never had: '$4,'"
    assert failures(PRICE, [as_shown] * 2) == ("", "")


def test_rows_answer_for_most_of_their_fields_and_not_for_one():
    rows = known("li")
    queries = [rows, *(known(f".{name}", name, parent=rows) for name in ("name", "price", "size"))]

    assert failures(rows, [page("price")] * 2, queries) == ("", "")
    assert failures(rows, [page("price", "name")] * 2, queries)[0] == "name holds markup"


def test_two_pages_try_a_repair_before_the_rest_follow():
    trial = Trial(PRICE, [PRICE])
    trial.running = 2
    waits = [trial.is_full]
    for _ in range(2):
        trial.judge(**GOOD)
        waits.append(trial.is_full)

    assert waits == [True, True, False]
