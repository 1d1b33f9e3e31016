"""The middlewares and the pipeline, which turn Scrapy's events into the monitor's."""

from __future__ import annotations

from collections.abc import AsyncIterator
from functools import partial
from typing import Any, Self

from itemadapter import ItemAdapter, is_item
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from vidas.crawl import hooks
from vidas.crawl.collector import freeze_until_closed
from vidas.crawl.inline import InlineRequests
from vidas.crawl.limits import LimitLog
from vidas.crawl.monitor import Monitor
from vidas.crawl.recorder import Recorder
from vidas.crawl.recording import is_recordable, recorder_of, start_recording, tree_of
from vidas.crawl.sites import inherit_site, site_name_of
from vidas.documents.page import MAX_PAGE_BYTES, Page
from vidas.monitor.limits import Limit
from vidas.monitor.page import Sent, Visit
from vidas.monitor.site import SiteMonitor
from vidas.monitor.summary import symptom_of
from vidas.safety import describe_error, printable, scrub
from vidas.verify.alarm import Symptom
from vidas.verify.items import flatten

#: What a query is for is worked out from this many of a page's items and requests.
_ITEMS, _REQUESTS = 12, 1000
_SCRAPY_META = frozenset({"depth", "rule", "link_text", "vidas_site"})


class _Component:
    def __init__(self, crawler: Crawler) -> None:
        monitors = (getattr(addon, "_monitor", None) for addon in crawler.addons.addons)
        self._monitor = next(monitor for monitor in monitors if isinstance(monitor, Monitor))
        self._crawler = crawler
        self._limits = LimitLog()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class DownloaderMiddleware(_Component):
    """Counts each request's outcome, and examines pages before their callbacks see them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._inline = InlineRequests(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        with self._monitor.fuse:
            if site := self._count(request):
                if symptom := symptom_of(response.status):
                    site.traffic.note(symptom, f"HTTP {response.status}", scrub(response.url))
                elif isinstance(response, HtmlResponse) and request not in self._inline:
                    if len(response.body) <= MAX_PAGE_BYTES:
                        return await self._watch(site, response.request or request, response)
                    self._limits.page(Limit.SIZE, response.url)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        with self._monitor.fuse:
            is_ignored = isinstance(exception, IgnoreRequest)
            if (not is_ignored or "robots.txt" in str(exception)) and (
                site := self._count(request)
            ):
                symptom = Symptom.BLOCKED if is_ignored else Symptom.UNREACHABLE
                site.traffic.note(
                    symptom, describe_error(exception, request.url), scrub(request.url)
                )

    def _count(self, request: Request) -> SiteMonitor | None:
        """Requests with no callback, such as those for robots.txt and for media files, are not the spider's."""
        site = (
            self._monitor.site(request)
            if self._monitor.is_watching and request.callback is not NO_CALLBACK
            else None
        )
        if site:
            site.traffic.requests += 1
        return site

    async def _watch(self, site: SiteMonitor, request: Request, response: HtmlResponse) -> Response:
        if not is_recordable(response):
            return response
        monitor = self._monitor
        guard = site.guard(hooks.callback_name(request, monitor.spider))
        visit = Visit(Page(response.text, scrub(response.url), parse=partial(tree_of, response)))
        guard.admit(visit)
        await monitor.hold.pass_through(guard, visit)
        if monitor.is_watching:
            site.start_visit(visit)
            start_recording(
                response,
                Recorder(site, guard, visit, type(monitor.spider), monitor.fuse, self._limits),
            )
        return response


class SpiderMiddleware(_Component):
    """Notes what a callback yields, and which page each item came from."""

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        for item in self._monitor.quarantine.released() if self._monitor.is_watching else ():
            yield item
        async for output in start:
            yield output

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        monitor, recorder = self._monitor, recorder_of(response)
        async for output in result:
            with monitor.fuse:
                if monitor.is_watching and output is not None and response.request:
                    self._note(output, response, response.request, recorder)
            yield output
        with monitor.fuse:
            if monitor.is_watching and recorder:
                recorder.end()
                monitor.hold.note_progress()

    def _note(
        self, output: object, response: Response, request: Request, recorder: Recorder | None
    ) -> None:
        if recorder:
            recorder.visit.has_output = True
        if not isinstance(output, Request):
            self._monitor.origins.put(output, request, response.url)
            if recorder and recorder.wants_items and len(recorder.visit.items) < _ITEMS:
                recorder.visit.items.append(flatten(output))
            if recorder and recorder.visit.trials and len(recorder.visit.checked) < _ITEMS:
                kind = _kind_of(output, request, self._monitor.spider)
                recorder.visit.checked.append(recorder.site.check_for_trial(kind, flatten(output)))
            return
        inherit_site(output, site_name_of(request))
        if recorder is None:
            return
        visit = recorder.visit
        if len(visit.requests) < _REQUESTS or output.method != "GET":
            payload = (
                ""
                if output.method == "GET"
                else f"{output.headers!r} {output.body[:100_000].decode(errors='replace')}"
            )
            visit.requests.append(Sent(scrub(output.url), output.method == "GET", payload))
            if (
                recorder.wants_items
                and len(visit.carried) < _ITEMS
                and (carried := _carried(output))
            ):
                visit.carried.append(flatten(carried))


def _kind_of(item: object, request: Request | None, spider: Spider) -> str:
    """Return the name under which an item's like are learned."""
    if not isinstance(item, dict):
        return type(item).__name__
    # One spider's dicts may be books in one callback and authors in another.
    callback = hooks.callback_name(request, spider) if request else "start"
    return f"{type(item).__name__} from {callback}"


def _carried(request: Request) -> dict[str, Any]:
    """What the callback hands on. An item in the making goes by its fields' names."""
    values: dict[str, Any] = {}
    for name, value in (request.meta | request.cb_kwargs).items():
        if name not in _SCRAPY_META:
            values |= ItemAdapter(value) if is_item(value) else {name: value}
    return values


class ItemPipeline(_Component):
    """Verifies every item, as the spider yielded it."""

    async def open_spider(self) -> None:
        await self._monitor.open()
        freeze_until_closed(self._crawler)

    async def process_item(self, item: Any) -> Any:
        monitor, doubts = self._monitor, []
        with monitor.fuse:
            request, url = monitor.origins.take(item)
            if (
                monitor.is_watching
                and not monitor.quarantine.lets_through(item)
                and (site := monitor.site(request))
            ):
                kind = _kind_of(item, request, monitor.spider)
                doubts = await monitor.check_item(site, kind, item, scrub(url))
                for cut in site.profilers[kind].cuts if kind in site.profilers else ():
                    self._limits.item(cut, kind)
        if doubts:
            raise DropItem(printable(f"In quarantine: {'; '.join(doubts)}"), log_level="DEBUG")
        return item
