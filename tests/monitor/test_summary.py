"""Adding up workers' summaries, and telling when two repairs are the same."""

import pytest

from tests.monitor.summaries import NAME, PAGES, PRICE, callback, ended, repair, site, use
from vidas.documents.layout import Layout
from vidas.monitor.run import Ending
from vidas.monitor.summary import WorkerSummary, combine
from vidas.store.database import dump, load


def shared(*sites):
    """The sum of workers' summaries, each after its way through the store."""
    workers = (WorkerSummary(ending=Ending.FINISHED, reason="", accounts={"": s}) for s in sites)
    return combine([load(dump(worker), WorkerSummary) for worker in workers]).accounts[""]


def test_workers_are_judged_on_their_sum():
    half = site(items=100, requests=10, unreachable=1)

    assert [ended(each).verdict for each in (half, shared(half, half))] == ["broken", "healthy"]


@pytest.mark.parametrize(
    ("other", "pages"),
    [
        (repair(layout=Layout(gained=(9,)), confidence=0.5), [2 * PAGES]),
        (repair(replacement=".other::text"), [PAGES, PAGES]),
        (repair(NAME), [PAGES, PAGES]),
    ],
)
def test_the_same_repair_made_by_two_workers_counts_once(other, pages):
    total = shared(*(site(callback(repairs=[use(each)])) for each in (repair(), other)))

    assert [touched.count for touched in ended(total).touched.values()] == pages


def test_another_workers_copy_of_an_accepted_repair_raises_no_alarm():
    worker = site(callback(repairs=[use(repair(), id=1)]))

    conclusion = ended(shared(worker), repairs={repair(): 1}, accepted=frozenset([repair()]))

    assert (conclusion.verdict, conclusion.retired) == ("healthy", set())


@pytest.mark.parametrize(
    ("stored", "new", "covers"),
    [
        ({}, {"confidence": 0.5, "source": "spider.py:9"}, True),
        ({}, {"layout": Layout(gained=(1, 2, 4), lost=(3,))}, True),
        ({}, {"layout": Layout(gained=(8, 9))}, False),
        ({}, {"callback": "parse_item"}, False),
        ({}, {"replacement": ".other::text"}, False),
        ({}, {"misread": True}, False),
        ({}, {"doubt": "it is new"}, False),
        ({"doubt": "it is new"}, {}, True),
    ],
)
def test_a_stored_repair_covers_the_same_one_for_a_like_layout(stored, new, covers):
    assert repair(PRICE, **stored).covers(repair(PRICE, **new)) is covers
