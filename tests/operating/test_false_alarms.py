"""What the baseline makes of an incident that the operator has accepted, or called a false alarm."""

import pytest

from tests.crawl.test_alarms import Api, api, many
from tests.support import shop
from tests.support.project import in_order
from vidas.monitor.baseline import Baseline
from vidas.monitor.baseline_update import PendingUpdate, apply_update, forget
from vidas.monitor.incidents import Cause, OpenIncident
from vidas.verify.checker import RunChecker
from vidas.verify.items import flatten
from vidas.verify.model import train
from vidas.verify.profile import Profiler

CHANGES = {
    "half empty": lambda item, number: None if number % 2 else item["price"],
    "markup": lambda item, number: f"<b>{item['price']}</b>",
    "stuck": lambda item, number: "$19.99",
    "labelled": lambda item, number: f"Price: {item['price']}",
    "swapped": lambda item, number: item["maker"],
    "glued": lambda item, number: item["name"] + item["price"],
    "reworded": lambda item, number: f"{item['price'][1:]} EUR with tax",
}


def records(start, count, change=None):
    items = enumerate(many(count, start))
    return [
        flatten(item | ({"price": CHANGES[change](item, number)} if change else {}))
        for number, item in items
    ]


def profile_of(run):
    profiler = Profiler()
    for record in run:
        profiler.add(record)
    return profiler.profile()


def is_alarm(model, run):
    inspection = RunChecker(model)
    for record in run:
        inspection.add(record)
    return bool(inspection.alarms())


@pytest.mark.parametrize("count", [30, 200])
@pytest.mark.parametrize("change", CHANGES)
def test_after_a_false_alarm_both_sorts_of_run_are_normal_and_no_third(change, count):
    old = Baseline(profiles={"item": profile_of(records(0, 200))})
    incident = OpenIncident(1, Cause.BAD_VALUES, frozenset(), frozenset({"price"}))
    lesson = PendingUpdate(profiles={"item": profile_of(records(1000, count, change))})

    model = train(
        apply_update(forget(old, incident, []), incident, lesson, beside=old).profiles["item"]
    )

    normal = {
        other for other in (None, *CHANGES) if not is_alarm(model, records(2000, count, other))
    }
    assert normal == {None, change}


def verdicts(project, web, *runs):
    for items in runs:
        web.pages = api(items, size=100)
        yield project.crawl(Api).verdict


def test_a_small_run_that_was_a_false_alarm_may_recur_and_a_smaller_one_may_not(project, web):
    assert list(verdicts(project, web, many(), many(80))) == ["learning", "broken"]

    project.vidas("incidents", "false-alarm", 1)

    assert list(verdicts(project, web, many(), many(75), many(20))) == [
        "healthy",
        "healthy",
        "broken",
    ]


def test_an_empty_run_can_be_a_false_alarm_but_an_outage_cannot(project, web):
    assert list(verdicts(project, web, many(), [])) == ["learning", "broken"]
    project.vidas("incidents", "false-alarm", 1)
    assert list(verdicts(project, web, [])) == ["healthy"]
    web.pages = {}
    project.crawl(Api)

    assert project.vidas("incidents", "false-alarm", 2).exit_code == 0

    assert project.crawl(Api).verdict == "broken"


def test_accepting_an_outage_does_not_excuse_the_small_run_after_it(project, web):
    assert list(verdicts(project, web, many())) == ["learning"]
    web.pages = {}
    project.crawl(Api)

    assert "never normal" in project.vidas("incidents", "accept", 1).stdout

    assert list(verdicts(project, web, many(20))) == ["broken"]


@pytest.mark.parametrize("decision", ["accept", "false-alarm"])
def test_damage_in_the_very_next_run_is_not_taken_for_the_new_normal(project, web, decision):
    labelled = [item | {"price": f"Price: {item['price']}"} for item in many()]
    assert list(verdicts(project, web, many(), labelled)) == ["learning", "broken"]

    project.vidas("incidents", decision, 1)

    assert list(verdicts(project, web, many(price=None), labelled)) == ["broken", "healthy"]


def test_a_false_alarm_keeps_the_repairs_that_gave_the_items_their_values(project, web):
    for design in (shop.OLD, shop.NEW):
        web.pages = shop.pages(design)
        project.crawl(shop.Shop)

    project.vidas("incidents", "false-alarm", 1)

    crawl = project.crawl(shop.Shop)
    assert (crawl.verdict, in_order(crawl.items)) == ("healthy", in_order(shop.products()))
