"""The six promises of docs/architecture.md."""

import json
import signal
import sqlite3
import zlib

import pytest
import scrapy

from tests.support import shop
from tests.support.project import Bug, in_order
from tests.support.shop import Base, Shop, extract
from tests.support.web import Reply

RIGHT = in_order(shop.products())
WITHOUT_PRICE = shop.OLD.replace('<p class="price">{price}</p>', "")

SPIDER_FILE = """
import scrapy

class Spider(scrapy.Spider):
    name = "shop"

    async def start(self):
        yield scrapy.Request(self._url)

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.parse_item)

    def parse_item(self, response):
        '''
        @url URL/item/1
        @returns items 1
        '''
        yield {
            "name": response.css('h1.name::text').get(),
            "price": response.css('p.price::text').get(),
            "maker": response.css('a.maker::text').get(),
        }
"""


@pytest.fixture
def learned(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    return project


@pytest.fixture
def spider_file(project, web):
    path = project.folder / "spider.py"
    path.write_text(SPIDER_FILE.replace("URL", web.url))
    return path


class TestNeverWorseThanPlainScrapy:
    def test_a_healthy_crawl_makes_the_same_requests_and_exports_the_same_items(self, project, web):
        web.pages = shop.pages(lambda number: WITHOUT_PRICE if number % 4 == 3 else shop.OLD)
        crawls = [
            project.crawl(Shop, {"CONCURRENT_REQUESTS": 1}, plain=plain)
            for plain in (True, False, False)
        ]

        assert [crawl.verdict for crawl in crawls] == [None, "learning", "healthy"]
        assert all(
            (crawl.items, crawl.requests) == (crawls[0].items, crawls[0].requests)
            for crawl in crawls
        )

    @pytest.mark.parametrize(
        "where",
        [
            "vidas.store.run_recorder.RunRecorder.load_sites",
            "vidas.monitor.callback.CallbackMonitor.check",
            "vidas.monitor.repair_job.RepairJob.review",
            "vidas.crawl.source.caller",
            "vidas.monitor.query_stats.CallbackStats.add",
            "vidas.monitor.site.SiteMonitor.add_item",
            "vidas.store.incidents.save",
        ],
    )
    def test_a_bug_is_one_error_and_the_crawl_goes_on(self, learned, web, where):
        web.pages = shop.pages(WITHOUT_PRICE)

        crawl = learned.crawl(Shop, prepare=Bug(where))

        assert in_order(crawl.items) == in_order(item | {"price": None} for item in RIGHT)
        assert (crawl.verdict, len(crawl.errors)) == ("unchecked", 1)
        assert learned.vidas("status").exit_code == 1
        assert "ZeroDivisionError" in learned.ask("status")[0]["reason"]

    @pytest.mark.parametrize("fault", ["damaged", "locked", "not a folder"])
    def test_a_store_that_cannot_be_used_is_one_error(self, learned, fault):
        file, settings = learned.state / "vidas.sqlite3", {}
        other = sqlite3.connect(file)
        if fault == "damaged":
            file.write_bytes(b"not a database" * 100)
        elif fault == "locked":
            other.execute("BEGIN EXCLUSIVE")
        else:
            settings = {"VIDAS_DIR": str(file / "below")}

        crawl = learned.crawl(Shop, settings, prepare=_be_impatient)

        assert (in_order(crawl.items), crawl.verdict, len(crawl.errors)) == (RIGHT, "unchecked", 1)
        assert str(file) in crawl.errors[0]
        assert "Traceback" not in crawl.log
        other.close()


def _be_impatient():
    from vidas.store import database

    database._PATIENCE = 0.2


class Positional(Shop):
    def parse_item(self, response):
        yield {"price": response.css("dd::text").get(), "name": response.css("h1::text").get()}


def test_empty_rather_than_wrong(project, web):
    price, maker = "<dt>Price</dt><dd>{price}</dd>", "<dt>Maker</dt><dd>{maker}</dd>"
    web.pages = shop.pages(f"<h1>{{name}}</h1><dl>{price}{maker}</dl>")
    project.crawl(Positional)
    web.pages = shop.pages(f"<h1>{{name}}</h1><dl>{maker}</dl>")

    applied, suggested = (
        project.crawl(Positional),
        project.crawl(Positional, {"VIDAS_REPAIR": "suggest"}),
    )

    assert ({item["price"] for item in applied.items}, applied.verdict) == ({None}, "broken")
    assert all(item["price"] for item in suggested.items)
    assert [repair["replacement"] for repair in project.ask("repairs")] == [None]


class Badged(Shop):
    def parse_item(self, response):
        yield extract(response) | {"is_on_sale": bool(response.css("span.sale"))}


class TestQuietWhenHealthy:
    @pytest.mark.parametrize(
        "after",
        [
            shop.pages(numbers=range(100, 130)),
            shop.pages(
                '<main class="wide"><h4>Seen on TV</h4>'
                f"{shop.OLD.replace('Maker:', 'Made by')}</main>"
            ),
            shop.pages(shop.OLD + '<span class="sale">Sale</span><s class="old-price">$120.00</s>'),
        ],
        ids=["new records, and a sale ends", "restyled", "everything on sale"],
    )
    def test_a_site_that_lives(self, project, web, after):
        web.pages = shop.pages(
            lambda number: shop.OLD + '<span class="sale">Sale</span>' * (number % 2)
        )
        project.crawl(Badged)
        web.pages = after

        crawl = project.crawl(Badged)

        assert (crawl.verdict, crawl.counts()) == ("healthy", (0, 0, 0))

    def test_the_users_edits(self, project, web, spider_file):
        web.pages = shop.pages()
        project.crawl(spider_file)
        code = spider_file.read_text().replace('"maker"', '"brand"').replace("h1.name", "h1")
        spider_file.write_text(
            code.replace(
                "response.css('p.price::text').get()", "float(response.css('p::text').get()[1:])"
            )
        )

        crawls = [project.crawl(spider_file) for _ in range(2)]

        assert [(crawl.verdict, crawl.counts()) for crawl in crawls] == [("healthy", (0, 0, 0))] * 2
        current = project.ask("baselines")[0]
        assert current["fields"] == ["brand", "name", "price"]
        assert "css('h1.name::text')" not in current["queries"]

    def test_an_edit_that_breaks_a_field_is_not_blamed_on_the_site(self, project, web, spider_file):
        web.pages = shop.pages()
        project.crawl(spider_file)
        spider_file.write_text(spider_file.read_text().replace("p.price", "p.prize"))

        project.crawl(spider_file)

        assert project.incidents() == [("spider-error", ["price"])]

    def test_pasting_the_repairs_in_ends_the_incident(self, project, web, spider_file):
        web.pages = shop.pages()
        project.crawl(spider_file)
        web.pages = shop.pages(shop.NEW)
        project.crawl(spider_file)
        for repair in project.ask("repairs"):
            spider_file.write_text(
                spider_file.read_text().replace(repair["query"], repair["replacement"])
            )

        crawl = project.crawl(spider_file)

        assert (in_order(crawl.items), crawl.verdict, crawl.counts()) == (
            RIGHT,
            "healthy",
            (0, 0, 0),
        )
        assert (project.incidents(), project.ask("repairs")) == ([], [])
        web.pages = shop.pages()
        assert in_order(project.crawl(spider_file).items) == RIGHT


class TestOneIncidentPerCause:
    def test_however_many_fields_pages_and_runs(self, learned, web):
        web.pages = shop.pages(
            shop.NEW.replace('<b class="price-now">{price}</b>', ""), shop.NEW_LINK
        )

        crawls = [learned.crawl(Shop) for _ in range(3)]

        assert [(crawl.verdict, crawl.stats["vidas/incidents"]) for crawl in crawls] == [
            ("broken", n) for n in (1, 0, 0)
        ]
        (incident,) = learned.ask("incidents")
        assert (incident["cause"], incident["fields"], incident["runs"]) == (
            "redesign",
            ["maker", "name", "price"],
            3,
        )
        name = next(alarm for alarm in incident["alarms"] if alarm["field"] == "name")
        assert name["before"]
        assert name["after"][0]["url"].startswith(f"{web.url}/item/")
        lines = [
            json.loads(line) for line in (learned.state / "alarms.jsonl").read_text().splitlines()
        ]
        assert [(line["incident"], line["cause"]) for line in lines] == [
            (incident["id"], "redesign")
        ] * 12

    def test_another_cause_is_another_incident(self, learned, web):
        renamed = shop.OLD.replace('"name"', '"product-name"')
        web.pages = shop.pages(renamed)
        learned.crawl(Shop)
        web.pages = shop.pages(renamed.replace('<p class="price">{price}</p>', ""))
        learned.crawl(Shop)
        assert learned.incidents() == [("redesign", ["name"]), ("field-gone", ["price"])]

        web.pages = shop.pages(renamed)
        learned.crawl(Shop)
        assert learned.incidents() == [("redesign", ["name"])]


class TestNeverLearnFromDamage:
    @pytest.mark.parametrize(
        ("pages", "verdict"),
        [
            ({"/": shop.framed("")}, "learning"),
            (shop.pages(numbers=range(3)) | {"/": shop.pages()["/"]}, "broken"),
        ],
        ids=["empty", "mostly errors"],
    )
    def test_a_bad_first_run_is_refused(self, project, web, pages, verdict):
        web.pages = pages

        crawl = project.crawl(Shop)

        assert (crawl.verdict, project.ask("baselines")) == (verdict, [])
        assert "No baseline yet" in crawl.log

    def test_the_first_baseline_is_provisional(self, learned):
        learned.crawl(Shop)

        assert [baseline["provisional"] for baseline in learned.ask("baselines")] == [False, True]

    def test_damage_never_becomes_normal(self, learned, web):
        web.pages = shop.pages(WITHOUT_PRICE)
        assert [learned.crawl(Shop).verdict for _ in range(5)] == ["broken"] * 5

        web.pages = shop.pages(shop.NEW)
        assert in_order(learned.crawl(Shop).items) == RIGHT

    def test_a_limited_run_teaches_fields_and_not_counts(self, project, web):
        web.pages = shop.pages(numbers=range(60))
        limited = {"CLOSESPIDER_ITEMCOUNT": 12, "CONCURRENT_REQUESTS": 1}
        assert [project.crawl(Shop, s).verdict for s in (limited, {}, limited, limited)] == [
            "learning"
        ] + ["healthy"] * 3

        web.pages = shop.pages(numbers=range(14))
        project.crawl(Shop)
        assert project.incidents() == [("pagination", [])]

    @pytest.mark.parametrize(
        ("number", "verdict"), [(signal.SIGINT, "unfinished"), (signal.SIGKILL, None)]
    )
    def test_an_interrupted_run_teaches_nothing(self, learned, web, number, verdict):
        page = web.pages["/item/20"]
        web.pages["/item/20"] = lambda: learned.send(number) or page

        assert learned.crawl(Shop, {"CONCURRENT_REQUESTS": 1}).verdict == verdict
        assert (learned.ask("status")[0]["verdict"], learned.vidas("status").exit_code) == (
            "unfinished",
            3,
        )
        assert (len(learned.ask("baselines")), learned.incidents()) == (1, [])

    def test_scrapys_commands_for_trying_things_record_nothing(self, project, web, spider_file):
        web.pages = shop.pages()
        (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = settings")
        settings = (
            'SPIDER_MODULES = ["spider"]\nADDONS = {"vidas.Addon": 500}\n'
            "HTTPPROXY_ENABLED = False\n"
        )
        (project.folder / "settings.py").write_text(
            settings + "TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False"
        )
        url, name, store = (
            f"{web.url}/item/1",
            shop.product(1)["name"],
            project.folder / ".scrapy/vidas/vidas.sqlite3",
        )

        assert name in project.scrapy("fetch", url)
        assert name in project.scrapy("shell", url, "-c", "response.text")
        assert name in project.scrapy("parse", url, "--spider", "shop", "-c", "parse_item")
        assert "Ran 1 contract" in project.scrapy("check")
        assert not store.exists()
        assert f"Created a new store at {store}" in project.scrapy(
            "crawl", "shop", "-a", f"_url={web.url}"
        )


class TestEverythingCanBeSeenAndUndone:
    def test_a_repair_knows_its_pages_and_can_be_rejected(self, learned, web):
        web.pages = shop.pages(shop.NEW)
        learned.crawl(Shop)
        repair = next(
            repair["id"] for repair in learned.ask("repairs") if repair["fields"] == ["price"]
        )
        (touched,) = learned.ask("repairs", "show", repair)["touched"]
        assert sorted(touched["urls"]) == sorted(
            web.url + path for path in web.pages if path != "/"
        )

        assert learned.vidas("repairs", "reject", repair).exit_code == 0
        assert learned.ask("incidents")[0]["mended"] is False
        crawl = learned.crawl(Shop)

        assert in_order(crawl.items) == in_order(item | {"price": None} for item in RIGHT)
        assert (
            crawl.verdict,
            crawl.stats["vidas/incidents"],
            len(learned.ask("repairs", "--all")),
        ) == ("broken", 0, 3)
        assert "no replacement but a rejected one" in crawl.log

    def test_a_baseline_can_be_reset_and_rolled_back(self, learned, web):
        web.pages = shop.pages(WITHOUT_PRICE)
        learned.crawl(Shop)

        learned.vidas("baselines", "reset", "shop")
        assert learned.incidents() == []
        assert [learned.crawl(Shop).verdict for _ in range(2)] == ["learning", "healthy"]

        learned.vidas("baselines", "rollback", "shop", 1)
        web.pages = shop.pages(shop.NEW)
        assert in_order(learned.crawl(Shop).items) == RIGHT


class Private(Base):
    async def start(self):
        for number in range(self._failures):
            yield scrapy.Request(f"{self._url}/{number}".replace("://", "://ann:hunter1@"))
        yield scrapy.Request(
            self._url, cookies={"id": "hunter3"}, headers={"Authorization": "Bearer hunter4"}
        )

    def parse(self, response):
        for link in response.css("a.item::attr(href)").getall():
            yield response.follow(f"{link}?password=hunter2", self.parse_item)

    def parse_item(self, response):
        yield extract(response) | {"url": response.url}


def test_no_secret_is_stored(project, web):
    headers = Reply().headers | {"Set-Cookie": "a=hunter7"}
    for design, failures in ((shop.OLD, 0), (shop.NEW, 8)):
        site = shop.pages(design + '<a href="ftp://bob:hunter5@files/?token=hunter6">Files</a>')
        web.pages = {
            path + "?password=hunter2" * (path != "/"): Reply(site[path], 200, headers)
            for path in site
        }
        crawl = project.crawl(Private, password="hunter8", _failures=failures)

    assert sorted(cause for cause, _ in project.incidents()) == ["redesign", "unreachable"]
    assert "hunter2" in crawl.items[0]["url"]
    with sqlite3.connect(project.state / "vidas.sqlite3") as store:
        kept = [
            zlib.decompress(body) for (body,) in store.execute("SELECT body FROM vidas_samples")
        ]
    kept += [path.read_bytes() for path in project.state.rglob("*") if path.is_file()]
    assert not any(b"hunter" in content for content in kept)
