import csv
import io
import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.stored_forms.pages import CONTACT, FLIGHTS, LOGIN, form
from tests.support.servers import free_port
from tests.support.web import Reply
from vidas.cli import main
from vidas.store.forms.records import SaveOutcome


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDAS_DIR", str(tmp_path / "state"))


def vidas(*words):
    return CliRunner().invoke(main, ["forms", *map(str, words)], catch_exceptions=False)


def data(*words):
    return json.loads(vidas(*words, "--json").stdout)


def add(*pages):
    for number, html in enumerate(pages):
        Path(f"{number}.html").write_text(html, encoding="utf-8")
    assert vidas("add", ".").exit_code == 0


def test_each_failure_gets_a_message_and_the_batch_goes_on(web):
    web.pages = {
        "/logo": Reply(b"\x89PNG", headers={"Content-Type": "image/png"}),
        "/about": "<p>About us</p>",
        "/away": Reply(status=302, headers={"Location": f"ftp://127.0.0.1:{web.server_port}/"}),
        "/old": Reply(status=302, headers={"Location": "/login"}),
        "/login": LOGIN,
    }
    lines = [
        f"http://127.0.0.1:{free_port()}/",
        "mailto:ann",
        *(web.url + p for p in ("/none", *web.pages)),
    ]
    Path("sites.txt").write_text("\r\n".join(lines), encoding="utf-8-sig")
    Path("logo.html").write_bytes(b"\x89PNG" + bytes(20))
    result = vidas("add", "lost.html", "logo.html", "sites.txt")

    said = [
        "neither a file nor",
        "not HTML",
        "sites.txt:2",
        "refused",
        "404",
        "not HTML",
        "no form",
        "not an HTTP or HTTPS URL",
    ]
    assert [
        words in line for words, line in zip(said, result.stderr.splitlines(), strict=True)
    ] == [True] * 8
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (
        1,
        "Forms: 1 new. 8 sources gave none.",
    )
    assert data("show", 1)["pages"] == [f"{web.url}/login"]


def test_a_file_that_is_no_list_is_not_fetched_from(web):
    Path("notes.txt").write_text(f"{web.url}/login\n" + "Some words\n" * 5)
    assert "notes.txt is not a list of URLs" in vidas("add", "notes.txt").stderr
    assert web.requests == []


def test_a_spreadsheet_with_markup_in_a_cell_is_still_a_list(web):
    web.pages["/"] = LOGIN
    Path("sites.csv").write_text(f"name;url\n<b>Shop</b>;{web.url}/\n")
    assert vidas("add", "sites.csv").stdout == f"{web.url}/: form 1 is new\n"


def test_a_form_outlasts_a_failing_server_but_not_its_page(web):
    outcomes = []
    for reply in LOGIN, Reply(status=503), Reply(status=404):
        web.pages["/"] = reply
        outcomes.append([saved["outcome"] for saved in data("add", web.url)[0]["forms"]])
    assert outcomes == [["new"], [], ["gone"]]


def test_a_form_goes_with_its_page_behind_a_redirect_too(web):
    web.pages = {"/login": Reply(status=301, headers={"Location": "/login/"}), "/login/": LOGIN}
    vidas("add", f"{web.url}/login")
    del web.pages["/login/"]
    assert data("add", f"{web.url}/login")[0]["forms"] == [{"id": 1, "outcome": "gone"}]


def test_the_method_and_its_parameters_can_be_chosen(monkeypatch):
    def typed():
        return [field["type"] for field in data("show", 2)["form"]["fields"]]

    add(form("Departure city"), form("Departure town", "Email address"))
    vidas("label", 1, "origin", "--field", 1)
    assert typed()[1] == "email"
    monkeypatch.setenv("VIDAS_FORM_METHOD", "WFIT")
    assert typed() == ["origin", None]
    monkeypatch.setenv("VIDAS_FORM_THRESHOLD", "0.95")
    assert typed() == [None, None]
    assert [
        len(data("search", "Departure town", *more)[0]["matches"])
        for more in ([], ["--threshold", 0.1])
    ] == [1, 2]
    monkeypatch.setenv("VIDAS_FORM_THRESHOLD", "0.6")
    assert typed() == ["origin", None]
    vidas("recluster", "--ngram", 6)
    assert typed() == [None, None]
    monkeypatch.delenv("VIDAS_FORM_METHOD")
    assert typed()[1] == "email"


