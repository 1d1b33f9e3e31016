"""The docs list what the code has, their links lead somewhere, and their examples work."""

import doctest
import re
from pathlib import Path

import click
import pytest

import vidas.forms
from vidas.cli import main
from vidas.crawl.forms import _STATS
from vidas.monitor.incidents import Cause
from vidas.monitor.run import Verdict
from vidas.verify.alarm import Symptom

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def listed(prefix):
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    return set(re.findall(rf"^\| `({re.escape(prefix)}[\w /.-]+)", text, re.MULTILINE))


def quoted(pattern):
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("vidas/**/*.py"))
    return set(re.findall(f'"({pattern})"', source))


def commands(group, prefix):
    for name, command in group.commands.items():
        yield f"{prefix} {name}"
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")


def prose(page):
    """Return the page's text without its blocks of code."""
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """Return the anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))


def broken_links(page):
    broken = []
    for link in relative_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


def test_the_reference_is_in_step_with_the_code():
    assert listed("VIDAS_") == quoted(r"VIDAS_\w+")
    assert listed("vidas/") == quoted(r"vidas/[\w/]+") | {f"vidas/forms/{name}" for name in _STATS}
    assert listed("vidas ") == set(commands(main, "vidas"))
    forms = {f"vidas.forms.{name}" for name in vidas.forms.__all__}
    assert (
        listed("vidas.") - {"vidas.sqlite3"} == {f"vidas.{name}" for name in vidas.__all__} | forms
    )


@pytest.mark.parametrize(
    ("page", "heading", "values"),
    [
        ("alarms.md", "Verdicts", Verdict),
        ("alarms.md", "Causes", Cause),
        ("reference.md", "Symptoms", Symptom),
    ],
)
def test_a_table_explains_each_value(page, heading, values):
    section = prose(ROOT / "docs" / page).split(f"# {heading}\n")[1].split("\n#")[0]

    assert set(re.findall(r"^\| `([\w-]+)`", section, re.MULTILINE)) == set(values)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_their_anchors_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    (tmp_path / "other.md").write_text("# The `thesis`'s tables\n```sh\n# Comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[a](#top) [b](other.md#the-thesiss-tables) [c](https://example.com/#x)\n"
        "[d](#bottom) [e](other.md#comment) ![f](gone.png)\n"
    )

    assert broken_links(page) == ["#bottom", "other.md#comment", "gone.png"]


def test_the_readme_links_to_every_page():
    readme, *pages = PAGES

    assert {f"docs/{page.name}" for page in pages} - set(relative_links(readme)) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_work(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0
