import csv
import io
import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidas.cli.incidents import CAUSES, STATES
from vidas.monitor.incidents import Cause
from vidas.reporting.exports import to_csv
from vidas.services.incidents import IncidentService
from vidas.store.incidents import Filter
from vidas.store.records import IncidentState


def test_incidents_are_found_by_spider_cause_state_and_date(each_store):
    store = each_store
    store.recover(store.open("shop", "blocked"))
    store.open("shop", "redesign")
    store.wait(days=10)
    store.open("jobs", "blocked")
    store.open("jobs", "pagination", project="other")
    store.vidas("incidents", "acknowledge", 3)
    that_day = f"{datetime.fromisoformat(store.ask('incidents', 'show', 1)['opened_at']):%Y-%m-%d}"
    in_tokyo = f"{datetime.now(UTC) + timedelta(hours=8):%Y-%m-%dT%H:%M}+09:00"

    for words, ids in [
        ((), [2, 3, 4]),
        (("--all",), [1, 2, 3, 4]),
        (("--all", "--spider", "shop"), [1, 2]),
        (("--spider", "jobs", "--project", "other"), [4]),
        (("--all", "--cause", "blocked"), [1, 3]),
        (("--state", "recovered", "--state", "acknowledged"), [1, 3]),
        (("--since", "7d"), [2, 3, 4]),
        (("--since", that_day), [1, 2, 3, 4]),
        (("--until", that_day), [1, 2]),
        (("--until", in_tokyo), [1, 2]),
        (("--limit", 2), [3, 4]),
    ]:
        assert store.ids(*words) == ids, words
    service = IncidentService(store.database)
    assert [incident.id for incident in service.find(Filter(), limit=2, offset=1)] == [3, 2]
    assert (service.count(), service.count(Filter(spider="shop"))) == (3, 2)


def test_the_command_knows_every_cause_and_state():
    assert (tuple(Cause), tuple(IncidentState)) == (CAUSES, STATES)


def test_a_mute_lasts_its_time_and_an_acknowledgement_for_good(each_store):
    store = each_store
    store.open()

    def standing():
        return (
            store.ask("incidents")[0]["state"],
            store.states()[0][1],
            store.vidas("status").exit_code,
        )

    store.vidas("incidents", "acknowledge", 1, "--note", "Ann is on it")
    assert standing() == ("acknowledged", "broken", 3)
    store.vidas("incidents", "mute", 1, "--for", "2h")
    assert standing() == ("muted", "muted", 0)
    assert "acknowledged, muted until" in store.vidas("incidents").stdout
    store.wait(hours=3)
    assert standing() == ("acknowledged", "broken", 3)
    store.vidas("incidents", "mute", 1)
    store.vidas("incidents", "unmute", 1)
    assert standing() == ("acknowledged", "broken", 3)
    store.vidas("incidents", "false-alarm", 1)
    assert (store.states(), store.vidas("status").exit_code) == ([("shop", "settled")], 0)
    shown = store.vidas("incidents", "show", 1).stdout
    assert ("UTC (false-alarm)" in shown, "Note: Ann is on it" in shown) == (True, True)


def test_a_mute_holds_for_the_same_trouble_coming_back_and_for_nothing_else(store):
    store.vidas("incidents", "mute", store.open())
    store.recover(1)

    store.open()
    assert store.states() == [("shop", "muted")]
    store.open(field="name")
    store.open(cause="blocked")
    store.open("jobs")

    assert (store.ids("--state", "muted"), store.ids("--state", "new")) == ([2], [3, 4, 5])
    assert store.vidas("status", "shop").exit_code == 3


def test_incidents_are_followed_live(store, project):
    store.open()
    command = [sys.executable, "-m", "vidas", "incidents", "--follow", "--json", "--spider", "shop"]
    environment = os.environ | {"VIDAS_DIR": str(project.state)}

    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        changes = (
            (incident["id"], incident["state"]) for incident in map(json.loads, process.stdout)
        )
        try:
            assert next(changes) == (1, "new")
            store.open("jobs")
            store.open(field="name")
            assert next(changes) == (3, "new")
            store.recover(1)
            assert next(changes) == (1, "recovered")
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(), list(changes)) == (0, [])


def test_an_incident_that_came_and_went_between_two_looks_is_not_missed(store):
    store.run()
    feed = IncidentService(store.database).follow()
    store.recover(store.open())

    assert ([incident.state for incident in feed.poll()], feed.poll()) == (["recovered"], [])


def test_exports_keep_scraped_text_as_text(store):
    formula = '=HYPERLINK("http://shop.example","é")'
    store.open(value=formula)

    exported = store.vidas("incidents", "--csv").stdout_bytes

    (row,) = csv.DictReader(io.StringIO(exported.decode("utf-8-sig")))
    assert (row["after"], row["before"], row["cause"], row["fields"]) == (
        f"'{formula}",
        "$5",
        "bad-values",
        "price",
    )
    assert store.ask("incidents")[0]["alarms"][0]["after"][0]["value"] == formula


@given(st.text('=+-@＝;,"\t\r\n \0a1\ud800', max_size=12), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(text, separator):
    exported = to_csv([{"a": text, "b": text, "c": [text, text]}], ["a", "b", "c"]).decode(
        "utf-8-sig"
    )

    rows = list(csv.reader(io.StringIO(exported, newline=""), delimiter=separator))

    assert [cell for row in rows for cell in row if cell.lstrip(" ").startswith((*"=+-@＝",))] == []


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (("--spider", "shoop"), 1, "no spider 'shoop'"),
        (("--cause", "weather"), 2, "redesign"),
        (("--since", "yesterday"), 2, "2026-03-01"),
        (("--until", "9999-12-31"), 2, "is not a time"),
        (("--csv", "--follow"), 2, "--csv goes with neither"),
        (("--spider", "shop", "mute", 2), 2, "after its name"),
        (("show", 9), 1, "There is no incident 9"),
        (("mute", 1), 1, "There is no open incident 1"),
        (("false-alarm", 1), 1, "There is no open incident 1"),
        (("mute", 2, "--for", "ever"), 2, "not a duration"),
        (("acknowledge", 2, "--note", "x" * 1001), 1, "Keep it to 1000"),
    ],
)
def test_mistakes_are_named_with_their_fix(store, words, code, message):
    store.recover(store.open())
    store.open()

    result = store.vidas("incidents", *words)

    assert (result.exit_code, message in result.stderr, store.ids("--state", "new")) == (
        code,
        True,
        [2],
    )
