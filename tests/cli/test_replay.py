"""Fixing a spider by hand: `vidas replay` and `vidas incidents export`, in a real project."""

import json
import shutil
import subprocess
import sys

import pytest
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.settings import Settings
from scrapy.spiders import CrawlSpider, Rule

from tests.support import shop
from vidas.crawl.replay import Replayer
from vidas.errors import VidasError
from vidas.monitor.baseline import PageOutput
from vidas.monitor.replay import SitePages, StoredPage, replay
from vidas.monitor.run import Run
from vidas.services.stored_pages import read_folder

SPIDER = """
import scrapy

class Spider(scrapy.Spider):
    name = "shop"

    async def start(self):
        yield scrapy.Request(f"{self._url}/")

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.parse_item)

    def parse_item(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css(PRICE).get()}
"""


def test_a_spider_is_edited_until_its_replay_passes(project, web, monkeypatch):
    def edit(selector):
        spider.write_text(SPIDER.replace("PRICE", json.dumps(selector)))
        sys.modules.pop("spider", None)

    spider = project.folder / "spider.py"
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = settings")
    (project.folder / "settings.py").write_text('SPIDER_MODULES = ["spider"]')
    edit("p.price::text")
    web.pages = shop.pages()
    project.crawl(spider)
    healthy = project.vidas("replay", "shop")
    assert (healthy.exit_code, healthy.stdout) == (0, "6 old pages: the same items as before.\n")
    web.pages = shop.pages(shop.OLD.replace('"price"', '"cost"'))
    assert project.crawl(spider).verdict == "repaired"
    baselines = project.ask("baselines")
    web.requests.clear()

    broken = project.vidas("replay", "shop")
    assert broken.exit_code == 3
    assert "old pages: the same items" in broken.stdout
    assert "new pages: damaged items.\n  parse_item: price" in broken.stdout

    assert project.vidas("incidents", "export", 1, "case").exit_code == 0
    assert "is not empty" in project.vidas("incidents", "export", 1, "case").stderr
    assert "p.cost::text" in (project.folder / "case/report.md").read_text()
    subprocess.run(["patch", "-p0", "-i", "case/repairs.patch"], check=True)
    sys.modules.pop("spider")
    patched = project.vidas("replay", "shop")
    assert (patched.exit_code, "is now nothing" in patched.stdout) == (3, True)
    assert project.vidas("replay", "shop", "--new-only").exit_code == 0

    edit("p.price::text, p.cost::text")
    assert project.ask("replay", "shop")["problems"] == []
    assert (project.ask("baselines"), web.requests) == (baselines, [])
    shutil.rmtree(project.state)
    assert project.vidas("replay", "shop", "--from", "case").exit_code == 0
    edit("p.price::text, a.maker::text")
    problems = project.ask("replay", "shop", "--from", "case")["problems"]
    assert {(problem["pages"], problem["field"]) for problem in problems} == {("new", "price")}
    sys.modules.pop("spider")


class Styles(CrawlSpider):
    name = "styles"
    rules = [Rule(LinkExtractor(), callback="ruled", follow=True)]

    def ruled(self, response):
        return {"name": response.css("h1::text").get()}

    async def asynchronous(self, response):
        yield self.ruled(response)

    def with_arguments(self, response, item):
        yield item

    def with_meta(self, response):
        yield response.meta["item"]

    def trying_meta(self, response):
        yield {"name": response.meta.get("name")}

    def raising(self, response):
        yield {}["name"]

    def doubling(self, response):
        return [self.ruled(response)] * 2

    def following(self, response):
        yield scrapy.Request(response.url)


@pytest.mark.parametrize(
    ("callback", "problems", "note"),
    [
        ("ruled", [], ""),
        ("asynchronous", ["it gives no requests any more"], ""),
        ("with_arguments", [], "not replayed, as it needs cb_kwargs['item']"),
        ("with_meta", [], "not replayed, as it needs meta['item']"),
        ("trying_meta", ["it gives no requests any more", "differs"], "ran without meta['name']"),
        ("raising", ["the callback raises KeyError: 'name'"], ""),
        ("doubling", ["it gives no requests any more", "it gives 2 items, and gave 1"], ""),
        ("following", ["it gives 0 items, and gave 1"], ""),
        ("gone", ["the spider has no callback gone any more"], ""),
    ],
)
def test_each_style_of_callback_is_replayed_or_explained(callback, problems, note):
    gave = PageOutput(
        callback=callback, items=({"name": ("Tea",)},), item_count=1, has_requests=True
    )
    text = '<h1>Tea</h1><a href="/2">Next</a>'
    page = StoredPage(callback=callback, url="http://127.0.0.1/1", text=text, output=gave)
    replayer = Replayer(Settings({"SPIDER_MODULES": [__name__]}), "styles", {})

    result = replay([SitePages(old=[page], new=[], profiles={})], replayer.run, Run(), "default")

    assert [problem.reason for problem in result.problems] == problems
    assert [note in written for written in result.notes] == [True] * bool(note)


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (None, "There is no pages.json"),
        ("{", "is damaged"),
        ('{"spider": 1}', "is damaged"),
        (
            '{"spider": "s", "profiles": {}, '
            '"pages": {"../x": {"callback": "parse", "url": "", "text": ""}}}',
            "which is no page of its",
        ),
    ],
)
def test_a_folder_that_is_no_export_is_refused(tmp_path, index, message):
    if index:
        (tmp_path / "pages.json").write_text(index)

    with pytest.raises(VidasError, match=message):
        read_folder(tmp_path)
