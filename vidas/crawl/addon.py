"""The add-on: ``ADDONS = {"vidas.Addon": 500}``."""

from __future__ import annotations

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from vidas.crawl import _compat
from vidas.crawl._compat import add_component
from vidas.crawl.extension import Extension
from vidas.crawl.forms import FormCollector
from vidas.crawl.middlewares import DownloaderMiddleware, SpiderMiddleware
from vidas.crawl.pipelines import ExportPipeline, ItemPipeline
from vidas.crawl.selectors import record_item_loaders
from vidas.crawl.spiders.loader import offer_spiders

__all__ = ["Addon"]

#: Below any priority that a project gives: the last to see a response or a callback's output, and
#: the first to see an item.
_FIRST = -1_000_000
_LAST = -_FIRST


class Addon:
    """Verifies a spider's items and repairs its queries, as the ``VIDAS_*`` settings say."""

    def __init__(self, extension: Extension) -> None:
        self._extension = extension

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Return the add-on, unless the command or the spider has nothing to verify."""
        if _compat.is_debugging_command() or not is_watched(crawler):
            raise NotConfigured
        return cls(Extension(crawler))

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        """Let the project run the ``forms`` and ``wrapper`` spiders."""
        offer_spiders(settings)

    def update_settings(self, settings: BaseSettings) -> None:
        """Add the middlewares and the pipelines."""
        add_component(settings, "DOWNLOADER_MIDDLEWARES", DownloaderMiddleware, _FIRST)
        add_component(settings, "SPIDER_MIDDLEWARES", SpiderMiddleware, _FIRST)
        add_component(settings, "ITEM_PIPELINES", ItemPipeline, _FIRST)
        add_component(settings, "ITEM_PIPELINES", ExportPipeline, _LAST)
        # Next to the spider, where it sees the responses that callbacks see.
        add_component(settings, "SPIDER_MIDDLEWARES", FormCollector, 1000)
        record_item_loaders()


def is_watched(crawler: Crawler) -> bool:
    """Return whether the spider's pages have enough in common to learn from."""
    return getattr(crawler.spidercls, "vidas_watch", True)
