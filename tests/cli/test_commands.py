import json
import subprocess
import sys

import pytest

from tests.support import shop


@pytest.fixture
def repaired(project, web):
    for design in (shop.OLD, shop.NEW):
        web.pages = shop.pages(design.replace("{name}", "\x1b[2J{name}"))
        project.crawl(shop.Shop)
    return project


def test_what_an_operator_reads(repaired):
    commands = (
        ["status"],
        ["incidents"],
        ["repairs"],
        ["repairs", "show", 1],
        ["baselines"],
        ["quarantine"],
    )
    results = [repaired.vidas(*words) for words in commands]
    status, incidents, repairs, shown, baselines, quarantine = (result.stdout for result in results)

    assert [result.exit_code for result in results] == [0] * 6
    assert status.splitlines()[1].split()[:2] == ["shop", "repaired"]
    assert "Incident 1, redesign" in incidents
    assert "use     css('b.price-now::text')" in incidents
    assert "- css('p.price::text')\n    + css('b.price-now::text')" in repairs
    assert shown.count("/item/") == 24
    assert "maker, name, price" in baselines
    assert quarantine == "No items are in quarantine.\n"
    assert r"\x1b[2J" in incidents
    assert "\x1b" not in incidents + repairs + (repaired.folder / "crawl.log").read_text()


def test_mistakes_are_named_with_their_fix(repaired):
    for words, code, message in [
        (("repairs", "reject", 99), 1, "There is no repair 99"),
        (("repairs", "reject", "one"), 2, "not a valid integer"),
        (("incidents", "accept", 99), 1, "There is no open incident 99"),
        (("baselines", "reset", "shoop"), 1, "no spider 'shoop'. It knows: shop."),
        (("baselines", "reset", "shop", "--site", "x"), 1, "It knows: 127.0.0.1."),
        (("baselines", "rollback", "shop", 99), 1, "Those kept: 2, 1."),
        (("quarantine", "discard"), 2, "Name the items"),
        (("quarantine", "release", 5), 1, "There is no item 5"),
    ]:
        result = repaired.vidas(*words)
        assert (result.exit_code, message in result.stderr) == (code, True), words


def test_a_missing_store_is_a_failure_and_is_not_created(project):
    result = project.vidas("status")

    assert (result.exit_code, project.state.exists()) == (1, False)
    assert "There is no store at" in result.stderr


def run(*words, **options):
    return subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, text=True, check=True, **options
    )


def test_help_and_status_load_nothing_heavy(repaired, monkeypatch):
    monkeypatch.setenv("VIDAS_DIR", str(repaired.state))
    heavy = {
        "sklearn",
        "scipy",
        "alembic",
        "apprise",
        "flask",
        "werkzeug",
        "jinja2",
        "waitress",
        "prometheus_client",
    }

    def packages(word):
        lines = run(
            "-X", "importtime", "-m", "vidas", word, cwd=repaired.folder
        ).stderr.splitlines()
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}

    assert packages("status") & {*heavy, "sqlalchemy"} == {"sqlalchemy"}
    assert packages("--help") & {*heavy, "sqlalchemy", "scrapy", "numpy", "click"} == {"click"}


@pytest.mark.slow
def test_the_demo(tmp_path, monkeypatch):
    output = run("-m", "vidas", "demo", "--keep", tmp_path / "demo", cwd=tmp_path).stdout

    assert [line.strip() for line in output.splitlines() if "of them right" in line] == [
        "36 items, 36 of them right",
        "0 items, 0 of them right",
        "36 items, 36 of them right",
        "12 items, 0 of them right",
        "36 items, 36 of them right",
    ]
    assert "books[].price is now books[].offer.amount" in output
    assert "Incident 1, redesign" in output
    monkeypatch.setenv("VIDAS_DIR", str(tmp_path / "demo"))
    assert (
        json.loads(run("-m", "vidas", "status", "--json", cwd=tmp_path).stdout)[0]["verdict"]
        == "repaired"
    )
