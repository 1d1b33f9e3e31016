"""vidas beside a browser, a paused job, the HTTP cache and another crawler."""

import json
import signal

import pytest
from scrapy.loader import ItemLoader

from tests.support import shop
from tests.support.project import QUIET, in_order
from tests.support.servers import CHROMIUM_FLAGS
from tests.support.shop import Base, Shop, extract
from tests.support.web import Web

RIGHT = in_order(shop.products())
FEW = range(8)


class Rendered(Base):
    def parse(self, response):
        meta = {"playwright": True, "playwright_include_page": True}
        yield from response.follow_all(css="a.item", callback=self.parse_item, meta=meta)

    async def parse_item(self, response):
        page = response.meta["playwright_page"]
        title = await page.title()
        await page.close()
        yield extract(response) | {"title": title}


def scripted(design):
    """The shop, with products that only a browser can see."""
    pages = shop.pages(numbers=FEW)
    for number in FEW:
        content = json.dumps(design.format(**shop.product(number))).replace("<", "\\u003c")
        script = (
            f"document.getElementById('content').innerHTML = {content}; "
            "document.currentScript.remove()"
        )
        pages[f"/item/{number}"] = shop.framed("").replace(
            "</body>", f"<script>{script}</script></body>"
        )
    return pages


def test_pages_from_a_browser_are_learned_and_repaired(project, web, chromium):
    settings = {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": chromium, "args": CHROMIUM_FLAGS},
        "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": 120_000,
        # A held page keeps its tab, so other requests count as downloads while they wait for one.
        "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": 4,
    }
    right = in_order(item | {"title": "Shop"} for item in shop.products(FEW))
    web.pages = scripted(shop.OLD)
    first = project.crawl(Rendered, settings)
    web.pages = scripted(shop.NEW)
    second = project.crawl(Rendered, settings)

    assert (in_order(first.items), first.verdict) == (right, "learning")
    assert (in_order(second.items), second.verdict, second.counts()) == (
        right,
        "repaired",
        (3, 1, 3),
    )
    assert second.stats["playwright/page_count"] == len(FEW)


class TestAJobThatIsPausedAndResumed:
    @pytest.fixture
    def legs(self, project, web):
        """Runs one job in two crawls, with Ctrl-C at the sixth product."""

        def run(design):
            job = {"JOBDIR": str(project.folder / "job"), "CONCURRENT_REQUESTS": 4}
            pages, asked = shop.pages(design), []

            def serve(path):
                asked.append(path)
                if len(asked) == 7:
                    project.send(signal.SIGINT)
                return pages[path]

            web.pages = {path: lambda path=path: serve(path) for path in pages}
            crawls = [project.crawl(Shop, job | {"DOWNLOAD_DELAY": 0.1}), project.crawl(Shop, job)]
            assert all(crawl.items for crawl in crawls)
            assert sorted(path for path in asked if path != "/") == sorted(pages.keys() - {"/"})
            assert in_order(crawls[0].items + crawls[1].items) == RIGHT
            return crawls

        web.pages = shop.pages()
        project.crawl(Shop)
        return run

    def test_is_not_taken_for_a_short_run_and_teaches_no_size(self, project, web, legs):
        assert [(crawl.verdict, crawl.counts()) for crawl in legs(shop.OLD)] == [
            ("unfinished", (0, 0, 0)),
            ("healthy", (0, 0, 0)),
        ]
        web.pages = shop.pages(numbers=range(13))
        project.crawl(Shop)
        assert project.incidents() == [("pagination", [])]

    def test_keeps_its_repairs_and_its_one_incident(self, project, legs):
        assert [(crawl.verdict, crawl.counts()) for crawl in legs(shop.NEW)] == [
            ("unfinished", (3, 1, 3)),
            ("repaired", (3, 0, 3)),
        ]
        assert len(project.ask("repairs", "--all")) == 3


class TestTheHttpCache:
    @pytest.fixture
    def cache(self, project):
        return {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(project.folder / "cache")}

    def test_cached_pages_are_repaired_and_stay_as_the_site_gave_them(self, project, web, cache):
        web.pages = shop.pages()
        project.crawl(Shop)
        web.pages = shop.pages(shop.NEW)

        filling = project.crawl(Shop, cache | {"VIDAS_REPAIR": "off"})
        replayed, plain = project.crawl(Shop, cache), project.crawl(Shop, cache, plain=True)

        assert (in_order(replayed.items), replayed.verdict, replayed.requests) == (
            RIGHT,
            "repaired",
            [],
        )
        assert plain.items == filling.items == [dict.fromkeys(RIGHT[0])] * len(RIGHT)

    def test_a_replay_is_healthy(self, project, web, cache):
        web.pages = shop.pages()

        first, second = project.crawl(Shop, cache), project.crawl(Shop, cache)

        assert (first.verdict, second.verdict, second.requests) == ("learning", "healthy", [])
        assert in_order(second.items) == RIGHT


class Loaded(Base):
    """An item loader's class of selector is shared by the whole process."""

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.parse_item)

    def parse_item(self, response):
        loader = ItemLoader({}, response=response)
        for field, query in {"name": "h1.name", "price": "p.price", "maker": "a.maker"}.items():
            loader.add_css(field, f"{query}::text")
        yield {field: next(iter(loader.get_output_value(field)), None) for field in RIGHT[0]}


def _together(folder, crawlers):
    from scrapy.crawler import AsyncCrawlerProcess

    process = AsyncCrawlerProcess(
        QUIET | {"LOG_FILE": str(folder / "crawl.log"), "LOG_LEVEL": "INFO"}
    )
    for number, (name, url, settings) in enumerate(crawlers):
        defaults = {"ADDONS": {"vidas.Addon": 500}, "VIDAS_DIR": str(folder / "state")}
        defaults["FEEDS"] = {str(folder / f"{number}.json"): {"format": "json", "overwrite": True}}
        spider = type("Spider", (Loaded,), {"name": name, "custom_settings": defaults | settings})
        process.crawl(spider, _url=url)
    process.start()


@pytest.fixture
def other_web():
    with Web() as server:
        yield server
        server.shutdown()


@pytest.mark.parametrize("apart", [False, True], ids=["one store", "a store each"])
def test_crawlers_in_one_process_keep_to_themselves(project, web, other_web, apart):
    def run():
        project.run(_together, crawlers)
        return [
            in_order(json.loads((project.folder / f"{number}.json").read_text()))
            for number in range(3)
        ]

    crawlers = [
        ("changing", web.url, {}),
        ("steady", other_web.url, {"VIDAS_DIR": str(project.folder / "other")} if apart else {}),
        ("plain", web.url, {"ADDONS": {}}),
    ]
    web.pages = other_web.pages = shop.pages()
    assert run() == [RIGHT] * 3
    web.pages = shop.pages(shop.NEW)

    assert run() == [RIGHT, RIGHT, [dict.fromkeys(RIGHT[0])] * len(RIGHT)]
    assert [incident["spider"] for incident in project.ask("incidents")] == ["changing"]
    statuses = project.ask("status")
    if apart:
        project.state = project.folder / "other"
        statuses += project.ask("status")
    assert [(s["spider"], s["verdict"], s["items"]) for s in statuses] == [
        ("changing", "repaired", 24),
        ("steady", "healthy", 24),
    ]
