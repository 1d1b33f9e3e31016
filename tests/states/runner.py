"""Crawling many seeds' sites in one process, and comparing each run with plain Scrapy's."""

import gc
import importlib
import json
import logging
import shutil
import sys
import tempfile
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from scrapy import Request, signals
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.http import HtmlResponse
from scrapy.settings import default_settings
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.reactor import install_reactor

from tests.states.site import Site
from tests.states.spider import SpiderCode
from tests.states.theme import Theme
from tests.support.project import PROCESSES, QUIET
from tests.support.web import Web
from vidas.store.database import Database

# Only what these sites need is on, as a crawl of a few pages is mostly start-up.
_SETTINGS = QUIET | {
    # Scrapy starts this many tasks for each response.
    "CONCURRENT_ITEMS": 4,
    "EXTENSIONS_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "DOWNLOAD_HANDLERS_BASE": {"http": default_settings.DOWNLOAD_HANDLERS_BASE["http"]},
    "SPIDER_MIDDLEWARES_BASE": {"scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": 50},
}


@dataclass
class Output:
    """A run's items as JSON and its requests' paths, each with how often it came."""

    items: Counter
    requests: Counter


@dataclass
class Run:
    """A real crawl, beside what the spider gives without vidas."""

    expected: Output
    found: Output
    verdict: str | None
    alarms: int
    #: What vidas logged.
    log: str

    @property
    def is_quiet(self):
        return self.verdict in ("learning", "healthy") and not self.alarms

    def problems(self):
        """Return a line for the first item and request that are missing or extra."""
        lines = ["vidas did not check the run"] if self.verdict == "unchecked" else []
        for kind in ("items", "requests"):
            expected, found = getattr(self.expected, kind), getattr(self.found, kind)
            for word, surplus in (("missing", expected - found), ("extra", found - expected)):
                if surplus:
                    lines.append(f"{surplus.total()} {word} {kind}, first {min(surplus)[:300]}")
        return lines


@dataclass
class Result:
    """The runs of one seed."""

    seed: int
    runs: list

    @property
    def has_failed(self):
        return any(run.problems() for run in self.runs)

    def report(self):
        """Return the seed's states and idioms, and each failed run's repairs and differences."""
        site = Site(Theme(self.seed))
        shape, *states = site.describe()
        lines = [f"seed {self.seed}: {shape}", *(f"  state   {state}" for state in states)]
        lines.append(f"  idioms  {'; '.join(SpiderCode(site).idioms)}")
        for number, run in enumerate(self.runs, 1):
            if problems := run.problems():
                repairs = [line.strip() for line in run.log.split("\n") if "(repair " in line]
                lines.append(f"  run {number}   {run.verdict}")
                lines += [f"    {line}" for line in repairs + problems]
        return "\n".join(lines)


def check_seeds(seeds, *, plain=False):
    """Return each seed's `Result`, from a process of its own. With `plain`, vidas is left out."""
    with PROCESSES.Pool(1) as pool:
        return pool.apply_async(run_seeds, (seeds, plain)).get(60 + 30 * len(seeds))


def run_seeds(seeds, plain=False):
    """Return each seed's `Result`. It runs the reactor, which a process can do only once."""
    install_reactor(default_settings.TWISTED_REACTOR)
    from twisted.internet import reactor

    # The collector would go through every imported module's objects again and again.
    gc.freeze()
    outcome = []

    def start(folder, web):
        done = deferred_from_coro(_run_all(seeds, folder, web, plain))
        done.addBoth(outcome.append).addBoth(lambda _: reactor.stop())

    with tempfile.TemporaryDirectory() as folder, Web() as web:
        reactor.callWhenRunning(start, Path(folder), web)
        reactor.run(installSignalHandlers=False)
        web.shutdown()
    if not isinstance(outcome[0], list):
        outcome[0].raiseException()
    return outcome[0]


async def _run_all(seeds, folder, web, plain):
    sys.path.insert(0, str(folder))
    # Spiders that raise are part of the cases.
    logging.getLogger("scrapy").setLevel(logging.CRITICAL)
    logging.getLogger("vidas").setLevel(logging.INFO)
    empty_store = folder / "empty.sqlite3"
    Database(empty_store).prepare()
    results = []
    for seed in seeds:
        site = Site(Theme(seed))
        # vidas reads a spider's source, so it is a real module.
        (folder / f"spider_{seed}.py").write_text(SpiderCode(site).source, "utf-8")
        importlib.invalidate_caches()
        spider = importlib.import_module(f"spider_{seed}").Spider
        state = folder / "state"
        state.mkdir()
        store = shutil.copyfile(empty_store, state / "vidas.sqlite3")
        settings = _SETTINGS | {"VIDAS_DIR": str(state), "VIDAS_STORE": f"sqlite:///{store}"}
        settings["ADDONS"] = {} if plain else {"vidas.Addon": 500}
        runs = []
        for run in range(site.runs):
            web.pages = site.pages(run)
            start_urls = [web.url + path for path in site.start_paths(run)]
            runs.append(await _crawl(spider, start_urls, web, settings))
        results.append(Result(seed, runs))
        shutil.rmtree(state)
    return results


async def _crawl(spider, start_urls, web, settings):
    items, log = Counter(), StringIO()

    def keep(item):
        items[_as_json(item)] += 1

    logging.getLogger("vidas").handlers = [logging.StreamHandler(log)]
    web.requests.clear()
    crawler = AsyncCrawlerRunner(settings).create_crawler(spider)
    crawler.signals.connect(keep, signals.item_scraped)
    await crawler.crawl_async(_start_urls=start_urls)
    return Run(
        expected=_call_directly(spider(start_urls), web),
        found=Output(items, Counter(line.removeprefix("GET ") for line in web.requests)),
        verdict=crawler.stats.get_value("vidas/verdict"),
        alarms=crawler.stats.get_value("vidas/alarms", 0),
        log=log.getvalue(),
    )


def _call_directly(spider, web):
    """Return plain Scrapy's output, by handing Scrapy's own responses to the callbacks."""
    output, seen = Output(Counter(), Counter()), set()
    # As in Scrapy, start requests go past the filter of duplicates.
    waiting = deque(Request(url) for url in spider.start_urls)
    while waiting:
        request = waiting.popleft()
        path = request.url.removeprefix(web.url)
        output.requests[path] += 1
        if path not in web.pages:
            continue
        response = HtmlResponse(request.url, body=web.pages[path], encoding="utf-8")
        # A callback that raises over a missing value keeps what it has yielded.
        with suppress(AttributeError, KeyError):
            for result in (request.callback or spider.parse)(response) or ():
                if not isinstance(result, Request):
                    output.items[_as_json(result)] += 1
                elif result.url not in seen:
                    seen.add(result.url)
                    waiting.append(result)
    return output


def _as_json(item):
    return json.dumps(item, ensure_ascii=False)
