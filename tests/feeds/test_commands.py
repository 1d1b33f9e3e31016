import itertools
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.feeds.exports import EXPORTERS, export
from tests.verify.goods import changed, goods
from vidas.cli import main
from vidas.store import spiders
from vidas.store.database import Database

BEFORE, LATER = goods(80), goods(60, seed=2)
NO_PRICES = changed(LATER, "price", lambda item: None)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VIDAS_DIR", str(tmp_path / "state"))


def vidas(*words, charset="utf-8", **settings):
    return CliRunner(charset=charset).invoke(main, words, env=settings, catch_exceptions=False)


def feed(items, name="feed.jsonl", *, tail=b""):
    with open(name, "wb") as file:
        file.write(export(items, name.rpartition(".")[2]) + tail)
    return name


def alarms(*words, **settings):
    result = vidas("check", "--json", *words, **settings)
    found = {alarm["field"]: alarm["symptom"] for alarm in json.loads(result.stdout)["alarms"]}
    assert result.exit_code == (3 if found else 0)
    return found


def test_training_makes_the_store_and_the_verifier(tmp_path):
    first, second = vidas("train", feed(BEFORE)), vidas("train", feed(BEFORE))
    assert (first.exit_code, second.exit_code) == (0, 0)
    assert "Created a new store" in first.stderr
    assert not second.stderr
    assert "Trained 'feed', version 2, on 80 items." in second.stdout
    assert len(list((tmp_path / "state" / "models").glob("*.joblib"))) == 1


@pytest.mark.parametrize("trained", EXPORTERS)
def test_any_format_is_checked_by_any_other(trained):
    vidas("train", feed(BEFORE, f"before.{trained}"))
    tailless = changed(LATER, "tags", lambda item: item["tags"][:1])
    cases = [(LATER, {}), (NO_PRICES, {"price": "empty"}), (tailless, {"tags": "shortened"})]
    for checked, (items, expected) in itertools.product(EXPORTERS, cases):
        assert alarms(feed(items, f"later.{checked}")) == expected


def test_known_records_are_compared_across_formats():
    items = [{"id": number, "price": 10.25 + number} for number in range(20)]
    vidas("train", feed(items, "before.csv"))
    assert alarms(feed(items[::-1])) == {}
    cents = changed(items, "price", lambda item: item["price"] * 100)
    assert alarms(feed(cents)) == {"price": "rescaled"}


def test_an_alarm_points_at_file_and_line():
    vidas("train", feed(BEFORE))
    result = vidas("check", feed(LATER[:5], "one.csv"), feed(NO_PRICES[5:], "two.xml"))
    assert result.exit_code == 3
    assert "- price is empty in 55 of 60 items" in result.stdout
    assert "as on   two.xml:3, two.xml:4, two.xml:5" in result.stdout


def test_bad_lines_stop_training_unless_skipped(tmp_path):
    refused = vidas("train", feed(BEFORE, tail=b"oops\n"))
    assert refused.exit_code == 1
    assert "feed.jsonl:81: 'oops' is not a JSON object" in refused.stderr
    assert "--skip-bad-lines" in refused.stderr
    assert not (tmp_path / "state").exists()
    assert (
        "on 80 items, skipping 1 bad line"
        in vidas("train", "--skip-bad-lines", "feed.jsonl").stdout
    )


def test_bad_lines_fail_a_check_that_still_judges_the_rest():
    vidas("train", feed(BEFORE))
    assert vidas("check", feed(LATER, tail=b"oops\n")).exit_code == 1
    result = vidas("check", feed(NO_PRICES, tail=b"oops\n" * 130))
    assert result.exit_code == 1
    assert "price is empty" in result.stdout
    assert "And 30 more bad lines." in result.stderr


