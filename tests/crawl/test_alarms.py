"""Alarms about values and counts, and what an operator can do about them."""

import json
import signal

import pytest
import scrapy
from scrapy.exceptions import CloseSpider

from tests.support import shop
from tests.support.project import Bug, in_order
from tests.support.shop import Base, Shop, extract, framed, product
from tests.support.web import Reply


class Api(Base):
    """Follows a chain of JSON pages, so that only its items can tell what is wrong."""

    _stop_at = None

    def parse(self, response, page=1):
        yield from response.json()["items"]
        if page == self._stop_at:
            raise CloseSpider
        if response.json()["more"]:
            yield response.follow(f"/?page={page + 1}", cb_kwargs={"page": page + 1})


def api(items, size=20, charset="utf-8"):
    items, site = list(items), {}
    for page, start in enumerate(range(0, len(items) or 1, size), 1):
        body = json.dumps({"items": items[start : start + size], "more": start + size < len(items)})
        site["/" if page == 1 else f"/?page={page}"] = Reply(
            body, headers={"Content-Type": "application/json"}
        )
    return site


def many(count=200, start=0, **changes):
    return [product(number) | changes for number in range(start, start + count)]


@pytest.fixture
def learned(project, web):
    web.pages = api(many())
    assert project.crawl(Api).verdict == "learning"
    return project


def test_a_cancelled_run_and_a_banned_one_teach_nothing(learned, web):
    assert (learned.crawl(Api, _stop_at=1).verdict, learned.incidents()) == ("unfinished", [])
    web.pages["/?page=2"] = Reply("Go away", 403)
    assert (learned.crawl(Api).verdict, learned.incidents()) == ("broken", [("blocked", [])])
    assert len(learned.ask("baselines")) == 1

    web.pages = api(many())
    crawl = learned.crawl(Api)

    assert (crawl.verdict, crawl.counts(), learned.incidents()) == ("healthy", (0, 0, 0), [])


def test_a_site_that_is_down(learned, web):
    web.pages = {"/": Reply("Oops", 500)}

    assert (learned.crawl(Api).verdict, learned.incidents()) == ("broken", [("unreachable", [])])


class Search(Base):
    def parse(self, response):
        yield from map(extract, response.css("li.result"))


def results(count):
    rows = "".join(f'<li class="result">{shop.OLD.format(**item)}</li>' for item in many(count))
    return {"/": framed(f"<ul>{rows}</ul>" if count else '<p class="none">No matches</p>')}


@pytest.mark.parametrize(("sizes", "verdict"), [((3, 0, 5, 1), "healthy"), ((3,), "broken")])
def test_no_items_is_an_incident_only_for_a_spider_that_always_had_some(
    project, web, sizes, verdict
):
    for size in sizes:
        web.pages = results(size)
        assert (project.crawl(Search).verdict == "broken") == (size == 0)
    web.pages = results(0)

    crawl = project.crawl(Search)

    assert (crawl.verdict, len(project.incidents())) == (verdict, verdict == "broken")


def test_too_little_evidence_is_said(project, web):
    web.pages = results(3)
    project.crawl(Search)

    assert "Too few values to judge the shape of: maker, name, price." in project.crawl(Search).log


def test_pages_that_repeat(learned, web):
    web.pages = api(many(20) * 10)

    crawl = learned.crawl(Api)

    assert (len(crawl.items), learned.incidents(), len(learned.ask("baselines"))) == (
        200,
        [("pagination", [])],
        1,
    )
    assert "the records repeat" in crawl.log


