"""Noticing the requests that Scrapy redirects or drops, and the URLs that no rule matches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK
from scrapy.spiders import CrawlSpider, SitemapSpider

from vidas.crawl import _compat
from vidas.crawl.extension import Extension
from vidas.crawl.selectors import recorder_of, tree_of
from vidas.crawl.sites import SITE_META
from vidas.documents.block_pages import is_login_page
from vidas.monitor.lost_requests import Loss
from vidas.monitor.site import SiteMonitor
from vidas.urls import host_of

#: Of a page's links, this many are compared with a `CrawlSpider`'s rules, on this many index pages.
_LINKS, _INDEX_PAGES = 1000, 20


class LostRequestCounter:
    """Tells each site's monitor of the requests that miss the pages they were meant for."""

    def __init__(self, crawler: Crawler, extension: Extension) -> None:
        self._crawler, self._extension = crawler, extension
        self._offsite: Any = None
        self._index_pages = 0
        crawler.signals.connect(self._find_offsite_filter, signals.spider_opened)
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._dropped, signals.request_dropped)
        crawler.signals.connect(self._downloaded, signals.response_downloaded)

    def note_response(self, site: SiteMonitor, request: Request, response: Response) -> None:
        """Count the redirect that led to a response, and the URLs in it that no rule matches."""
        lost = site.traffic.lost
        if earlier := request.meta.get("redirect_urls"):
            loss = Loss.LOGIN if _is_login_in_place_of_content(response) else Loss.ELSEWHERE
            lost.note(loss, request.url, earlier[0])
        for url in self._unmatched_urls(request, response):
            lost.note(Loss.UNMATCHED_URL, url, response.url)

    def _unmatched_urls(self, request: Request, page: Response) -> Iterator[str]:
        spider = self._crawler.spider
        if isinstance(spider, SitemapSpider):
            patterns = [re.compile(pattern) for pattern, _ in spider.sitemap_rules]
            if all(pattern.pattern for pattern in patterns):
                urls = _compat.sitemap_urls(spider, request, page)
                yield from (url for url in urls if not any(p.search(url) for p in patterns))
        elif isinstance(spider, CrawlSpider) and isinstance(page, HtmlResponse):
            is_wanted = self._index_pages < _INDEX_PAGES and _is_index(spider, request)
            if is_wanted and recorder_of(page):
                self._index_pages += 1
                yield from _unmatched_links(spider, page)

    def _find_offsite_filter(self) -> None:
        with self._extension.boundary:
            self._offsite = _compat.offsite_filter(self._crawler)

    def _scheduled(self, request: Request, spider: Spider) -> None:
        # Scrapy sends no signal for a request that the offsite filter drops, so ask the filter.
        with self._extension.boundary:
            is_exempt = request.dont_filter or request.meta.get("allow_offsite")
            if self._offsite and not is_exempt and not self._offsite.should_follow(request, spider):
                is_redirect = "redirect_urls" in request.meta
                self._note(Loss.OFFSITE if is_redirect else Loss.OFFSITE_LINK, request)

    def _dropped(self, request: Request) -> None:
        with self._extension.boundary:
            if earlier := request.meta.get("redirect_urls"):
                self._note(Loss.LOOP if request.url in earlier else Loss.DUPLICATE, request)

    def _downloaded(self, response: Response, request: Request) -> None:
        # Nor is there a signal for a redirect past REDIRECT_MAX_TIMES.
        with self._extension.boundary:
            if request.meta.get("redirect_ttl") == 0 and 300 <= response.status < 400:
                self._note(Loss.LOOP, request)

    def _note(self, loss: Loss, request: Request) -> None:
        session = self._extension.session
        # An offsite request that no page led to would otherwise start a site of its own.
        is_stray = loss is Loss.OFFSITE_LINK and SITE_META not in request.meta
        if session is None or request.callback is NO_CALLBACK or is_stray:
            return
        if site := session.sites.of(request):
            origin = request.meta.get("redirect_urls", [""])[0]
            site.traffic.lost.note(loss, request.url, origin)


def _is_login_in_place_of_content(response: Response) -> bool:
    # Many sites have a login form on every page.
    recorder = recorder_of(response)
    return recorder is not None and recorder.has_anomalies and is_login_page(recorder.page)


def _is_index(spider: CrawlSpider, request: Request) -> bool:
    """Return whether a request is for a start page, or for one that is read only for its links."""
    indexes = [number for number, rule in enumerate(spider.rules) if not rule.callback]
    return request.callback is None or request.meta.get("rule") in indexes


def _unmatched_links(spider: CrawlSpider, page: HtmlResponse) -> Iterator[str]:
    """Yield the page's links to its own host that the ``allow`` of no rule matches."""
    allowed = [getattr(rule.link_extractor, "allow_res", ()) for rule in spider.rules]
    patterns = [pattern for its in allowed for pattern in its]
    anchors = tree_of(page).iterfind(".//a[@href]") if patterns else ()
    for link in dict.fromkeys(anchor.attrib["href"] for anchor in islice(anchors, _LINKS)):
        with suppress(ValueError):  # Not every link is a URL.
            url = page.urljoin(link)
            if host_of(url) == host_of(page.url) and not any(p.search(url) for p in patterns):
                yield url
