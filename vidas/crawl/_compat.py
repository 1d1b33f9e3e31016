"""All that vidas takes from Scrapy and parsel without their documentation's word for it.

`selectors` also counts on parsel making hits of the class of the selector that found them. The
tests in ``tests/crawl/test_compat.py`` fail if any of this changes.
"""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any, TypeVar
from weakref import WeakSet

from parsel import Selector
from scrapy import Request, Spider, signals
from scrapy.commands import ScrapyCommand
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import BaseSettings
from scrapy.spiders import CrawlSpider, SitemapSpider
from scrapy.utils.sitemap import Sitemap

from vidas.crawl.older_scrapy import adapt

S = TypeVar("S", bound=Selector)

#: The slot in which a selector keeps its element.
ROOT_SLOT: Any = getattr(Selector, "root", property())
_DEBUGGING_COMMANDS = {f"scrapy.commands.{name}" for name in ("shell", "fetch", "parse", "check")}


def changed_hook() -> str:
    """Return a private name that watching pages depends on, and that has changed, if one has."""
    response = TextResponse("data:,", body=b"<p></p>", encoding="utf-8")
    selector = response.selector
    works = {
        "Selector.root": inspect.ismemberdescriptor(ROOT_SLOT),
        "Selector._default_namespaces": hasattr(Selector, "_default_namespaces"),
        "Selector._expr": "_expr" in inspect.signature(Selector).parameters,
        "TextResponse._cached_selector": cached_selector(response) is selector,
        "CrawlSpider._callback": hasattr(CrawlSpider, "_callback"),
        "ExecutionEngine._download": hasattr(ExecutionEngine, "_download"),
    }
    return next((name for name, does_work in works.items() if not does_work), "")


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def is_debugging_command() -> bool:
    """Return whether this process runs one of Scrapy's commands for trying things out."""
    # Only the call stack tells.
    for frame in _callers(sys._current_frames().get(threading.main_thread().ident or 0)):
        command = frame.f_locals.get("cmd")
        kinds = type(command).__mro__ if isinstance(command, ScrapyCommand) else ()
        if any(kind.__module__ in _DEBUGGING_COMMANDS for kind in kinds):
            return True
    return False


def spider_arguments(crawler: Crawler) -> dict[str, Any]:
    """Return the spider's arguments, positional ones by number.

    Call it as add-ons load: Scrapy keeps them nowhere but on the call stack.
    """
    for frame in _callers(sys._getframe()):
        is_crawl = frame.f_code.co_name in ("crawl", "crawl_async")
        if is_crawl and frame.f_locals.get("self") is crawler:
            positional = enumerate(frame.f_locals.get("args", ()))
            named = frame.f_locals.get("kwargs", {})
            return {str(index): value for index, value in positional} | dict(named)
    return {}


def callback_name(request: Request, spider: Spider) -> str:
    """Return a name for the request's callback that stays the same from run to run."""
    callback: Any = request.callback
    # A CrawlSpider's rules all share one method.
    is_shared = callback == getattr(spider, "_callback", NO_CALLBACK) and "rule" in request.meta
    if isinstance(spider, CrawlSpider) and is_shared:
        callback = spider._rules[request.meta["rule"]].callback
        if callback is None:
            return f"rule {request.meta['rule']}"
    while hasattr(callback, "func"):  # functools.partial
        callback = callback.func
    if callback is None:
        return "parse"
    return str(getattr(callback, "__name__", type(callback).__name__))


def callback_named(name: str, spider: Spider) -> tuple[Any, dict[str, Any]]:
    """Return the callback that `callback_name` gives this name, if any, and the meta it needs."""
    if isinstance(spider, CrawlSpider):
        for meta in ({"rule": index} for index in range(len(spider._rules))):
            if callback_name(Request("data:,", spider._callback, meta=meta), spider) == name:
                return spider._callback, meta
    # Scrapy's own kinds of spider do their work before ``parse``.
    return spider._parse if name == "parse" else getattr(spider, name, None), {}