def test_too_little_evidence_is_said():
    assert "Train on a larger feed" in vidas("train", feed(BEFORE[:7])).stderr
    vidas("train", feed([{**BEFORE[0], "award": "Gold"}, *BEFORE[1:]]))
    result = vidas("check", feed([{**item, "colour": "red"} for item in LATER]))
    assert result.exit_code == 0
    assert "Too little evidence (under 8 values): award\n" in result.stdout
    assert "not judged: colour\n" in result.stdout
    assert "too few to judge" in vidas("check", feed(LATER[:3])).stdout


@pytest.mark.parametrize("format", EXPORTERS)
def test_an_empty_feed_is_an_alarm(format):
    vidas("train", feed(BEFORE))
    assert alarms(feed([], f"empty.{format}")) == {"": "fewer"}


def test_a_check_needs_a_baseline(tmp_path):
    assert "There is no store" in vidas("check", feed(LATER)).stderr
    assert not (tmp_path / "state").exists()
    vidas("train", "--name", "goods", feed(BEFORE))
    result = vidas("check", feed(LATER))
    assert result.exit_code == 1
    assert "--name from: goods" in result.stderr


def test_the_baseline_can_be_listed_reset_and_rolled_back():
    vidas("train", feed(BEFORE))
    vidas("train", feed(NO_PRICES))
    listed = json.loads(vidas("baselines", "--json").stdout)
    assert [(b["spider"], b["site"], b["version"]) for b in listed] == [
        ("feed", "(feed)", 2),
        ("feed", "(feed)", 1),
    ]
    assert alarms("feed.jsonl") == {}
    vidas("baselines", "reset", "feed")
    assert "was reset" in vidas("check", "feed.jsonl").stderr
    vidas("baselines", "rollback", "feed", "1")
    assert alarms("feed.jsonl") == {"price": "empty"}


def test_the_baseline_is_in_no_project_that_crawls(tmp_path):
    assert vidas("train", "--name", "goods", feed(BEFORE)).exit_code == 0
    with Database(tmp_path / "state" / "vidas.sqlite3").reading() as connection:
        assert [site.project for site in spiders.find_sites(connection, "goods")] == ["(feeds)"]


def test_fields_can_be_ignored_in_training_or_afterwards():
    vidas("train", feed(BEFORE))
    assert alarms(feed(NO_PRICES), VIDAS_IGNORE_FIELDS="price") == {}
    vidas("train", feed(BEFORE), VIDAS_IGNORE_FIELDS="price")
    assert alarms(feed(NO_PRICES)) == {}


def test_sensitivity_is_honoured():
    vidas("train", feed(BEFORE))
    some = feed(changed(LATER, "price", lambda item: None, share=0.3))
    assert (alarms(some), alarms(some, VIDAS_SENSITIVITY="2")) == ({}, {"price": "empty"})


def test_the_method_is_honoured():
    vidas("train", feed(BEFORE))
    stuck = feed(changed(LATER, "price", lambda item: LATER[0]["price"]))
    assert (alarms(stuck), alarms(stuck, VIDAS_METHOD="fave:knn")) == ({"price": "stuck"}, {})


def test_scraped_text_stays_text_in_any_terminal():
    vidas("train", feed(BEFORE))
    items = [{**item, "price": "<b>\x1b[2J 語</b>", "\x1b[31m": "x"} for item in LATER]
    result = vidas("check", feed(items, tail=b"\x1b[2J\n"), charset="latin-1")
    assert r"\x1b[2J \u8a9e" in result.stdout
    assert "[31m" in result.stdout
    assert "\x1b" not in result.output


@pytest.mark.parametrize(
    "words",
    [
        ["--encoding", "rot13"],
        ["--encoding", "utf-9"],
        ["--format", "xlsx"],
        ["--name", " "],
        ["absent.csv"],
    ],
)
def test_wrong_usage(words):
    assert vidas("train", feed(BEFORE), *words).exit_code == 2


def test_the_commands_load_nothing_heavy_to_show_their_help():
    code = "import sys, vidas.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "vidas.cli.feeds" in loaded
    assert not {"scrapy", "numpy", "sqlalchemy", "chardet"}.intersection(loaded)
