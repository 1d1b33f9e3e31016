import json
import os
import runpy
import signal
import sys

import pytest

from tests.services.store import Store
from tests.support import shop
from tests.support.project import QUIET


def _vidas(folder, words):
    os.chdir(folder)
    with open("output.txt", "w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    sys.argv = ["vidas", *words]
    runpy.run_module("vidas", run_name="__main__")


@pytest.fixture
def vidas(project, web):
    """Runs the command in a project without the add-on, and gives its exit code and output."""
    settings = QUIET | {
        "SPIDER_MODULES": ["shop_spiders"],
        "VIDAS_DIR": str(project.state),
        "RETRY_ENABLED": False,
    }
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
    (project.folder / "settings.py").write_text(
        "".join(f"{k} = {v!r}\n" for k, v in settings.items())
    )
    code = f"from tests.support import shop\n\nclass Spider(shop.Shop):\n    _url = {web.url!r}\n"
    (project.folder / "shop_spiders.py").write_text(code)
    web.pages = shop.pages()

    def run(*words):
        project.run(_vidas, words)
        return project._process.exitcode, (project.folder / "output.txt").read_text()

    return run


def test_it_takes_scrapys_arguments_and_exits_by_the_verdict(vidas, project, web):
    assert vidas("crawl", "shop", "-Ohere.json", "-a", "_job=1", "--nolog") == (0, "")
    assert len(json.loads((project.folder / "here.json").read_text())) == 24
    web.pages = shop.pages(shop.NEW)

    code, output = vidas("crawl", "-s", "VIDAS_REPAIR=off", "shop", "--logfile", "crawl.log")
    assert (code, output) == (3, "vidas: the run is broken. Its log and `vidas status` say why.\n")
    code, output = vidas("crawl", "shop", "-s", 'ADDONS={"vidas.Addon": 100}')
    assert (code, output.count("Verdict on shop: repaired")) == (0, 1)


@pytest.mark.parametrize(
    ("words", "code", "message", "pages"),
    [
        (["shoop"], 2, "Spider not found: shoop. The project has: ", 0),
        (["shop", "-a", "nonsense"], 2, "use -a NAME=VALUE", 0),
        (["shop", "--help"], 0, "--overwrite-output", 0),
        (["shop", "-s", 'ITEM_PIPELINES={"no.Such": 1}'], 1, "No module named 'no'", 0),
        (["shop", "-s", "VIDAS_DIR=scrapy.cfg/state"], 1, "the run is unchecked", 25),
        (["shop", "-s", 'ADDONS={"vidas.Addon": null}'], 1, "switches vidas.Addon off", 25),
    ],
)
def test_what_gives_no_verdict_on_the_data(vidas, web, words, code, message, pages):
    exited, output = vidas("crawl", *words)

    assert (exited, message in output, len(web.requests)) == (code, True, pages)


def test_it_exits_by_whether_forms_were_stored(vidas, project, web):
    web.pages["/login"] = "<form><input name=user><input type=password></form>"
    words = ("crawl", "forms", "-a", f"start={web.url}/login")

    assert (vidas(*words)[0], len(project.ask("forms", "list"))) == (0, 1)
    for failing in (
        (*words, "-s", "VIDAS_DIR=scrapy.cfg/state"),
        ("crawl", "shop", "-s", "VIDAS_COLLECT_FORMS=yse"),
    ):
        code, output = vidas(*failing)
        assert (code, "Not all of the crawl's forms were stored" in output) == (1, True)


def test_a_spiders_name_means_the_one_in_this_project(vidas, project, web):
    for design in (shop.OLD, shop.NEW):
        web.pages = shop.pages(design)
        vidas("crawl", "shop", "-s", "BOT_NAME=other", "-s", "VIDAS_REPAIR=suggest")
    vidas("crawl", "shop")

    assert [vidas("status", *words)[0] for words in ((), ("shop",), ("other/shop",))] == [3, 0, 3]
    assert vidas("incidents", "--spider", "shop") == (0, "No incidents.\n")
    assert "other/shop on 127.0.0.1" in vidas("incidents")[1]
    assert vidas("repairs", "diff") == (0, "")
    assert len(project.ask("repairs", "--project", "other")) == 3
    assert vidas("baselines", "reset", "shop")[0] == 0
    assert [incident["project"] for incident in project.ask("incidents")] == ["other"]


def test_a_crawl_that_the_scheduler_stops_is_unfinished(vidas, project, web):
    index = web.pages["/"]
    web.pages["/"] = lambda: project.send(signal.SIGTERM) or index

    code, output = vidas("crawl", "shop", "-s", "DOWNLOAD_DELAY=0.2")

    assert (code, "the run is unfinished" in output) == (3, True)


def test_a_spider_that_never_starts_is_overdue(vidas, project):
    assert vidas("schedule", "shop", "--every", "1h")[0] == 0
    assert project.vidas("status").exit_code == 0

    Store(project).wait(hours=2)

    result = project.vidas("status")
    assert (result.exit_code, result.stdout.splitlines()[1].split()[:3]) == (
        3,
        ["shop", "overdue", "never"],
    )
