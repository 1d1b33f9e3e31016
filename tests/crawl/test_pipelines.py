"""Crawls with pipelines of the user's, a schema, and code that waits for the verdict."""

import asyncio

import pytest
from scrapy.exceptions import DropItem

from tests.support import shop
from tests.support.shop import Shop
from vidas import verdict_reached

TWISTED = {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"}


class Faulty:
    """Leaves items alone, until the setting FAULT says otherwise."""

    def __init__(self, crawler):
        self.fault = crawler.settings.get("FAULT")

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    async def process_item(self, item):
        if self.fault == "drop":
            raise DropItem("not for sale")
        if self.fault == "wait":
            await asyncio.sleep(0.01)
        return item | {"price": None} if self.fault else item


class Marked:
    def process_item(self, item):
        return item | {"name": item["name"] + "!"}


def test_pipelines_that_never_changed_an_item_start_to_empty_a_field(project, web):
    web.pages = shop.pages(numbers=range(30))
    settings = {"ITEM_PIPELINES": {Faulty: 300}}
    project.crawl(Shop, settings)

    verdicts = [project.crawl(Shop, settings | {"FAULT": "wait"}).verdict for _ in range(2)]

    assert (verdicts, project.incidents()) == (["broken"] * 2, [("pipeline", ["price"])])
    project.vidas("incidents", "accept", 1)
    assert project.crawl(Shop, settings | {"FAULT": "wait"}).verdict == "healthy"


def test_drops_are_counted_on_a_reactor_without_asyncio(project, web):
    web.pages = shop.pages(numbers=range(10))

    crawl = project.crawl(Shop, {"ITEM_PIPELINES": {Faulty: 300}, "FAULT": "drop"} | TWISTED)

    assert project.incidents() == [("pipeline", [])]
    for text in ("dropped 10 of 10 items", "DropItem: not for sale", "test_pipelines.py:"):
        assert text in crawl.log


def test_the_schema_judges_exported_items_and_the_quarantine_keeps_them_as_yielded(project, web):
    web.pages = shop.pages(numbers=range(10))
    name = shop.product(3)["name"]
    schema = {"properties": {"name": {"not": {"const": f"{name}!"}}}}
    settings = {"ITEM_PIPELINES": {Marked: 300}, "VIDAS_SCHEMA": schema, "VIDAS_QUARANTINE": True}

    crawl = project.crawl(Shop, settings)

    assert (len(crawl.items), project.incidents()) == (9, [("bad-values", ["name"])])
    assert f'"{name}"' in project.vidas("quarantine", "export").stdout


class Curious(Shop):
    @classmethod
    def from_crawler(cls, crawler, **arguments):
        spider = super().from_crawler(crawler, **arguments)
        crawler.signals.connect(spider.judged, verdict_reached)
        return spider

    async def judged(self, verdict):
        self.crawler.stats.set_value("heard", verdict)


@pytest.mark.parametrize(
    ("settings", "verdict"), [({}, "learning"), ({"VIDAS_SCHEMA": {"type": "thing"}}, "unchecked")]
)
def test_the_spider_hears_the_verdict(project, web, settings, verdict):
    web.pages = shop.pages(numbers=range(3))

    crawl = project.crawl(Curious, settings)

    assert (crawl.stats["heard"], len(crawl.items)) == (verdict, 3)
    assert len(crawl.errors) == (verdict == "unchecked")
