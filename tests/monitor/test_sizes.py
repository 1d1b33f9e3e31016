"""Which sizes are normal, given a spider's earlier runs."""

import random

import pytest

from vidas.monitor.baseline import RunSize
from vidas.monitor.sizes import empty_search, too_few, with_run


def size(items, *, is_doubted=False):
    kinds = {"item": items} if items else {}
    return RunSize(items=kinds, requests=1, failed=0, raised=0, is_doubted=is_doubted)


def alarms(counts, *, is_feed):
    """A mark for each run: a dot if it is quiet. Sizes are learned as the baseline learns them."""
    runs, marks = (), ""
    for items in counts:
        alarm = too_few(size(items).items, runs, is_feed=is_feed)
        if not alarm or is_feed or not items:
            runs = with_run(runs, size(items, is_doubted=bool(alarm)), is_feed=is_feed)
        marks += "x" if alarm else "."
    return marks


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([200, 130], ".."),
        ([200, 200, 200, 170], "...."),
        ([200, 200, 200, 150, 150, 150, 150, 200], "...xxxx."),
        ([100, 100, 100, 90, 81, 73, 65, 58], "......xx"),
        ([100, 88, 77, 68, 60], "....x"),
        ([5, 0], ".x"),
        ([1, 0, 1, 0], ".x.x"),
        ([5, 5, 5, 3, 1], "....."),
        ([5, 5, 5, 2], "...x"),
    ],
)
def test_a_catalogue_is_judged_strictly(counts, expected):
    assert alarms(counts, is_feed=False) == expected


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([80, 30, 300, 14, 7, 120, 3], "......."),
        ([22, 17, 30, 0, 0, 0, 25, 0], "...xxx.x"),
        # A lost pager gives one size again and again. A feed that has calmed down does not.
        ([300, 310, 290, 20, 20, 20, 20, 20], "...xxxxx"),
        ([300, 310, 290, 20, 26, 17, 22, 19], "...xxx.."),
        # A small search that came back from an empty day may have another, but not for ever.
        ([4, 2, 0, 5, 0, 3], "..x..."),
        ([4, 2, 0, 5, 0, 0, 0, 0, 0], "..x....xx"),
    ],
)
def test_a_feed_is_judged_by_its_swings(counts, expected):
    assert alarms(counts, is_feed=True) == expected


@pytest.mark.parametrize("spread", [0.1, 0.4, 0.8])
def test_feeds_that_swing_at_random_are_quiet(spread):
    pick = random.Random(spread)
    feeds = [[round(60 * pick.lognormvariate(0, spread)) + 1 for _ in range(30)] for _ in range(40)]

    marks = "".join(alarms(counts, is_feed=True) for counts in feeds)

    assert marks.count("x") / len(marks) < 0.01


@pytest.mark.parametrize("counts", [[1], [3], [3, 4, 3], [200], [3, 0, 0, 0]])
def test_no_items_is_an_alarm_however_few_there_were(counts):
    assert too_few({}, [*map(size, counts)], is_feed=True)


def test_a_failure_makes_a_smaller_loss_of_a_feed_certain():
    runs = [*map(size, [44, 31, 52])]

    assert not too_few({"item": 10}, runs, is_feed=True)
    assert too_few({"item": 10}, runs, is_feed=True, has_cause=True)


def test_one_kind_of_item_may_not_vanish_among_many_others():
    runs = [RunSize(items={"book": 500, "author": 20}, requests=1, failed=0, raised=0)]

    assert "0 'author' items" in too_few({"book": 500}, runs, is_feed=False).reason


@pytest.mark.parametrize(
    ("counts", "says_empty", "is_alarm"),
    [
        ([200], True, True),
        ([200, 0], False, False),
        ([4], False, False),
        ([4, 3, 5], False, True),
        ([4, 3, 5], True, False),
    ],
)
def test_nothing_found_with_new_arguments(counts, says_empty, is_alarm):
    assert bool(empty_search([*map(size, counts)], says_empty=says_empty)) == is_alarm
