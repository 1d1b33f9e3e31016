"""Patches to a line that more than one spider or site runs."""

import shutil
import subprocess

import pytest

from vidas.documents.layout import Layout
from vidas.documents.query import Expression, Query
from vidas.errors import VidasError
from vidas.monitor.repairs import Repair
from vidas.services.patches import Paste, unified_diff

METHOD = "class Base(Spider):\n    def parse(self, r):\n        return r.css('.old')\n"
FUNCTION = "# Shared.\ndef price(r):\n    return r.css('.old')\n"
HELPER = "class Reader:\n    def price(self, r):\n        return r.css('.old')\n"
NEW = Expression("css", ".new")


def paste(spider="north", others=(), new=NEW, misread=False):
    repair = Repair(
        callback="parse",
        query=Query(Expression("css", ".old")),
        replacement=new,
        misread=misread,
        layout=Layout(),
        confidence=0.9,
        evidence=(),
        source="shop/base.py:3",
        fields=(),
        examples=(),
        arguments="",
    )
    return Paste(repair, spider, others)


@pytest.fixture
def patched(tmp_path, monkeypatch):
    def patched(code, pastes, tool=("git", "apply")):
        file = tmp_path / "shop/base.py"
        file.parent.mkdir()
        file.write_text(code)
        subprocess.run(tool, input="".join(unified_diff(pastes)), text=True, check=True)
        return file.read_text().splitlines()[2].partition("return r.")[2]

    monkeypatch.setattr("vidas.services.patches.project_root", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    return patched


@pytest.mark.parametrize("tool", [("git", "apply"), ("patch", "-p0")])
def test_both_tools_take_the_patch(patched, tool):
    if not shutil.which(tool[0]):
        pytest.skip(f"{tool[0]} is not installed")

    assert patched(METHOD, [paste()], tool) == 'css(".new")'


@pytest.mark.parametrize(
    ("code", "pastes", "line"),
    [
        (METHOD, [paste(), paste("south")], 'css(".new")'),
        (METHOD, [paste(others=("south",))], 'css((".new" if self.name == "north" else ".old"))'),
        (
            METHOD,
            [paste(), paste("south", new=Expression("css", "b"))],
            'css((".new" if self.name == "north" else "b" if self.name == "south" else ".old"))',
        ),
        (METHOD, [paste(others=("north",))], 'css(".new, .old")'),
        (FUNCTION, [paste(others=("south",))], 'css(".new, .old")'),
        (HELPER, [paste(others=("south",))], 'css(".new, .old")'),
    ],
)
def test_the_old_selector_stays_for_those_that_need_it(patched, code, pastes, line):
    assert patched(code, pastes) == line


def test_the_old_css_becomes_xpath_beside_a_repair_in_xpath(patched):
    line = patched(METHOD, [paste(others=("south",), new=Expression("xpath", "//b"))])

    old = Expression("css", ".old").xpath
    assert line == f'xpath(("//b" if self.name == "north" else "{old}"))'


@pytest.mark.parametrize(
    ("pastes", "message"),
    [
        ([paste(others=("south",), misread=True)], "also run by south"),
        ([paste(), paste(new=Expression("css", "b"))], "Two repairs replace one query"),
        ([paste(new=Expression("css", ".old", order=("name", "price")))], "positions by hand"),
    ],
)
def test_what_has_to_be_pasted_by_hand(patched, pastes, message):
    with pytest.raises(VidasError, match=message):
        patched(FUNCTION, pastes)
