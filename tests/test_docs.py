"""The reference lists what the code has, and nothing else."""

import doctest
import re
from pathlib import Path

import click
import pytest

import vidas.forms
from vidas.cli import main
from vidas.crawl.forms import _STATS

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


def test_the_reference_is_in_step_with_the_code():
    assert listed("VIDAS_") == quoted(r"VIDAS_\w+")
    assert listed("vidas/") == quoted(r"vidas/[\w/]+") | {f"vidas/forms/{name}" for name in _STATS}
    assert listed("vidas ") == set(commands(main, "vidas"))
    forms = {f"vidas.forms.{name}" for name in vidas.forms.__all__}
    assert (
        listed("vidas.") - {"vidas.sqlite3"} == {f"vidas.{name}" for name in vidas.__all__} | forms
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_examples_work(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))

    assert [link for link in links if not (page.parent / link).exists()] == []
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0
