"""Held pages are neither lost nor doubled, however the crawl ends and whatever the spider keeps."""

import threading
from collections import Counter
from functools import wraps

import pytest
import scrapy
from scrapy.exceptions import CloseSpider
from scrapy.extensions import closespider

from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Base, Shop, extract, product

MANY = range(80)


def redesign(project, spider=Shop, numbers=range(24), padding=""):
    project.web.pages = shop.pages(shop.OLD + padding, numbers=numbers)
    assert project.crawl(spider).verdict == "learning"
    project.web.pages = shop.pages(shop.NEW + padding, numbers=numbers)


def assert_one_right_item_for_each_page(crawl):
    fetched = [
        int(request.split("/")[-1].split()[0]) for request in crawl.requests if "/item/" in request
    ]
    assert fetched
    assert len(set(fetched)) == len(fetched)
    assert in_order(crawl.items) == in_order(map(product, fetched))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"CONCURRENT_REQUESTS": 1},
        {"DOWNLOAD_DELAY": 0.05, "CONCURRENT_REQUESTS_PER_DOMAIN": 1},
        {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"},
        {"TWISTED_REACTOR_ENABLED": False},
    ],
    ids=["default", "one at a time", "delayed", "without asyncio", "without a reactor"],
)
def test_natural_end(project, settings):
    redesign(project)

    crawl = project.crawl(Shop, settings)

    assert_one_right_item_for_each_page(crawl)
    assert (len(crawl.items), crawl.verdict, crawl.stats["response_received_count"]) == (
        24,
        "repaired",
        25,
    )


@pytest.mark.parametrize("limit", ["CLOSESPIDER_ITEMCOUNT", "CLOSESPIDER_PAGECOUNT"])
def test_a_limit_is_overshot_by_no_more_than_in_plain_scrapy(project, limit):
    redesign(project, numbers=MANY)
    settings = {limit: 3, "CONCURRENT_REQUESTS": 8}
    plain = max(len(project.crawl(Shop, settings, plain=True).items) for _ in range(3))

    crawl = project.crawl(Shop, settings)

    assert_one_right_item_for_each_page(crawl)
    assert crawl.stats["finish_reason"] == limit.lower()
    # Timing decides in either crawl whether the slots are filled once more before the limit is met.
    assert len(crawl.items) <= plain + settings["CONCURRENT_REQUESTS"]


def test_held_pages_do_not_count_as_pages_without_items(project):
    redesign(project, numbers=range(12))

    crawl = project.crawl(Shop, {"CLOSESPIDER_PAGECOUNT_NO_ITEM": 4})

    assert (crawl.stats["finish_reason"], len(crawl.items)) == ("finished", 12)


def _start_the_clock_after_the_index():
    """On a busy machine, the time could be up before any item's page is asked for."""
    start_clock, parse = closespider.CloseSpider.spider_opened, Shop.parse
    clocks = []

    def parse_and_start(spider, response):
        yield from parse(spider, response)
        start_clock(clocks.pop(), spider)

    closespider.CloseSpider.spider_opened = lambda self, spider: clocks.append(self)
    Shop.parse = wraps(parse)(parse_and_start)


def test_a_timeout_flushes_what_is_held(project, web):
    redesign(project, numbers=MANY)
    settings = {"CLOSESPIDER_TIMEOUT": 1, "DOWNLOAD_DELAY": 0.2, "CONCURRENT_REQUESTS": 8}

    crawl = project.crawl(Shop, settings, prepare=_start_the_clock_after_the_index)

    assert_one_right_item_for_each_page(crawl)
    assert crawl.stats["finish_reason"] == "closespider_timeout"


def test_ctrl_c_flushes_what_is_held(project, web):
    redesign(project, numbers=MANY)
    page = web.pages["/item/77"]
    web.pages["/item/77"] = lambda: project.send() or page

    crawl = project.crawl(Shop)

    assert_one_right_item_for_each_page(crawl)
    assert (crawl.stats["finish_reason"], crawl.verdict) == ("shutdown", "unfinished")
    assert len(crawl.items) < len(MANY)


