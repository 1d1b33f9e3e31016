"""Losses that neither the counts nor the items can show, and pages that only look like them."""

import pytest
from scrapy.exceptions import CloseSpider

from tests.crawl.test_repairing import Rows, listing, old_pager
from tests.support import shop
from tests.support.shop import Shop, extract, framed

ROW = f'<li class="book">{shop.OLD}</li>'


@pytest.mark.parametrize("settings", [{"CLOSESPIDER_ITEMCOUNT": 15}, {"VIDAS_CHECK_COUNTS": False}])
def test_a_list_that_turns_into_an_empty_shell(project, web, settings):
    web.pages = listing(ROW, old_pager)
    project.crawl(Rows, settings)
    web.pages = {
        "/": framed('<div id="app">Loading the catalogue of all our products, please wait</div>')
    }

    assert (project.crawl(Rows, settings).verdict, len(project.ask("baselines"))) == ("broken", 1)


def test_a_pager_that_vanishes_under_new_arguments(project, web):
    web.pages = listing(ROW, old_pager, pages=6)
    project.crawl(Rows, day="monday")
    web.pages = listing(ROW, lambda page, pages: "<button>More</button>", pages=6)

    project.crawl(Rows, day="tuesday")

    assert project.incidents() == [("pagination", [])]


def test_a_query_that_fails_on_a_few_pages_is_mentioned(project, web):
    web.pages = listing(ROW, old_pager, pages=6)
    project.crawl(Rows)
    web.pages["/?page=3"] = framed(f"<p>Nothing in this aisle today</p>{old_pager(3, 6)}")

    crawl = project.crawl(Rows)

    assert crawl.verdict == "healthy"
    assert "unusual: css('li.book') in " in crawl.log


def test_products_that_are_no_longer_sold_are_not_a_wall(project, web):
    web.pages = shop.pages(numbers=range(40))
    project.crawl(Shop)
    gone = "<p>This product is no longer sold</p>"
    web.pages = shop.pages(lambda number: gone if number % 4 == 0 else shop.OLD, numbers=range(40))

    assert [project.crawl(Shop).verdict for _ in range(2)] == ["healthy"] * 2


class Wary(Shop):
    def parse_item(self, response):
        if "captcha" in response.text:
            raise CloseSpider("banned")
        yield extract(response)


def test_a_spider_that_gives_up_at_a_wall(project, web):
    web.pages = shop.pages()
    project.crawl(Wary)
    web.pages["/item/10"] = "<p>Please solve the captcha</p>"

    crawl = project.crawl(Wary, {"CONCURRENT_REQUESTS": 1})

    assert ("ended early: banned" in crawl.log, project.incidents()) == (True, [("blocked", [])])