def test_garbled_text_is_reported_and_new_accents_are_not(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    accented = {
        path: page.replace("Works", "Café").replace("Tools", "Müller")
        for path, page in shop.pages().items()
    }
    web.pages = {
        path: Reply(page, headers={"Content-Type": "text/html; charset=latin-1"})
        for path, page in accented.items()
    }

    crawl = project.crawl(Shop)
    assert project.incidents() == [("bad-values", ["maker"])]
    assert "encoding" in crawl.log
    assert "Abara CafÃ©" in {item["maker"] for item in crawl.items}
    assert len(project.ask("baselines")) == 1

    web.pages = accented
    assert (project.crawl(Shop).verdict, project.incidents()) == ("healthy", [])


def test_an_alarm_in_a_long_run_is_logged_and_stored_before_the_run_ends(learned, web):
    web.pages = api(many(300) + many(500, start=300, price=None))
    web.pages["/?page=40"] = lambda: learned.send(signal.SIGKILL) or "gone"

    crawl = learned.crawl(Api)

    assert "Alarm on 127.0.0.1: price is empty" in crawl.log
    assert [(status["verdict"], status["alarms"]) for status in learned.ask("status")] == [
        ("unfinished", 1)
    ]


class Bare(Base):
    def parse(self, response):
        for row in response.css("li"):
            yield {"name": row.css("h3::text").get(), "price": row.css("p::text").get()}
        yield from response.follow_all(css="a.next")


def test_the_verifiers_alarm_leads_to_a_suggestion(project, web):
    """The query still finds a price in every row, and only the whole run shows that it is stuck.

    That could be a sale at one price, so the other price is not used until it is accepted.
    """

    def serve(row):
        for page in range(12):
            rows = "".join(row.format(**item) for item in many(50, start=50 * page))
            pager = f'<a class="next" href="/?page={page + 1}">Next</a>' * (page < 11)
            web.pages[f"/?page={page}" if page else "/"] = framed(f"<ul>{rows}</ul>{pager}")

    serve("<li><h3>{name}</h3><p>{price}</p></li>")
    project.crawl(Bare)
    serve('<li><h3>{name}</h3><p>$14.95</p><p class="price">{price}</p></li>')

    crawl = project.crawl(Bare)

    assert "Alarm on 127.0.0.1: price is stuck on '$14.95'" in crawl.log
    assert ({item["price"] for item in crawl.items}, crawl.verdict) == ({"$14.95"}, "broken")
    [repair] = project.ask("repairs")
    assert (repair["replacement"], repair["state"]) == ("css('p.price::text')", "suggested")
    project.vidas("repairs", "accept", repair["id"])
    again = project.crawl(Bare)
    right = [{"name": item["name"], "price": item["price"]} for item in many(600)]
    assert (again.items, again.verdict) == (right, "healthy")


def test_counts_are_kept_for_each_set_of_arguments(project, web):
    def crawl(size, settings=None, **arguments):
        web.pages = api(many(size), size=200)
        return project.crawl(Api, settings, **arguments).verdict

    assert [crawl(200, region="north", _job="a"), crawl(12, region="south")] == [
        "learning",
        "healthy",
    ]
    assert [crawl(12, region="north", _job="b"), crawl(0, region="west")] == ["broken", "broken"]
    assert crawl(12, {"VIDAS_CHECK_COUNTS": "0"}, region="north") == "healthy"


class TwoKinds(Shop):
    def parse(self, response):
        yield from super().parse(response)
        yield from ({"label": text} for text in response.css("li ::text, b::text").getall())


def test_one_kind_of_item_cannot_vanish_behind_another(project, web):
    filler = "".join(f"<b>{item['name']}</b>" for item in many(100))
    web.pages = shop.pages() | {"/": shop.pages()["/"].replace("</ul>", f"</ul>{filler}")}
    project.crawl(TwoKinds)
    web.pages["/"] = web.pages["/"].replace("<a class", "<u class").replace("href=", "title=")

    crawl = project.crawl(TwoKinds)

    assert (len(crawl.items), crawl.verdict) == (124, "broken")
    assert "the run gave 0 'dict from parse_item' items, where 24 are usual" in crawl.log


class TwoSites(Shop):
    async def start(self):
        yield scrapy.Request(f"{self._url}/")
        yield scrapy.Request(f"{self._url}/other".replace("127.0.0.1", "localhost"))


def test_each_site_has_its_own_baseline_and_a_redirect_starts_none(project, web):
    def serve(design):
        other = shop.pages(design, numbers=range(100, 124))
        web.pages = other | shop.pages() | {"/moved": other["/"]}
        web.pages["/other"] = Reply(status=302, headers={"Location": f"{web.url}/moved"})

    serve(shop.OLD)
    project.crawl(TwoSites)
    serve(shop.NEW)

    crawl = project.crawl(TwoSites)

    assert in_order(crawl.items) == in_order(shop.products([*range(24), *range(100, 124)]))
    assert [incident["site"] for incident in project.ask("incidents")] == ["localhost"]


def test_sites_past_the_limit_go_unwatched(project, web):
    web.pages = shop.pages() | {"/other": shop.pages()["/"]}

    crawl = project.crawl(TwoSites, {"VIDAS_MAX_SITES": 1})

    assert (
        len(crawl.items),
        crawl.stats["vidas/items_checked"],
        crawl.log.count("VIDAS_MAX_SITES"),
    ) == (48, 24, 1)


def test_an_ignored_field_raises_nothing(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    web.pages = shop.pages(shop.OLD.replace('<p class="price">{price}</p>', ""))

    assert project.crawl(Shop, {"VIDAS_IGNORE_FIELDS": "price"}).counts() == (0, 0, 0)
    assert project.crawl(Shop).verdict == "broken"


def test_the_sensitivity_moves_the_bar(learned, web):
    web.pages = api(
        item | ({"price": None} if number % 4 == 0 else {}) for number, item in enumerate(many())
    )

    assert [learned.crawl(Api, {"VIDAS_SENSITIVITY": knob}).verdict for knob in ("3", "1")] == [
        "broken",
        "healthy",
    ]


def test_a_published_method_can_be_picked(learned, web):
    settings = {"VIDAS_METHOD": "fave:knn"}
    assert learned.crawl(Api, settings).verdict == "healthy"
    web.pages = api(item | {"price": item["name"]} for item in many())

    learned.crawl(Api, settings)

    assert [fields for _, fields in learned.incidents()] == [["price"]]


def test_an_accepted_redesign_keeps_its_repairs(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    web.pages = shop.pages(shop.NEW)
    project.crawl(Shop)
    project.vidas("incidents", "accept", 1)

    for crawl in (project.crawl(Shop), project.crawl(Shop)):
        assert (in_order(crawl.items), crawl.verdict) == (in_order(shop.products()), "healthy")
        assert crawl.counts() == (0, 0, 3)
    assert [repair["state"] for repair in project.ask("repairs")] == ["accepted"] * 3


class TestQuarantine:
    ON = {"VIDAS_QUARANTINE": True}
    SUSPECT = many(5, start=500, price=None)

    @pytest.fixture
    def kept(self, learned, web):
        web.pages = api(many() + self.SUSPECT)
        crawl = learned.crawl(Api, self.ON)
        assert (in_order(crawl.items), crawl.stats["vidas/quarantined"]) == (in_order(many()), 5)
        web.pages = api(many())
        return learned

    def test_suspect_items_can_be_listed_and_exported(self, kept):
        assert all(
            record["reasons"][0].startswith("price is empty") for record in kept.ask("quarantine")
        )
        exported = kept.vidas("quarantine", "export").stdout.splitlines()
        assert in_order(map(json.loads, exported)) == in_order(self.SUSPECT)

    def test_released_items_reach_the_next_feed_once(self, kept):
        kept.vidas("quarantine", "discard", 1)
        rest = [json.loads(line) for line in kept.vidas("quarantine", "export").stdout.splitlines()]
        kept.vidas("quarantine", "release", "--spider", "shop")

        feeds = [kept.crawl(Api, self.ON).items for _ in range(2)]

        assert len(rest) == 4
        assert [in_order(feed) for feed in feeds] == [in_order(many() + rest), in_order(many())]
        assert kept.ask("quarantine") == []

    def test_released_items_outlast_a_run_that_fails(self, kept, web):
        kept.vidas("quarantine", "release", "--spider", "shop")
        web.pages = {}
        assert kept.crawl(Api, self.ON).verdict == "broken"

        web.pages = api(many())

        assert in_order(kept.crawl(Api, self.ON).items) == in_order(many() + self.SUSPECT)
        assert kept.ask("quarantine") == []

    def test_an_item_that_cannot_be_kept_is_not_dropped(self, learned, web):
        web.pages = api(many() + self.SUSPECT)

        crawl = learned.crawl(Api, self.ON, prepare=Bug("vidas.store.quarantine.add"))

        assert (len(crawl.items), crawl.verdict) == (205, "unchecked")
