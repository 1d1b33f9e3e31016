"""Past a limit the crawl gives what it would without vidas, with one message and no alarm."""

import pytest

from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Base, Shop, extract
from vidas.documents.limits import MAX_ELEMENTS, MAX_HITS, MAX_NESTING
from vidas.documents.page import MAX_PAGE_BYTES
from vidas.monitor.page import MAX_QUERIES


def told(crawl):
    """The messages about limits."""
    return [line for line in crawl.log.splitlines() if "[vidas.crawl.limits]" in line]


class Tagged(Shop):
    def parse_item(self, response):
        yield extract(response) | {"has_tags": bool(response.css("u::text").getall())}


EXCESSES = {
    "more than 10 MB": f"<!--{' ' * MAX_PAGE_BYTES}-->",
    "more than 300,000 elements": "<br>" * MAX_ELEMENTS,
    "nested more than 1,000 deep": "<div>" * MAX_NESTING,
    "more than 50,000 rows": "<u>tag</u>" * MAX_HITS,
}


@pytest.mark.parametrize("message", EXCESSES)
def test_pages_past_a_limit_are_left_alone(project, web, message):
    web.pages = shop.pages(
        lambda number: f"{shop.OLD}<u>tag</u>{EXCESSES[message] * (number in (0, 20))}"
    )

    first, second = project.crawl(Tagged), project.crawl(Tagged)

    assert (first.verdict, second.verdict, second.stats["vidas/items_checked"]) == (
        "learning",
        "healthy",
        24,
    )
    for crawl in (first, second):
        assert in_order(crawl.items) == in_order(
            [item | {"has_tags": True} for item in shop.products()]
        )
        assert [message in line for line in told(crawl)] == [True]


def test_a_page_past_a_limit_is_not_repaired_and_one_within_it_is(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    web.pages = shop.pages(
        lambda number: "<div>" * (MAX_NESTING - (10 if number else 0)) + shop.NEW
    )

    crawl = project.crawl(Shop)

    assert in_order(crawl.items) == in_order(
        [dict.fromkeys(shop.product(0)), *shop.products(range(1, 24))]
    )
    assert (len(told(crawl)), crawl.errors) == (1, [])


class Improvising(Shop):
    def parse_item(self, response, count=MAX_QUERIES // 20):
        for number in range(count):
            response.xpath(f"//a[@href='{response.url}/{number}']")
        yield extract(response)


class Flooding(Improvising):
    def parse_item(self, response):
        yield from super().parse_item(response, 0)
        if response.url.endswith("/5"):
            list(super().parse_item(response, MAX_QUERIES + 20))


@pytest.mark.parametrize("spider", [Improvising, Flooding])
def test_queries_made_for_one_page_do_not_crowd_out_the_others(project, web, spider):
    web.pages = shop.pages()
    first = project.crawl(spider)
    assert [
        "parse_item has run more than 500 distinct queries" in line for line in told(first)
    ] == [True]
    assert len(project.ask("baselines")[0]["queries"]) == 4
    assert project.crawl(spider).verdict == "healthy"
    web.pages = shop.pages(shop.NEW)

    assert in_order(project.crawl(spider).items) == in_order(shop.products())


class Swelling(Base):
    def parse(self, response):
        extra = {f"extra {number}": number for number in range(int(response.text))}
        for item in shop.products():
            yield extra | item


def test_fields_pushed_past_the_limit_are_not_taken_to_be_gone(project, web):
    web.pages = {"/": "0"}
    assert told(project.crawl(Swelling)) == []
    web.pages = {"/": "300"}

    crawl = project.crawl(Swelling)

    assert (crawl.verdict, {len(item) for item in crawl.items}) == ("healthy", {303})
    assert ["more than 200 fields" in line for line in told(crawl)] == [True]
