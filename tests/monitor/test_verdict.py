"""From a run's summary to its alarms, their cause and the verdict."""

from dataclasses import replace

import pytest

from tests.monitor.summaries import (
    BADGE,
    BASELINE,
    NAME,
    PAGER,
    PAGES,
    PRICE,
    ROWS,
    SIZE,
    callback,
    css,
    ended,
    known,
    repair,
    site,
    use,
)
from vidas.monitor.repairs import Mode
from vidas.monitor.run import NO_PAGE, Run

EDITED = Run(code="edited")
SLIP = known(css("p.prize::text", ROWS), filled=0, hits=0)


def outcome(conclusion):
    """The verdict, and then each incident's cause with its alarms' symptoms."""
    causes = [
        f"{group.cause}: {' '.join(finding.symptom for finding in group.findings)}"
        for group in conclusion.groups
    ]
    return "; ".join([conclusion.verdict, *causes])


def table(**cases):
    return pytest.mark.parametrize(("conclude", "expected"), cases.values(), ids=cases)


def case(expected, summary, *arguments, **keywords):
    return (lambda: ended(summary, *arguments, **keywords)), expected


@table(
    usual=case("healthy", site()),
    first=case("learning", site(), baseline=None),
    interrupted=case("unfinished", site(items=10), "interrupted"),
    a_little_smaller=case("healthy", site(items=120)),
    much_smaller=case("broken; pagination: fewer", site(items=119)),
    limited=case("healthy", site(items=10), "limited"),
    counts_off=case("healthy", site(items=10), run=Run(check_counts=False)),
    from_no_page=case("healthy", site(items=10), run=Run().for_site(NO_PAGE)),
    new_arguments=case("healthy", site(items=1), run=Run(arguments="south")),
    new_arguments_and_nothing=case(
        "broken; pagination: fewer", site(items=0), run=Run(arguments="south")
    ),
    two_failures=case("healthy", site(requests=10, unreachable=2)),
    three_failures=case("broken; unreachable: unreachable", site(unreachable=3)),
    the_commoner_failure=case("broken; blocked: blocked", site(blocked=2, unreachable=1)),
    one_failure_ends_the_chain=case("broken; blocked: fewer blocked", site(items=20, blocked=1)),
    one_failure_stops_the_spider=case("broken; blocked: blocked", site(blocked=1), "stopped"),
    stopped_for_no_trouble=case("healthy", site(items=10), "stopped"),
    exceptions=case("broken; spider-error: raised", site(raised=3)),
    failures_as_usual=case(
        "healthy",
        site(unreachable=6),
        baseline=replace(BASELINE, counts={"": (replace(SIZE, failed=5),)}),
    ),
    first_with_some_failures=case("learning", site(unreachable=9), baseline=None),
    first_with_mostly_failures=case(
        "broken; unreachable: unreachable", site(unreachable=11), baseline=None
    ),
)
def test_size_and_failures(conclude, expected):
    assert outcome(conclude()) == expected


@table(
    empty=case("broken; field-gone: empty", site(alarms={"price": "empty"})),
    swapped=case("broken; field-swap: swapped", site(alarms={"price": "swapped"})),
    markup=case("broken; bad-values: markup", site(alarms={"price": "markup"})),
    repeated=case("broken; pagination: repeated", site(alarms={"": "repeated"})),
    damage_outranks_an_interruption=case(
        "broken; bad-values: markup", site(alarms={"price": "markup"}), "interrupted"
    ),
    a_block_explains_the_rest=case(
        "broken; blocked: blocked empty", site(alarms={"price": "empty"}, blocked=10)
    ),
    a_block_does_not_garble=case(
        "broken; blocked: blocked; bad-values: garbled",
        site(alarms={"name": "garbled"}, blocked=10),
    ),
)
def test_fields(conclude, expected):
    assert outcome(conclude()) == expected


@table(
    the_spider_has_a_fallback=case("healthy", site(callback({PRICE: PAGES}))),
    it_shows_in_the_items=case(
        "broken; field-gone: unmatched", site(callback({PRICE: PAGES}), alarms={"price": "empty"})
    ),
    on_few_pages=case("healthy", site(callback({ROWS: 5}), items=150)),
    too_few_items_to_show=case(
        "broken; field-gone: unmatched",
        site(callback({PRICE: PAGES}), items=3, unjudged=["price"]),
        "limited",
    ),
    a_rare_field=case("healthy", site(callback({BADGE: PAGES}))),
    rows=case("broken; redesign: unmatched", site(callback({ROWS: PAGES}), items=0), "limited"),
    a_pager=case(
        "broken; pagination: unmatched",
        site(callback({PAGER: PAGES}), items=10),
        run=Run(arguments="south"),
    ),
    ignored=case(
        "healthy",
        site(callback({PRICE: PAGES}), unjudged=["price"]),
        run=Run(ignored=("price",)),
    ),
)
def test_queries_that_find_nothing(conclude, expected):
    assert outcome(conclude()) == expected


