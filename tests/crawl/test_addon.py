"""A project that starts without the add-on starts with it, and keeps its own list of spiders."""

import copy
import json
import os
import sys

import pytest
from scrapy import Spider
from scrapy.crawler import CrawlerRunner
from scrapy.settings import Settings

from tests.support import shop
from tests.support.project import QUIET, in_order

COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
ABSENT = {"scrapy.downloadermiddlewares.useragent.NoSuchClass": None}
ADDON = {"ADDONS": {"vidas.Addon": 500}}


class Listing:
    """An extension that takes each component's key for a path, as it is in most projects."""

    @classmethod
    def from_crawler(cls, crawler):
        assert all("." in key for name in COMPONENTS for key in crawler.settings.getdict(name))
        return cls()


@pytest.mark.parametrize(
    "settings",
    [
        dict.fromkeys(COMPONENTS, ABSENT),
        dict.fromkeys(COMPONENTS, json.dumps(ABSENT)) | {"ADDONS": json.dumps(ADDON["ADDONS"])},
        dict.fromkeys(COMPONENTS),
        {"EXTENSIONS": {Listing: 1}},
    ],
    ids=["switched off", "JSON", "None", "paths"],
)
def test_settings_that_scrapy_accepts_are_accepted(project, web, settings):
    web.pages = shop.pages()

    crawl = project.crawl(shop.Shop, settings)

    assert in_order(crawl.items) == in_order(shop.products())
    assert (crawl.verdict, crawl.errors) == ("learning", [])


def test_the_forms_spider_passes_over_a_switched_off_entry(project, web):
    web.pages = {"/": '<form><input name="q"></form>'}
    crawl = project.crawl("forms", {"DOWNLOADER_MIDDLEWARES": ABSENT}, start=web.url)
    assert (len(crawl.items), crawl.errors) == (1, [])


SCRIPT = """
from scrapy import Spider
from scrapy.crawler import CrawlerProcess

class Giving(Spider):
    name = "giving"
    async def start(self):
        yield {"a": 1}

process = CrawlerProcess(%r)
crawler = process.create_crawler(Giving)
process.crawl(crawler)
process.start()
open("count.txt", "w").write(str(crawler.stats.get_value("item_scraped_count")))
"""


def run_script(folder):
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    __import__("script")


def test_a_component_that_imports_the_reactor_is_not_imported_early(project):
    (project.folder / "late.py").write_text(
        "from twisted.internet import reactor\n"
        "class Pipeline:\n    def process_item(self, item):\n        return item\n"
    )
    own = {"ITEM_PIPELINES": {"late.Pipeline": 1}, "VIDAS_DIR": str(project.state)}
    (project.folder / "script.py").write_text(SCRIPT % (QUIET | ADDON | own))

    project.run(run_script)

    assert (project.folder / "count.txt").read_text() == "1"


class Mine(Spider):
    name = "mine"


class OwnLoader:
    """Takes its spiders from somewhere other than ``SPIDER_MODULES``."""

    spiders = {"mine": Mine}

    @classmethod
    def from_settings(cls, settings):
        return cls()

    def load(self, name):
        return self.spiders[name]

    def list(self):
        return list(self.spiders)


@pytest.mark.parametrize(
    "own", [{"SPIDER_MODULES": [__name__]}, {"SPIDER_LOADER_CLASS": OwnLoader}]
)
def test_the_offered_spiders_load_but_are_not_listed(own):
    settings = Settings(ADDON | own)
    for _ in ("a first runner", "another with the same settings"):
        loader = copy.copy(CrawlerRunner(settings).spider_loader)

        assert loader.list() == ["mine"]
        for name in ("mine", "forms", "wrapper"):
            assert loader.load(name).name == name
        with pytest.raises(KeyError, match="other"):
            loader.load("other")
