"""Holding every request to robots.txt.

Of several requests that wait for the file, Scrapy 2.19 checks only the first two.
"""

from __future__ import annotations

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware


class RobotsRecheck:
    """Follows Scrapy's own middleware and asks it again, now that the file has come."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if robots := self._crawler.get_downloader_middleware(RobotsTxtMiddleware):
            await robots.process_request(request)
