"""Where the ``forms`` spider may go: which sites, which links and how many pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK
from scrapy.linkextractors import IGNORED_EXTENSIONS

from vidas.documents.actions import is_action, is_action_url
from vidas.documents.page import Hit, Page
from vidas.urls import site_of

Site = tuple[str, int | None]

#: In `Request.meta`: the URL that the user gave, and whether the request was counted as a page.
GIVEN, _COUNTED = "vidas_given", "vidas_counted"
_FILES = tuple(f".{extension}" for extension in IGNORED_EXTENSIONS)
_MAX_LINKS = 5000


class Bounds:
    """The sites that the spider was given, and what it has fetched and refused on them."""

    def __init__(self, urls: Iterable[str], pages: int) -> None:
        self._sites = {site for url in urls if (site := site_of(url))}
        self._pages = pages
        self._fetched: Counter[Site | None] = Counter()
        #: The URLs that were not followed because they seem to do something.
        self.refused: set[str] = set()

    def site(self, url: str) -> Site | None:
        """The given site that `url` is on, or on a subdomain of."""
        if site := site_of(url):
            names, port = site[0].split("."), site[1]
            parents = ((".".join(names[start:]), port) for start in range(len(names)))
            return next((parent for parent in parents if parent in self._sites), None)
        return None

    def has_room(self, url: str) -> bool:
        return self._fetched[self.site(url)] < self._pages

    def count(self, url: str) -> None:
        self._fetched[self.site(url)] += 1

    def links(self, page: Page) -> Iterator[Hit]:
        """The page's links and frames that may be followed, each once."""
        found: dict[str, list[Hit]] = {}
        for element in page.root.iter("a", "area", "iframe", "frame"):
            target = element.get("src" if element.tag in ("iframe", "frame") else "href")
            if target and len(found) < _MAX_LINKS:
                url = page.resolve(target)
                found.setdefault(url, []).append(Hit(element, url))
        for url, hits in found.items():
            if not self.site(url) or urlsplit(url).path.lower().endswith(_FILES):
                continue
            if any(map(is_action, hits)):
                self.refused.add(url)
            elif self.has_room(url):
                yield hits[0]


class _Middleware:
    def __init__(self, crawler: Crawler) -> None:
        spider: Any = crawler.spider
        self._bounds: Bounds = spider.bounds

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class RedirectGuard(_Middleware):
    """Applies the rules for links to a redirect, before its target's site is asked anything."""

    def process_request(self, request: Request) -> None:
        if not request.meta.get("redirect_urls"):
            return
        if request.callback is NO_CALLBACK and urlsplit(request.url).path.endswith("/robots.txt"):
            return  # A site's rules hold wherever it keeps them.
        if not self._bounds.site(request.url):
            raise IgnoreRequest(
                f"it redirects to another site, {request.url}. Give that address to crawl it"
            )
        if is_action_url(request.url.partition("?")[0]):
            self._bounds.refused.add(request.url)
            raise IgnoreRequest(
                f"it redirects to {request.url}, which seems to log out or change something"
            )


class PageLimit(_Middleware):
    """Counts pages as they are downloaded. A retry or a redirect is the same page."""

    def process_request(self, request: Request) -> None:
        if request.callback is NO_CALLBACK or request.meta.get(_COUNTED):
            return
        if GIVEN not in request.meta and not self._bounds.has_room(request.url):
            raise IgnoreRequest("the page limit is reached")
        request.meta[_COUNTED] = True
        self._bounds.count(request.url)
