"""What the pipelines drop, fail on and spoil, against what is usual for them."""

from dataclasses import replace

import pytest

from tests.monitor.summaries import URL, ended, site
from vidas.monitor.baseline_update import apply_update, forget
from vidas.monitor.incidents import OpenIncident
from vidas.monitor.pipelines import LostItems, exported_kind
from vidas.monitor.run import Run
from vidas.verify.alarm import Example, Symptom

RUN = Run(pipelines="first", has_feed=True)


def losing(items, symptom="dropped", **facts):
    summary = site(**facts)
    if items:
        example = Example("DropItem: sold out", URL)
        lost = LostItems(kind="item", symptom=Symptom(symptom), source="p.py:3", example=example)
        summary.traffic.pipelines.note(replace(lost, items=items))
    return summary


def learned(*losses, symptom="dropped"):
    baseline = None
    for items in losses:
        baseline = ended(losing(items, symptom), run=RUN, baseline=baseline).baseline or baseline
    return baseline


def causes(summary, baseline, **changes):
    groups = ended(summary, run=replace(RUN, **changes), baseline=baseline).groups
    return " ".join(group.cause for group in groups)


@pytest.mark.parametrize(
    ("symptom", "before", "now", "is_alarm"),
    [
        ("dropped", [], 150, False),
        ("dropped", [], 200, True),
        ("dropped", [0], 20, False),
        ("dropped", [0], 60, True),
        ("dropped", [100, 90], 135, False),
        ("dropped", [100, 90], 170, True),
        ("dropped", [190], 200, True),
        ("dropped", [0, 0, 0, 30, 60, 85, 110], 130, True),
        ("dropped", [0, 20, 40, 60, 78], 100, True),
        ("failed", [], 20, False),
        ("failed", [], 100, True),
        ("failed", [0], 2, False),
        ("failed", [0], 12, True),
        ("failed", [20], 28, False),
    ],
)
def test_losses_of_200_items(symptom, before, now, is_alarm):
    baseline = learned(*before, symptom=symptom)

    assert causes(losing(now, symptom), baseline) == ("pipeline" if is_alarm else "")


@pytest.mark.parametrize(
    ("changes", "dropped", "expected"),
    [
        ({"pipelines": "edited"}, 150, ""),
        ({"pipelines": "edited"}, 200, "pipeline"),
        ({"arguments": "south"}, 150, ""),
        ({"check_counts": False}, 200, ""),
    ],
)
def test_what_excuses_drops(changes, dropped, expected):
    assert causes(losing(dropped), learned(0), **changes) == expected


def test_with_no_feed_a_last_pipeline_may_drop_all_that_it_has_stored():
    run = replace(RUN, has_feed=False)
    baseline = ended(losing(200), run=run, baseline=None).baseline

    assert ended(losing(200), run=run, baseline=baseline).verdict == "healthy"


def test_drops_of_items_that_came_in_empty_are_not_the_pipelines_fault():
    assert causes(losing(200, alarms={"price": "empty"}), learned(0)) == "field-gone"


@pytest.mark.parametrize(("symptom", "is_learned"), [("dropped", True), ("failed", False)])
def test_the_operator_can_accept_drops_but_no_outage(symptom, is_learned):
    baseline = learned(0)
    conclusion = ended(losing(200, symptom), run=RUN, baseline=baseline)
    (group,), ((_, update),) = conclusion.groups, conclusion.attachments
    incident = OpenIncident(1, group.cause, group.subjects)

    accepted = apply_update(forget(baseline, incident, ()), incident, update)

    assert update.is_outage != is_learned
    assert causes(losing(200, symptom), accepted) == ""


def exporting(exported, **facts):
    summary = site(**facts)
    summary.kinds[exported_kind("item")] = site(alarms=exported).kinds["item"]
    return summary


@pytest.mark.parametrize(
    ("summary", "changes", "expected"),
    [
        (exporting({"cents": "empty"}), {}, "pipeline"),
        (exporting({"cents": "unlike"}), {"pipelines": "edited"}, ""),
        (exporting({"cents": "empty"}), {"pipelines": "edited"}, "pipeline"),
        (exporting({"cents": "empty"}, alarms={"price": "markup"}), {}, "bad-values"),
        (exporting({"": "repeated"}), {}, ""),
    ],
)
def test_fields_as_they_are_exported(summary, changes, expected):
    assert causes(summary, learned(0), **changes) == expected
