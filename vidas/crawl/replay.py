"""Running a spider's callbacks on stored pages, with no engine, middleware or pipeline."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterator, Mapping
from functools import cached_property
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, TextResponse, XmlResponse
from scrapy.settings import Settings
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.misc import arg_to_iter

from vidas.crawl import _compat
from vidas.crawl.spiders.loader import offer_spiders, spider_loader
from vidas.documents import arguments as spider_arguments
from vidas.errors import NotFoundError, VidasError
from vidas.monitor.baseline import kind_of
from vidas.monitor.replay import CallbackResult, StoredPage
from vidas.safety import describe_error
from vidas.verify.items import flatten
from vidas.words import some_of

_RESPONSES = {"html": HtmlResponse, "xml": XmlResponse, "json": TextResponse}


class _Meta(dict[str, Any]):
    """An empty ``meta`` that notes what it is asked for."""

    def __init__(self) -> None:
        super().__init__()
        self.wanted: set[str] = set()

    @property
    def lacked(self) -> tuple[str, ...]:
        """What it was asked for in vain, as a spider would write it."""
        return tuple(sorted(f"meta[{key!r}]" for key in self.wanted))

    def __missing__(self, key: str) -> Any:
        self.wanted.add(key)
        raise KeyError(key)

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default


class _ReplayedRequest(Request):
    @cached_property
    def meta(self) -> _Meta:
        return _Meta()


class Replayer:
    """Hands pages to one of the project's spiders."""

    def __init__(self, settings: Settings, name: str, arguments: Mapping[str, str]) -> None:
        offer_spiders(settings)
        loader = spider_loader(settings)
        try:
            self._crawler = Crawler(loader.load(name), settings)
        except KeyError:
            raise NotFoundError(
                f"The project has no spider {name!r}. It has: {some_of(loader.list())}."
            ) from None
        self._crawler.stats = MemoryStatsCollector(self._crawler)
        self._arguments = arguments
        spider_arguments.register(arguments.values())

    def new_spider(self) -> Spider:
        """Return a spider that has seen no page, and so skips no record as already seen."""
        try:
            spider = self._crawler.spidercls.from_crawler(self._crawler, **self._arguments)
        except Exception as error:  # The spider is the user's code, and may fail in any way.
            raise VidasError(
                f"The spider does not start: {describe_error(error, '')}. "
                "If it takes arguments, give them with -a NAME=VALUE."
            ) from error
        self._crawler.spider = spider
        return spider

    def run(self, page: StoredPage) -> CallbackResult:
        """Return what the page's callback makes of it now."""
        spider = self.new_spider()
        callback, meta = _compat.callback_named(page.callback, spider)
        if not callable(callback):
            return CallbackResult(error=f"the spider has no callback {page.callback} any more")
        if not meta and (names := _keyword_arguments(getattr(spider, page.callback))):
            return CallbackResult(lacked=tuple(f"cb_kwargs[{n!r}]" for n in names), has_run=False)
        request = _ReplayedRequest(page.url)
        request.meta.update(meta)
        kind = _RESPONSES[page.format]
        response = kind(page.url, body=page.text, encoding="utf-8", request=request)
        try:
            outputs = asyncio.run(_collect(callback, response))
        except Exception as error:
            is_lacking = isinstance(error, KeyError) and request.meta.wanted & set(error.args)
            reason = f"the callback raises {describe_error(error, page.url)}"
            return CallbackResult(error=reason, lacked=request.meta.lacked, has_run=not is_lacking)
        items = [one for one in outputs if one is not None and not isinstance(one, Request)]
        return CallbackResult(
            items=tuple((kind_of(item, page.callback), flatten(item)) for item in items),
            has_requests=any(isinstance(one, Request) for one in outputs),
            lacked=request.meta.lacked,
        )


def _keyword_arguments(callback: Any) -> list[str]:
    """Return the arguments besides the response that a callback cannot do without."""
    return [
        parameter.name
        for parameter in list(inspect.signature(callback).parameters.values())[1:]
        if parameter.default is parameter.empty
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]


async def _collect(callback: Any, response: TextResponse) -> list[object]:
    """Return all that a callback returns or yields, whether or not it is asynchronous."""
    result = callback(response)
    if inspect.isawaitable(result):
        result = await result
    if isinstance(result, AsyncIterator):
        return [output async for output in result]
    return list(arg_to_iter(result))
