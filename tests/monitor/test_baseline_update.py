"""What the baseline learns from a run."""

from dataclasses import replace

import pytest

from tests.monitor.summaries import (
    BASELINE,
    KNOWN,
    NAME,
    PAGER,
    PRICE,
    ROWS,
    SIZE,
    callback,
    ended,
    repair,
    site,
    use,
)
from vidas.monitor.run import Run

EDITED = Run(code="edited")


@pytest.mark.parametrize(
    ("summary", "facts"),
    [
        (site(), {"ending": "interrupted"}),
        (site(blocked=10), {}),
        (site(raised=10), {}),
        (site(items=10), {}),
        (site(alarms={"": "repeated"}), {}),
        (site(alarms={"name": "garbled"}), {}),
        (site(items=0), {"baseline": None}),
    ],
)
def test_nothing_is_learned_from_a_run_that_saw_too_little_or_saw_it_wrong(summary, facts):
    assert ended(summary, **facts).baseline is None


@pytest.mark.parametrize(
    ("summary", "facts", "sizes", "code"),
    [
        (site(items=190), {}, [200, 190], ""),
        (site(items=190), {"ending": "limited"}, [200], ""),
        (site(items=190, alarms={"price": "markup"}), {}, [200], ""),
        (site(callback(repairs=[use(repair())]), items=190), {}, [200, 190], ""),
        (site(items=10), {"run": EDITED}, [10], "edited"),
        (site(items=30), {"run": EDITED, "ending": "limited"}, [], "edited"),
        (site(items=29), {"run": EDITED, "ending": "limited"}, [200], ""),
    ],
)
def test_sizes_and_edits(summary, facts, sizes, code):
    baseline = ended(summary, **facts).baseline

    assert [size.items["item"] for size in baseline.counts.get("", ())] == sizes
    assert baseline.code == code


def test_the_first_sizes_and_the_latest_are_kept():
    baseline = None
    for items in range(200, 225):
        baseline = ended(site(items=items), baseline=baseline).baseline

    assert [size.items["item"] for size in baseline.counts[""]] == [200, 201, 202, *range(208, 225)]


def test_the_sizes_under_the_longest_unused_arguments_are_forgotten():
    crowded = replace(BASELINE, counts={str(number): (SIZE,) for number in range(100)})

    baseline = ended(site(), run=Run(arguments="100"), baseline=crowded).baseline

    assert list(baseline.counts) == [str(number) for number in range(1, 101)]


@pytest.mark.parametrize(
    ("summary", "unchanged", "dropped"),
    [
        (site(), 0, 0),
        (site(alarms={"price": "markup"}), 1, 0),
        (site(callback(repairs=[use(repair(NAME))])), 1, 0),
        (site(callback(repairs=[use(repair(ROWS))])), 4, 0),
        (site(callback(unused=[PAGER])), 0, 1),
        (site(callback(unused=[ROWS])), 0, 4),
        # The pager may have gone unused because another query broke.
        (site(callback({PRICE: 20}, unused=[PAGER]), alarms={"price": "empty"}), 1, 0),
    ],
)
def test_damaged_queries_stay_as_they_were_and_unused_ones_go(summary, unchanged, dropped):
    queries = ended(summary).baseline.queries["parse"]

    assert (sum(known in KNOWN for known in queries), len(KNOWN) - len(queries)) == (
        unchanged,
        dropped,
    )


def test_a_baseline_is_provisional_until_a_second_run_agrees():
    first = ended(site(), baseline=None).baseline
    damaged = ended(site(alarms={"price": "markup"}), baseline=first).baseline
    sound = ended(site(), baseline=damaged).baseline

    assert [each.provisional for each in (first, damaged, sound)] == [True, True, False]
