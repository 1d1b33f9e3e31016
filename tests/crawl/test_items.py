"""Every kind of item is learned and checked, and leaves as it came."""

import dataclasses
import datetime
from decimal import Decimal

import attrs
import pydantic
import pytest
import scrapy

from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Shop, extract

WITHOUT_MAKER = shop.OLD.replace('<a class="maker">{maker}</a>', "")


@dataclasses.dataclass(frozen=True, slots=True)
class FrozenData:
    name: str
    price: str
    maker: str | None


@attrs.frozen
class FrozenAttrs:
    name: str
    price: str
    maker: str | None


class Validated(pydantic.BaseModel):
    name: str
    price: str
    maker: str | None


class Classic(scrapy.Item):
    name, price, maker, seller, city = (scrapy.Field() for _ in range(5))


class NoteType:
    def process_item(self, item):
        if type(item).__name__ != self.expected:
            raise TypeError(item)
        return item

    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.expected = crawler.spider.kind.__name__
        return pipeline


class Typed(Shop):
    custom_settings = {"ITEM_PIPELINES": {NoteType: 300}}

    def parse_item(self, response):
        yield self.kind(**extract(response))


@pytest.mark.parametrize("kind", [FrozenData, FrozenAttrs, Validated, Classic])
def test_an_item_keeps_its_type_and_fields(project, web, kind):
    web.pages = shop.pages()
    project.crawl(Typed, kind=kind)

    healthy = project.crawl(Typed, kind=kind)
    assert (in_order(healthy.items), healthy.verdict) == (in_order(shop.products()), "healthy")
    assert healthy.stats["vidas/items_checked"] == 24

    web.pages = shop.pages(WITHOUT_MAKER)
    project.crawl(Typed, kind=kind)
    assert project.incidents() == [("field-gone", ["maker"])]


class Nesting(Shop):
    def parse_item(self, response):
        found = extract(response)
        yield Classic(
            price=Decimal(found["price"][1:]),
            seller=Classic(name=found["name"].split(), city=found["maker"]),
            maker=datetime.date(2020, 1, 1) + datetime.timedelta(len(response.text)),
        )


def test_nested_items_lists_numbers_and_dates(project, web):
    web.pages = shop.pages()
    assert [project.crawl(Nesting).verdict for _ in range(2)] == ["learning", "healthy"]
    web.pages = shop.pages(WITHOUT_MAKER)

    project.crawl(Nesting)

    assert project.incidents() == [("field-gone", ["seller.city"])]


class Itemising(Shop):
    async def start(self):
        yield {"started": True}
        yield scrapy.Request(f"{self._url}/missing", errback=lambda failure: [{"failed": True}])
        yield scrapy.Request(self._url)


def test_items_without_a_page_are_checked_too(project, web):
    web.pages = shop.pages()

    crawls = [project.crawl(Itemising) for _ in range(2)]

    assert [(c.verdict, c.stats["vidas/items_checked"]) for c in crawls] == [
        ("learning", 26),
        ("healthy", 26),
    ]
    assert {baseline["site"] for baseline in project.ask("baselines")} == {"127.0.0.1", "(no page)"}


class Idle(Shop):
    async def start(self):
        if not self._is_idle:
            yield scrapy.Request(self._url)


def test_a_spider_that_sends_no_request_is_broken(project, web):
    web.pages = shop.pages()
    project.crawl(Idle, _is_idle=False)

    assert project.crawl(Idle, _is_idle=True).verdict == "broken"
