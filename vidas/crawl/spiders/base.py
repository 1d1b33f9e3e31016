"""What the spiders that vidas offers have in common."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler

from vidas.crawl._compat import add_component
from vidas.crawl.older_scrapy import HAS_COROUTINE_HOOKS, without_waiting
from vidas.crawl.spiders.robots import RobotsRecheck
from vidas.errors import VidasError


class OfferedSpider(Spider):
    """A spider whose wrong arguments fail the crawl with a message and no traceback."""

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        try:
            spider = super().from_crawler(crawler, *args, **kwargs)
        except VidasError:
            # Whichever of the two runs the crawl logs what nobody catches.
            for name in ("asyncio", "twisted"):
                logging.getLogger(name).addFilter(_without_traceback)
            raise
        if HAS_COROUTINE_HOOKS:
            add_component(crawler.settings, "DOWNLOADER_MIDDLEWARES", RobotsRecheck, 105)
        return spider

    def start_requests(self) -> Iterator[Request]:
        """Yield what `start` does, for Scrapy before 2.13."""
        return without_waiting(self.start())


def _without_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(error := record.exc_info[1], VidasError):
        record.msg, record.args, record.exc_info = "%s", (str(error),), None
    return True