def repaired(*repairs, missing=None, alarms=None, **how):
    return site(callback(missing, repairs=[use(each, **how) for each in repairs]), alarms=alarms)


@table(
    applied=case("repaired; redesign: moved", repaired(repair())),
    suggested=case("broken; redesign: moved", repaired(repair(), is_applied=False)),
    too_late_for_a_page=case("broken; redesign: moved", repaired(repair(), missing={PRICE: 1})),
    failed_its_trial=case("broken; redesign: moved", repaired(repair(), failure="it raised")),
    gave_stuck_values=case(
        "broken; redesign: moved", repaired(repair(), alarms={"price": "stuck"})
    ),
    gave_a_new_format=case(
        "broken; redesign: moved unlike", repaired(repair(), alarms={"price": "unlike"})
    ),
    emptied=case("broken; field-gone: misread", repaired(repair(PRICE, None, misread=True))),
    a_column_dropped=case(
        "repaired; field-swap: misread moved", repaired(repair(NAME, misread=True), repair(PRICE))
    ),
    a_pager=case("repaired; pagination: moved", repaired(repair(PAGER))),
    accepted=case(
        "healthy", repaired(repair(), id=1), repairs={repair(): 1}, accepted=frozenset([repair()])
    ),
)
def test_repaired_queries(conclude, expected):
    assert outcome(conclude()) == expected


@table(
    a_new_format=case("healthy", site(alarms={"price": "markup"}), run=EDITED),
    a_dropped_field=case("healthy", site(alarms={"price": "absent"}), run=EDITED),
    an_empty_field=case("broken; spider-error: empty", site(alarms={"price": "empty"}), run=EDITED),
    a_slip_in_a_loader=case(
        "broken; spider-error: absent",
        site(callback(added=[SLIP]), alarms={"price": "absent"}),
        run=EDITED,
    ),
    a_narrower_crawl=case("healthy", site(items=10), run=EDITED),
    a_slip_that_narrows_it=case(
        "broken; spider-error: fewer", site(callback(added=[SLIP]), items=10), run=EDITED
    ),
)
def test_edits_of_the_spider(conclude, expected):
    assert outcome(conclude()) == expected


@table(
    first=case("This first run is the baseline", site(), baseline=None),
    empty_first=case("No baseline yet", site(items=0), baseline=None),
    provisional=case(
        "The baseline comes from a single run",
        site(items=10),
        baseline=replace(BASELINE, provisional=True),
    ),
    relearned=case("learned anew: price.", site(alarms={"price": "markup"}), run=EDITED),
    narrowed=case("it gives 10 items, not 200", site(items=10), run=EDITED),
    unusual=case("css('li') in spider.py:1 found nothing on 25%", site(callback({ROWS: 5}))),
    short_of_proof=case(
        "css('.new::text') would fit, but the feed was left alone, as it is new",
        site(callback({PRICE: 2}, suggestions=[repair(doubt="it is new")])),
    ),
    held_back=case("waits for `vidas repairs accept ID`", repaired(repair(), is_applied=False)),
    scarce=case("Too few values to judge the shape of: badge.", site(unjudged=["badge"])),
    untraced=case("Repair is not available for maker", site(alarms={"maker": "empty"})),
)
def test_notes(conclude, expected):
    (note,) = conclude().notes

    assert expected in note


def test_with_repair_off_the_cause_is_named_and_no_repair_is_kept():
    conclusion = ended(repaired(repair(), is_applied=False), run=Run(mode=Mode.OFF))

    assert outcome(conclusion) == "broken; redesign: moved"
    assert ([finding.repair for finding in conclusion.findings], conclusion.states) == ([None], {})


@pytest.mark.parametrize(
    ("how", "state", "failure"),
    [
        ({}, "applied", None),
        ({"is_applied": False}, "suggested", None),
        ({"failure": "it raised"}, "suggested", "it raised"),
        ({"alarms": {"price": "stuck"}}, "suggested", "price is stuck"),
        ({"alarms": {"price": "unlike"}}, "applied", None),
    ],
)
def test_a_repair_is_withdrawn_only_for_its_own_mistakes(how, state, failure):
    conclusion = ended(repaired(repair(), **how))

    assert conclusion.states == {repair(): state}
    assert conclusion.assessment.withdrawn.get(repair()) == failure
