"""What the baseline makes of an incident that is accepted, or called a false alarm."""

import pytest

from tests.monitor.history import checked, many, profile_of
from tests.monitor.summaries import callback, repair, site, use
from vidas.monitor.baseline import Baseline
from vidas.monitor.baseline_update import PendingUpdate, apply_update, forget
from vidas.monitor.incidents import Cause, OpenIncident
from vidas.verify.model import train

OUTAGE = site(items=0, requests=1, unreachable=1)
CHANGES = {
    "half empty": lambda item, number: None if number % 2 else item["price"],
    "markup": lambda item, number: f"<b>{item['price']}</b>",
    "stuck": lambda item, number: "$19.99",
    "labelled": lambda item, number: f"Price: {item['price']}",
    "swapped": lambda item, number: item["maker"],
    "glued": lambda item, number: item["name"] + item["price"],
    "reworded": lambda item, number: f"{item['price'][1:]} EUR with tax",
}


def changed(change, count=200, start=0):
    items = many(count, start)
    if change is None:
        return items
    return [item | {"price": CHANGES[change](item, number)} for number, item in enumerate(items)]


@pytest.mark.parametrize("count", [30, 200])
@pytest.mark.parametrize("change", CHANGES)
def test_after_a_false_alarm_both_sorts_of_run_are_normal_and_no_third(change, count):
    old = Baseline(profiles={"item": profile_of(many())})
    incident = OpenIncident(1, Cause.BAD_VALUES, frozenset(), frozenset({"price"}))
    update = PendingUpdate(profiles={"item": profile_of(changed(change, count, 1000))})

    new = apply_update(forget(old, incident, []), incident, update, beside=old)

    model = train(new.profiles["item"])
    runs = {other: changed(other, count, 2000) for other in (None, *CHANGES)}
    assert {other for other in runs if not checked(model, runs[other]).alarms()} == {None, change}


@pytest.mark.parametrize("after", [many(price=None), many(60), changed("markup")])
def test_a_change_can_be_accepted_as_the_new_normal(history, after):
    assert history.verdicts(many(), after) == "learning broken"

    assert history.vidas("incidents", "accept", 1).exit_code == 0

    assert (history.verdicts(after, after), history.incidents()) == ("healthy healthy", [])
    assert history.export([item | {"name": None} for item in after]) == "broken"


def test_a_small_run_that_was_a_false_alarm_may_recur_and_a_smaller_one_may_not(history):
    assert history.verdicts(many(), many(80)) == "learning broken"

    history.vidas("incidents", "false-alarm", 1)

    assert history.verdicts(many(), many(75), many(20)) == "healthy healthy broken"


def test_an_empty_run_can_be_a_false_alarm_but_an_outage_cannot(history):
    assert history.verdicts(many(), []) == "learning broken"
    history.vidas("incidents", "false-alarm", 1)
    assert history.export([]) == "healthy"
    history.run(OUTAGE)

    assert history.vidas("incidents", "false-alarm", 2).exit_code == 0

    assert history.run(OUTAGE) == "broken"


def test_accepting_an_outage_does_not_excuse_the_small_run_after_it(history):
    assert (history.export(many()), history.run(OUTAGE)) == ("learning", "broken")

    assert "never normal" in history.vidas("incidents", "accept", 1).stdout

    assert history.export(many(20)) == "broken"


@pytest.mark.parametrize("decision", ["accept", "false-alarm"])
def test_damage_in_the_very_next_run_is_not_taken_for_the_new_normal(history, decision):
    assert history.verdicts(many(), changed("labelled")) == "learning broken"

    history.vidas("incidents", decision, 1)

    assert history.verdicts(many(price=None), changed("labelled")) == "broken healthy"


def test_a_false_alarm_keeps_the_repairs_that_gave_the_items_their_values(history):
    history.run(site())
    history.run(site(callback(repairs=[use(repair())])))

    history.vidas("incidents", "false-alarm", 1)

    recorder, state = history.start()
    assert state.accepted == {repair()}
    assert repair().query in [known.query for known in state.baseline.queries["parse"]]
    assert history.finish(recorder, site(callback(repairs=[use(repair(), id=1)]))) == "healthy"
