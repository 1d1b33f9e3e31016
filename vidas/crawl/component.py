"""What vidas's middlewares and pipelines have in common."""

from __future__ import annotations

from typing import Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler

from vidas.crawl import _compat
from vidas.crawl.extension import Extension
from vidas.crawl.limits import LimitLog
from vidas.monitor.baseline import kind_of


class Component:
    """A Scrapy component that works with the add-on's `Extension`."""

    def __init__(self, crawler: Crawler) -> None:
        found = (getattr(addon, "_extension", None) for addon in crawler.addons.addons)
        self._extension = next(one for one in found if isinstance(one, Extension))
        self._boundary = self._extension.boundary
        self._crawler = crawler
        self._limits = LimitLog()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Return the component for a crawler that has the add-on."""
        return cls(crawler)


def item_kind(item: object, request: Request | None, spider: Spider) -> str:
    """Return the kind of an item that came of this request, or of none."""
    return kind_of(item, _compat.callback_name(request, spider) if request else "start")
