"""Which open incident a run continues or ends, and which stored repairs it retires."""

from dataclasses import replace

import pytest

from tests.monitor.summaries import (
    BASELINE,
    NAME,
    PAGES,
    PRICE,
    SIZE,
    callback,
    ended,
    repair,
    site,
    use,
)
from vidas.monitor.incidents import Cause, OpenIncident
from vidas.monitor.run import Run

INCIDENTS = {
    "price": OpenIncident(
        1, Cause.BAD_VALUES, frozenset({"field item: price"}), frozenset({"price"})
    ),
    "size": OpenIncident(1, Cause.PAGINATION, frozenset({"count "})),
    "block": OpenIncident(1, Cause.BLOCKED, frozenset({"blocked", "count "}), frozenset({"price"})),
}
SOUTH = {"run": Run(arguments="south")}


@pytest.mark.parametrize(
    ("name", "summary", "facts", "expected"),
    [
        ("price", site(), {}, "recovered"),
        ("price", site(alarms={"price": "empty"}), {}, "continued"),
        ("price", site(callback({PRICE: PAGES}), alarms={"price": "empty"}), {}, "continued"),
        ("price", site(alarms={"price": "markup"}, items=10), {}, "continued"),
        ("price", site(alarms={"price": "markup"}), {"run": Run(code="edited")}, "continued"),
        ("price", site(alarms={"name": "markup"}), {}, "recovered, new"),
        ("price", site(unjudged=["price"]), {}, ""),
        ("price", site(), {"ending": "interrupted"}, ""),
        ("price", site(items=10), {}, "new"),
        ("price", site(blocked=10), {}, "new"),
        ("price", site(items=0, requests=0), {"ending": "limited"}, ""),
        ("size", site(), {}, "recovered"),
        ("size", site(items=10), {"run": Run(code="edited")}, "continued"),
        ("size", site(), SOUTH, ""),
        ("size", site(), {"ending": "limited"}, ""),
        ("block", site(), SOUTH, "recovered"),
        ("block", site(unreachable=10), {}, "continued"),
        ("block", site(alarms={"price": "empty"}), {}, "recovered, new"),
    ],
)
def test_what_a_run_does_to_an_open_incident(name, summary, facts, expected):
    conclusion = ended(summary, incidents=[INCIDENTS[name]], **facts)

    events = ["recovered" for _ in conclusion.recovered]
    events += ["continued" if group.continues else "new" for group in conclusion.groups]
    assert ", ".join(events) == expected


OFTEN = {"baseline": replace(BASELINE, counts={"": (SIZE, SIZE)})}
NEVER_FINISHED = {"baseline": replace(BASELINE, counts={})}


@pytest.mark.parametrize(
    ("summary", "facts", "is_over"),
    [
        (site(), {}, True),
        (site(callback(repairs=[use(repair(), id=7)])), {}, False),
        (site(callback(unused=[PRICE])), SOUTH | OFTEN, True),
        (site(), {"ending": "interrupted"}, False),
        (site(raised=5), {}, False),
        # Other arguments or a limit may miss the changed pages, unless all runs are like that.
        (site(), SOUTH | OFTEN, False),
        (site(), SOUTH, True),
        (site(), {"ending": "limited"}, False),
        (site(), {"ending": "limited"} | NEVER_FINISHED, True),
    ],
)
def test_a_repair_and_its_incident_end_when_the_query_needs_none(summary, facts, is_over):
    incident = OpenIncident(1, Cause.REDESIGN, frozenset({repair().subject}))

    conclusion = ended(summary, incidents=[incident], repairs={repair(): 7}, **facts)

    expected = ({7}, (incident,)) if is_over else (set(), ())
    assert (conclusion.retired, conclusion.recovered) == expected


def test_whatever_is_new_in_one_run_is_one_incident():
    parse = callback({NAME: PAGES}, repairs=[use(repair())])

    (group,) = ended(site(parse, items=10, alarms={"name": "empty", "maker": "markup"})).groups

    assert (group.cause, group.fields) == ("redesign", {"maker", "name", "price"})
