"""Runs that follow or overlap each other in one store."""

from dataclasses import replace

import pytest

from tests.monitor.history import DOMAIN, History, many
from tests.monitor.summaries import callback, repair, site, use
from vidas.monitor.conclusion import conclude
from vidas.store import run_recorder


@pytest.mark.parametrize("nothing", [None, "", []])
def test_a_field_that_holds_nothing_is_gone(history, nothing):
    assert history.verdicts(many(), many(price=nothing)) == "learning broken"
    assert history.incidents() == [("field-gone", ["price"])]


def test_zero_and_false_are_values(history):
    varied = [item | {"stock": n % 7, "is_new": n % 2 == 0} for n, item in enumerate(many())]

    assert history.verdicts(varied, many(stock=0, is_new=False)) == "learning healthy"


def test_a_site_that_dwindles_is_caught(history):
    sizes = (200, 200, 200, 180, 160, 140, 125, 110, 98)

    verdicts = [history.run(site(items=size)) for size in sizes]

    assert (verdicts[1:6], verdicts[-1]) == (["healthy"] * 5, "broken")


def test_an_unrelated_edit_does_not_excuse_reported_damage(history):
    marked_up = [item | {"price": f"<b>{item['price']}</b>"} for item in many()]
    history.verdicts(many(), marked_up)

    assert history.export(marked_up, code="edited") == "broken"
    assert history.incidents() == [("bad-values", ["price"])]


def test_an_incident_ends_for_a_spider_that_never_repeats_its_arguments(history):
    redesigned = site(callback(repairs=[use(repair(arguments="tue"))]))
    runs = {"mon": site(), "tue": redesigned, "wed": site()}

    verdicts = [history.run(summary, arguments=day) for day, summary in runs.items()]

    assert (verdicts, history.incidents()) == (["learning", "repaired", "healthy"], [])
    assert [each["state"] for each in history.ask("repairs", "--all")] == ["retired"]


def test_a_run_that_ends_while_another_concludes_shares_its_incident(tmp_path, url, monkeypatch):
    history, redesigned = History(tmp_path, url), site(callback(repairs=[use(repair())]))
    history.run(site())
    (slow, _), (quick, _) = history.start(), history.start()
    overtakers = [quick]

    def conclude_slowly(*arguments):
        # The other run could not write now if this one held the store's lock.
        if overtakers:
            history.finish(overtakers.pop(), redesigned)
        return conclude(*arguments)

    monkeypatch.setattr(run_recorder, "conclude", conclude_slowly)

    assert history.finish(slow, redesigned) == "repaired"
    (incident,) = history.ask("incidents")
    assert (incident["runs"], len(incident["repairs"])) == (2, 1)


def test_accepting_a_repair_does_not_settle_the_same_query_in_another_callback(history):
    def summary(parse, parse_sale, **facts):
        return replace(site(**facts), callbacks={"parse": parse, "parse_sale": parse_sale})

    history.run(summary(callback(), callback()))
    # Both callbacks run it from one line, as they do through a shared function.
    mended, lost = callback(repairs=[use(repair())]), callback({repair().query: 20})
    history.run(summary(mended, lost, alarms={"price": "empty"}))

    assert history.vidas("repairs", "accept", 1).exit_code == 0

    assert history.incidents() == [("redesign", ["price"])]


def test_workers_get_snapshots_of_each_others_repairs(history):
    (one, _), (other, _) = history.start(shared_under=""), history.start(shared_under="")
    before = other.others_repairs(DOMAIN)

    for _ in range(2):
        one.heartbeat(1, {DOMAIN: [repair()]})
        other.heartbeat(1, {})

    assert (before, other.others_repairs(DOMAIN)) == ((), (repair(),))
    assert one.others_repairs(DOMAIN) == ()


@pytest.mark.parametrize(("seconds", "is_joined"), [(20, True), (21, False)])
def test_a_worker_joins_a_run_until_its_workers_fall_silent(history, seconds, is_joined):
    first, _ = history.start(shared_under="")
    history.wait(seconds=seconds)

    assert (history.start(shared_under="")[0].run == first.run) is is_joined
