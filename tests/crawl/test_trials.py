"""The items have the last word on a repair, and what falls short of proof is only suggested."""

from collections import Counter

import pytest

from tests.support import shop
from tests.support.shop import Shop, extract

RENAMED = shop.OLD.replace('<p class="price">{price}</p>', '<b class="price-now">{price}</b>')


class Reading(Shop):
    """It takes the price out of the element's markup, which no other element will do for."""

    def parse_item(self, response):
        item = {"name": response.css("h1.name::text").get(), "price": None}
        if markup := response.css("p.price").get():
            item = self.read(item, markup)
        if item:
            yield item


class Raising(Reading):
    def read(self, item, markup):
        return item | {"price": markup.split('"price">')[1].removesuffix("</p>")}


class Silent(Reading):
    def read(self, item, markup):
        return markup.startswith("<p") and item | {"price": markup[17:-4]}


class Spoiling(Reading):
    def read(self, item, markup):
        return item | {"price": markup.removeprefix('<p class="price">').removesuffix("</p>")}


@pytest.mark.parametrize(
    ("spider", "reason"),
    [
        (Raising, "the callback raised IndexError"),
        (Silent, "the callback yielded nothing"),
        (Spoiling, "price holds markup"),
    ],
)
def test_a_repair_that_fails_its_trial_is_withdrawn(project, web, spider, reason):
    web.pages = shop.pages()
    project.crawl(spider)
    web.pages = shop.pages(RENAMED)

    crawl = project.crawl(spider)

    assert crawl.verdict == "broken"
    assert f"its repair was withdrawn, as {reason}" in crawl.log
    assert sum(item["price"] is None for item in crawl.items) >= 21
    assert max(Counter(crawl.requests).values()) == 1
    [repair] = project.ask("repairs")
    assert (repair["state"], repair["doubt"].startswith(reason)) == ("suggested", True)
    assert 2 <= repair["pages"] <= 3

    again = project.crawl(spider)
    assert ([item["price"] for item in again.items], again.verdict) == ([None] * 24, "broken")
    assert len(project.ask("repairs", "--all")) == 1


def test_a_repair_without_proof_is_suggested_and_used_once_accepted(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    web.pages = shop.pages(RENAMED.replace("</b>", "</b><i>Members only</i>"))

    for _ in range(2):
        crawl = project.crawl(Shop)
        assert ({item["price"] for item in crawl.items}, crawl.verdict) == ({None}, "broken")
        assert "only suggested, as 'Members only' is new beside it" in crawl.log
        assert [repair["state"] for repair in project.ask("repairs", "--all")] == ["suggested"]

    assert project.vidas("repairs", "accept", 1).exit_code == 0
    crawl = project.crawl(Shop)
    assert Counter(item["price"] for item in crawl.items) == Counter(
        item["price"] for item in shop.products()
    )
    assert crawl.verdict == "healthy"


def test_accepting_the_incident_does_not_accept_a_repair_without_proof(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    web.pages = shop.pages(RENAMED.replace("</b>", "</b><i>No longer sold</i>"))
    project.crawl(Shop)

    assert "No repair fills price" in project.vidas("incidents", "accept", 1).stdout

    crawl = project.crawl(Shop)
    assert ({item["price"] for item in crawl.items}, crawl.verdict) == ({None}, "healthy")


def test_a_state_that_does_no_damage_is_a_note(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    unsold = RENAMED.replace("</b>", "</b><i>No longer sold</i>")
    web.pages = shop.pages(lambda number: shop.OLD if number % 4 else unsold)

    crawl = project.crawl(Shop)

    assert (crawl.verdict, sum(item["price"] is None for item in crawl.items)) == ("healthy", 6)
    assert "the feed was left alone, as 'No longer sold' is new beside it" in crawl.log


class Marking(Shop):
    def parse_item(self, response):
        yield extract(response) | {"in_stock": bool(response.css("button.buy"))}


def test_a_marker_lost_in_a_redesign_is_not_called_repaired(project, web):
    web.pages = shop.pages(shop.OLD + '<button class="buy">Buy</button>')
    project.crawl(Marking)
    web.pages = shop.pages(shop.NEW + '<button class="buy-now">Buy</button>')

    crawl = project.crawl(Marking)

    assert ({item["in_stock"] for item in crawl.items}, crawl.verdict) == ({False}, "broken")
    assert "the spider only tests whether this query finds anything" in crawl.log


def test_refused_links_are_counted_and_reported(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    web.pages = shop.pages(link=shop.NEW_LINK)
    project.crawl(Shop)
    trap = '<div class="tile"><a href="/item/logout">More</a></div>'
    web.pages["/"] = web.pages["/"].replace("</ul>", f"{trap}</ul>")

    crawl = project.crawl(Shop)

    assert (crawl.stats["vidas/links_refused"], len(crawl.items)) == (1, 24)
    assert f"may log out, delete or buy: {web.url}/item/logout" in crawl.log
