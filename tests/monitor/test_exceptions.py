"""Whether an exception is put down to the page or to the spider."""

import json

import pytest

from tests.monitor.summaries import URL, ended, site
from vidas.documents.page import Page
from vidas.monitor.baseline import Baseline, Sample
from vidas.monitor.exceptions import Raised, compared, fault_of
from vidas.monitor.run import Run, SiteState

OLD = '{"name": "Lamp", "price": "12.50"}'


def incident(error, reply, **facts):
    sample = Sample.of(Page(OLD, URL))
    baseline = Baseline(replies={"parse": sample.digest})
    state = SiteState(baseline=baseline, samples={sample.digest: sample})
    raised = Raised(fault=fault_of(error), error=repr(error), url=URL, source="s.py:9", code="f()")
    summary = site(raised=5)
    summary.traffic.exceptions["parse"] = compared(raised, Page(reply, URL), "parse", state)
    (group,) = ended(summary, **facts).groups
    return group


@pytest.mark.parametrize(
    ("error", "reply", "cause"),
    [
        (KeyError("price"), OLD.replace("price", "cost"), "redesign"),
        (json.JSONDecodeError("no", "", 0), "<html>", "redesign"),
        (RuntimeError("no table"), "{}", "redesign"),
        (ValueError("12,50"), OLD.replace(".", ","), "bad-values"),
        (KeyError("price"), OLD, "spider-error"),
        (FileNotFoundError("rates.json"), "{}", "spider-error"),
    ],
)
def test_the_cause(error, reply, cause):
    assert incident(error, reply).cause == cause


def test_an_edited_spider_takes_the_blame():
    assert incident(KeyError("price"), "{}", run=Run(code="edited")).cause == "spider-error"


def test_the_alarm_shows_both_texts_and_the_line():
    (finding,) = incident(KeyError("price"), OLD.replace("price", "cost")).findings

    assert finding.alarm.before == ('"price": "12.50"',)
    assert finding.alarm.after[0].value == '"cost": "12.50"'
    assert (finding.source, "`f()`" in finding.alarm.reason) == ("s.py:9", True)