def sitemap_urls(spider: SitemapSpider, request: Request, response: Response) -> list[str]:
    """Return the URLs of the pages that a response lists, if it is one of the spider's sitemaps."""
    if request.callback != spider._parse_sitemap:
        return []
    try:
        sitemap = Sitemap(spider._get_sitemap_body(response) or b"")
        return [entry["loc"] for entry in sitemap] if sitemap.type == "urlset" else []
    except Exception:  # The spider meets the same fault, which is then its own.
        return []


def is_resumed(job_folder: str | None) -> bool:
    """Return whether the crawl carries on from one that was paused with this ``JOBDIR``."""
    return bool(job_folder and Path(job_folder, "requests.queue").exists())


def scheduler_of(crawler: Crawler) -> Any:
    """Return the crawl's scheduler, or None if it has none yet."""
    engine = crawler.engine
    if hasattr(engine, "scheduler"):
        return engine.scheduler
    slot = getattr(engine, "_slot", None) or getattr(engine, "slot", None)
    return slot.scheduler if slot else None


def offsite_filter(crawler: Crawler) -> Any:
    """Return the downloader middleware that drops offsite requests, if the crawl has one."""
    # Scrapy has it from 2.11.2 on, and a way to ask for it from 2.12 on.
    middlewares = crawler.engine.downloader.middleware.middlewares if crawler.engine else ()
    return next((one for one in middlewares if hasattr(one, "should_follow")), None)


def add_component(settings: BaseSettings, name: str, component: type, priority: int) -> None:
    """Add `component` to the component priority dictionary `name`, unless it is there already."""
    # Scrapy's own method for this imports every entry. One that is switched off need not exist, and
    # one that imports Twisted's reactor must not load before Scrapy has installed it.
    adapt(component)
    listed = settings.getdict(name)
    if component not in listed:
        listed.setdefault(f"{component.__module__}.{component.__qualname__}", priority)
        settings.set(name, listed, settings.getpriority(name) or 0)


def user_pipelines(crawler: Crawler) -> tuple[type, ...]:
    """Return the classes of the crawl's item pipelines in their order, without vidas's own."""
    classes = map(type, crawler.engine.scraper.itemproc.middlewares)
    return tuple(kind for kind in classes if not kind.__module__.startswith("vidas."))


def has_own_namespaces(selector: Selector) -> bool:
    """Return whether namespaces were registered on the selector."""
    return selector.namespaces != Selector._default_namespaces


def cached_selector(response: object) -> Selector | None:
    """Return the selector that a response has made so far, without making one."""
    return getattr(response, "_cached_selector", None)


def cache_selector(response: TextResponse, selector: Any) -> None:
    """Make `selector` the one that the response's queries run on."""
    response._cached_selector = selector


def make_hit(kind: type[S], node: object, xpath: str) -> S:
    """Return a selector for a node that `xpath` found, as parsel would make it."""
    return kind(root=node, _expr=xpath, type="html")


class InlineRequests:
    """The requests downloaded with ``engine.download_async``, whose responses get no callback.

    A downloader middleware cannot tell: such a request looks like one for ``parse``. The engine
    passes every request to ``_download``, redirected and retried ones too.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._requests = WeakSet[Request]()
        crawler.signals.connect(self._wrap_engine, signals.spider_opened)

    def __contains__(self, request: Request) -> bool:
        return request in self._requests

    def _wrap_engine(self) -> None:
        engine: Any = self._crawler.engine
        if (download := getattr(engine, "_download", None)) is None:
            return  # `changed_hook` has noticed, and no page is watched.

        def noting(request: Request) -> Any:
            if sys._getframe(1).f_code.co_name in ("download_async", "download"):
                self._requests.add(request)
            else:
                self._requests.discard(request)
            return download(request)

        engine._download = noting