class Quitting(Shop):
    def parse_item(self, response):
        yield extract(response)
        raise CloseSpider("enough")


def test_a_spider_that_closes_itself(project):
    redesign(project, numbers=MANY)

    assert_one_right_item_for_each_page(project.crawl(Quitting))


class Raising(Shop):
    def parse_item(self, response):
        yield {name: value.strip() for name, value in extract(response).items()}


class RaisingEarly(Shop):
    def parse_item(self, response):
        return {name: value.strip() for name, value in extract(response).items()}


class Remembering(Shop):
    seen = set()

    def parse_item(self, response):
        if response.url not in self.seen:
            self.seen.add(response.url)
            yield extract(response)


class Mutating(Base):
    def parse(self, response):
        for link in response.css("a.item"):
            yield response.follow(
                link, self.parse_item, cb_kwargs={"calls": []}, meta={"once": True}
            )

    def parse_item(self, response, calls):
        calls.append(response.meta.pop("once"))
        if calls == [True]:
            yield extract(response)


class Posting(Base):
    async def start(self):
        for number in range(24):
            yield scrapy.Request(
                f"{self._url}/item/{number}", method="POST", body="order=1", dont_filter=True
            )

    def parse(self, response):
        yield extract(response)


@pytest.mark.parametrize("spider", [Raising, RaisingEarly, Remembering, Mutating, Posting])
def test_each_callback_runs_once_and_with_its_repairs(project, spider):
    redesign(project, spider)

    crawl = project.crawl(spider)

    assert_one_right_item_for_each_page(crawl)
    assert (len(crawl.items), crawl.verdict, crawl.errors) == (24, "repaired", [])


@pytest.mark.parametrize("spider", [Raising, RaisingEarly])
def test_without_a_repair_a_callback_raises_as_it_would_have(project, web, spider):
    redesign(project, spider)
    web.pages = shop.pages(shop.OLD.replace('<p class="price">{price}</p>', ""))

    crawl = project.crawl(spider)

    assert (crawl.items, crawl.stats["spider_exceptions/AttributeError"]) == ([], 24)
    assert project.incidents() == [("field-gone", ["price"])]


def test_large_pages_do_not_stall_the_crawl(project):
    redesign(project, numbers=MANY, padding=f"<script>{'x' * 150_000}</script>")

    crawl = project.crawl(Shop, {"CONCURRENT_REQUESTS": 100, "CONCURRENT_REQUESTS_PER_DOMAIN": 100})

    assert_one_right_item_for_each_page(crawl)
    assert len(crawl.items) == len(MANY)


class SlowReviews:
    """A pipeline that lets no review end before eight items have passed."""

    def __init__(self):
        from vidas.monitor.repair_job import RepairJob

        self.items, self.have_passed, run = 0, threading.Event(), RepairJob.review
        RepairJob.review = lambda *arguments: self.have_passed.wait() and run(*arguments)

    def process_item(self, item):
        self.items += 1
        if self.items == 8:
            self.have_passed.set()
        return item


def test_a_page_waits_no_longer_than_the_timeout(project):
    redesign(project, numbers=range(8))

    crawl = project.crawl(Shop, {"VIDAS_HOLD_TIMEOUT": "0.5", "ITEM_PIPELINES": {SlowReviews: 100}})

    assert crawl.items == [dict.fromkeys(product(0))] * 8
    assert crawl.verdict == "broken"
    assert "8 passed before it was repaired" in crawl.log
    assert in_order(project.crawl(Shop).items) == in_order(shop.products(range(8)))


def test_a_page_that_is_only_odd_by_itself_goes_on_unchanged(project, web):
    web.pages = shop.pages(numbers=MANY)
    project.crawl(Shop)
    web.pages["/item/40"] = web.pages["/item/40"].replace('class="price"', 'class="price-was"')

    crawl = project.crawl(Shop)

    assert Counter(item["price"] is None for item in crawl.items) == {False: 79, True: 1}
    assert (crawl.verdict, crawl.counts()) == ("healthy", (0, 0, 0))
