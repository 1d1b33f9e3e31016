"""Which requests are downloaded with ``engine.download_async``, so that no callback gets their responses.

A downloader middleware cannot tell: such a request looks like one for ``parse``. This relies on the engine passing
each request, redirected and retried ones too, to ``_download``. ``tests/crawl/test_inline.py`` fails if that changes.
"""

from __future__ import annotations

import sys
from typing import Any
from weakref import WeakSet

from scrapy import Request, signals
from scrapy.crawler import Crawler


class InlineRequests:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._requests = WeakSet[Request]()
        crawler.signals.connect(self._listen, signals.spider_opened)

    def __contains__(self, request: Request) -> bool:
        return request in self._requests

    def _listen(self) -> None:
        engine: Any = self._crawler.engine
        download = engine._download

        def noting(request: Request) -> Any:
            if sys._getframe(1).f_code.co_name == "download_async":
                self._requests.add(request)
            else:
                self._requests.discard(request)
            return download(request)

        engine._download = noting
