"""All that vidas takes from Scrapy and parsel without their documentation's word for it.

`selectors` also counts on parsel making hits of the class of the selector that found them. The
tests in ``tests/crawl/test_compat.py`` fail if any of this changes.
"""

from __future__ import annotations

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
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.settings import BaseSettings
from scrapy.spiders import CrawlSpider, SitemapSpider
from scrapy.utils.sitemap import Sitemap

S = TypeVar("S", bound=Selector)

#: The slot in which a selector keeps its element.
ROOT_SLOT: Any = Selector.root  # type: ignore[misc]
_DEBUGGING_COMMANDS = {f"scrapy.commands.{name}" for name in ("shell", "fetch", "parse", "check")}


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
    if isinstance(spider, CrawlSpider) and callback == spider._callback and "rule" in request.meta:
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


def add_component(settings: BaseSettings, name: str, component: type, priority: int) -> None:
    """Add `component` to the component priority dictionary `name`, unless it is there already."""
    # Scrapy's own method for this imports every entry. One that is switched off need not exist, and
    # one that imports Twisted's reactor must not load before Scrapy has installed it.
    listed = settings.getdict(name)
    if component not in listed:
        listed.setdefault(f"{component.__module__}.{component.__qualname__}", priority)
        settings.set(name, listed, settings.getpriority(name) or 0)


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
        download = engine._download

        def noting(request: Request) -> Any:
            if sys._getframe(1).f_code.co_name == "download_async":
                self._requests.add(request)
            else:
                self._requests.discard(request)
            return download(request)

        engine._download = noting
