"""Each of these fails if Scrapy or parsel changes something undocumented that vidas stands on.

`is_debugging_command` is held by the test of Scrapy's commands in test_promises.py.
"""

from functools import partial

import pytest
import scrapy
from parsel import Selector
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule
from scrapy.utils.test import get_crawler

from tests.support import shop
from vidas.crawl import _compat


class Witness:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.spider.found = {
            "arguments": _compat.spider_arguments(crawler),
            "is_trial": _compat.is_debugging_command(),
        }
        return cls()


class Reporting(shop.Base):
    def __init__(self, region, **kwargs):
        super().__init__(**kwargs)

    def parse(self, response):
        yield self.found


@pytest.mark.parametrize(
    "reactor", ["asyncioreactor.AsyncioSelectorReactor", "selectreactor.SelectReactor"]
)
def test_a_spiders_arguments_can_be_read_as_add_ons_load(project, web, reactor):
    web.pages = {"/": "Hello"}
    settings = {"ADDONS": {Witness: 1}, "TWISTED_REACTOR": f"twisted.internet.{reactor}"}

    crawl = project.crawl(Reporting, settings, region="north")

    assert crawl.items == [{"arguments": {"region": "north", "_url": web.url}, "is_trial": False}]


class Ruled(CrawlSpider):
    name = "ruled"
    rules = [
        Rule(LinkExtractor(allow="list")),
        Rule(LinkExtractor(allow="item"), callback="parse_item"),
    ]

    def parse_item(self, response):
        pass


def test_rules_are_told_apart_by_their_callbacks():
    spider = Ruled.from_crawler(get_crawler(Ruled, {"TWISTED_REACTOR_ENABLED": False}))
    response = HtmlResponse("http://shop.test/", body=b'<a href="/list">1</a><a href="/item">2</a>')
    requests = [*spider._requests_to_follow(response), scrapy.Request(response.url)]
    requests.append(scrapy.Request(response.url, partial(spider.parse_item)))

    assert [_compat.callback_name(r, spider) for r in requests] == [
        "rule 0",
        "parse_item",
        "parse",
        "parse_item",
    ]


def test_parsel_builds_hits_of_the_selectors_own_class():
    class Own(Selector):
        pass

    assert type(Own("<p>a</p>").css("p")[0].xpath("text()")[0]) is Own


def test_namespaces_of_the_users_own_are_noticed():
    selector = Selector("<p>a</p>")
    assert not _compat.has_own_namespaces(selector)
    selector.register_namespace("x", "urn:x")
    assert _compat.has_own_namespaces(selector.css("p")[0])


def test_a_resumed_job_is_told_from_a_new_one(project, web):
    web.pages = shop.pages(numbers=range(60))
    project.crawl(shop.Shop)
    job = {"JOBDIR": str(project.folder / "job"), "CONCURRENT_REQUESTS": 1}
    assert not _compat.is_resumed(job["JOBDIR"])

    first = project.crawl(shop.Shop, job | {"CLOSESPIDER_ITEMCOUNT": 45})
    assert _compat.is_resumed(job["JOBDIR"])
    second = project.crawl(shop.Shop, job)

    assert (len(first.items) + len(second.items), second.verdict) == (60, "healthy")


def forget_a_private_name():
    del CrawlSpider._callback


def test_after_a_hook_has_changed_items_are_still_verified(project, web):
    assert _compat.changed_hook() == ""
    crawls = []
    for design in (shop.OLD, shop.NEW):
        web.pages = shop.pages(design)
        crawls.append(project.crawl(shop.Shop, prepare=forget_a_private_name))

    assert [crawl.verdict for crawl in crawls] == ["learning", "broken"]
    assert crawls[0].log.count("CrawlSpider._callback is not as vidas knows it") == 1
    assert (crawls[0].errors, crawls[1].stats["vidas/repairs"]) == ([], 0)