@pytest.mark.parametrize(
    ("name", "value"), [("METHOD", "thesis"), ("THRESHOLD", "50"), ("THRESHOLD", "nan")]
)
def test_a_wrong_setting_is_named(monkeypatch, name, value):
    add(LOGIN)
    monkeypatch.setenv(f"VIDAS_FORM_{name}", value)
    assert f"VIDAS_FORM_{name} is '{value}'; use " in vidas("list").stderr


def test_every_way_to_search(web):
    add(LOGIN, FLIGHTS, CONTACT, form("Departure date"))
    web.pages["/"] = html = form("Departure town", "Arrival town")
    Path("page.htm").write_text(html)
    Path("fields.txt").write_text("Departure town:\r\n\r\nArrival town:\r\n", encoding="utf-16")
    ways = [
        [web.url],
        ["page.htm"],
        [html],
        ["fields.txt"],
        ["Departure town, Arrival town"],
        [4],
        ["--field", "cabin"],
    ]

    assert [data("search", *words)[0]["matches"][0]["form"]["id"] for words in ways] == [2] * len(
        ways
    )
    assert len(data("list")) == 4
    assert "pasword  0.99  Password [password" in vidas("search", "pasword").stdout


def test_label_list_and_recluster():
    add(LOGIN, FLIGHTS, form("Qwxz"))
    assert "Qwxz" in vidas("label").stdout
    assert vidas("label", 2, "airfare").stdout == "Form 2: airfare (yours)\n"
    assert (
        vidas("label", 3, "code", "--field", 1).stdout == "Form 3, field 1 (Qwxz): code (yours)\n"
    )
    assert vidas("recluster").stdout.startswith("7 fields in ")
    assert 2 in [record["id"] for record in data("list", "--type", "airfare")]
    assert "--offset 2" in vidas("list", "--limit", 2).stderr
    assert not data("label", 2, "--undo")["corrected"]


def test_the_manual_names_every_key_of_the_json_and_no_other():
    def keys(value):
        if isinstance(value, dict):
            return set(value).union(*map(keys, value.values()))
        return set().union(*map(keys, value)) if isinstance(value, list) else set()

    add(form("Qwxz"))
    add(form("Qwxz", "Vbnk"))
    commands = (
        ["add", "."],
        ["list"],
        ["show", 1],
        ["search", "Qwxz"],
        ["label"],
        ["recluster"],
        ["export"],
    )
    manual = (
        (Path(__file__).parents[2] / "docs/forms.md")
        .read_text(encoding="utf-8")
        .partition("## JSON")[2]
    )
    named = set(re.findall(r"`(\w+)`", manual)) - {words[0] for words in commands} - {*SaveOutcome}
    assert keys([data(*words) for words in commands]) == named | {"label"}


def test_scraped_text_stays_text_in_terminals_and_spreadsheets():
    add(form("=SUM(A1)", "Red\x1b[31m\x9b"), CONTACT)
    table = list(
        csv.DictReader(io.StringIO(vidas("export", "--csv").stdout_bytes.decode("utf-8-sig")))
    )

    assert (len(table), table[0]["label"]) == (6, "'=SUM(A1)")
    assert data("export") == [data("show", 1), data("show", 2)]
    assert data("export", "--site", "nowhere.example") == []
    for words in ["list"], ["show", 1], ["search", "red 31m"], ["label"]:
        shown = CliRunner().invoke(main, ["forms", *map(str, words)], color=True).stdout
        assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["show", 9], 1, "There is no form 9"),
        (["label", 9, "login"], 1, "There is no form 9"),
        (["label", 1, " "], 1, "cannot be a type"),
        (["label", 1], 2, "either a TYPE or --undo"),
        (["search", "lost.html"], 1, "neither a file nor"),
        (["search", "*, ?"], 1, "nothing to search for"),
        (["search", "<p>Hello</p>"], 1, "has no form"),
        (["search", "email", "--threshold", "nan"], 2, "above 0, up to 1"),
        (["add", "0.html", "--url", "nonsense"], 2, "--url takes"),
    ],
)
def test_mistakes_are_named(words, code, message):
    add(LOGIN)
    result = vidas(*words)
    assert (result.exit_code, message in result.stderr) == (code, True)


def test_only_adding_makes_a_store():
    assert "There is no store" in vidas("list").stderr


def test_a_terminal_gets_a_progress_bar_and_the_output_stays_json():
    Path("page.html").write_text(LOGIN)
    screen, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "vidas",
        "forms",
        "add",
        "page.html",
        "--json",
        "--url",
        "https://shop.example/",
    ]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as drawn:
        assert b"Adding" in drawn.read(4096)
    assert json.loads(result.stdout)[0]["forms"] == [{"id": 1, "outcome": "new"}]
    assert data("list")[0]["site"] == "shop.example"
