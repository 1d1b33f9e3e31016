"""The two middlewares, through which vidas sees requests, responses and callbacks."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Iterable, Sequence
from functools import partial
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.http.request import NO_CALLBACK
from twisted.python.failure import Failure

from vidas.crawl import _compat, replies, submissions
from vidas.crawl.component import Component, item_kind
from vidas.crawl.extension import Session
from vidas.crawl.json_watcher import JsonWatcher, Recorder, json_recorder_of
from vidas.crawl.lost_requests import LostRequestCounter
from vidas.crawl.recorder import PageRecorder
from vidas.crawl.selectors import is_recordable, page_of, recorder_of, start_recording
from vidas.crawl.sites import inherit_site, site_name_of
from vidas.documents.limits import PageLimit
from vidas.documents.page import MAX_PAGE_BYTES
from vidas.monitor.forms.page import FormPage
from vidas.monitor.site import SiteMonitor
from vidas.monitor.summary import symptom_of
from vidas.safety import describe_error, scrub
from vidas.verify.alarm import Symptom

logger = logging.getLogger(__name__)


class DownloaderMiddleware(Component):
    """Counts each request's outcome, and checks pages before their callbacks see them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._inline = _compat.InlineRequests(crawler)
        self._changed_hook = _compat.changed_hook()
        if self._changed_hook:
            logger.warning(
                "%s is not as vidas knows it in this Scrapy or parsel. Items are verified, but "
                "queries are neither checked nor repaired. A newer vidas may support it.",
                self._changed_hook,
            )
        self._lost = LostRequestCounter(crawler, self._extension)
        self._json = JsonWatcher(self._boundary, self._limits)
        crawler.signals.connect(self._note_download, signals.response_downloaded)

    async def process_response(self, request: Request, response: Response) -> Response:
        """Return the response, as soon as it need not wait for a repair."""
        with self._boundary:
            session = self._extension.session
            if session and (site := _count_request(session, request)):
                if symptom := symptom_of(response.status):
                    site.traffic.note(symptom, f"HTTP {response.status}", scrub(response.url))
                elif refusal := replies.refusal(response):
                    site.traffic.note(Symptom.BLOCKED, refusal, scrub(response.url))
                elif isinstance(response, TextResponse) and request not in self._inline:
                    sent = response.request or request
                    # Scripts are repaired first, so that the queries for them find them.
                    response = await self._json.watch(session, site, sent, response)
                    if isinstance(response, HtmlResponse | XmlResponse):
                        await self._watch(session, site, sent, response)
                self._lost.note_response(site, request, response)
                submissions.note_reply(session, site, request, response)
        return response

    def _note_download(self, response: Response, request: Request) -> None:
        with self._boundary:
            if session := self._extension.session:
                submissions.note_download(session, request, response)

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Count a request that failed, or that robots.txt forbids."""
        with self._boundary:
            is_ignored = isinstance(exception, IgnoreRequest)
            if is_ignored and "robots.txt" not in str(exception):
                return
            session = self._extension.session
            if session and (site := _count_request(session, request)):
                symptom = Symptom.BLOCKED if is_ignored else Symptom.UNREACHABLE
                error = describe_error(exception, request.url)
                site.traffic.note(symptom, error, scrub(request.url))

    async def _watch(
        self, session: Session, site: SiteMonitor, request: Request, response: TextResponse
    ) -> None:
        if len(response.body) > MAX_PAGE_BYTES:
            self._limits.page(PageLimit.SIZE, response.url)
            return
        if self._changed_hook or not is_recordable(response):
            return
        site.receive_repairs()
        callback = site.callback(_compat.callback_name(request, session.spider))
        page = page_of(response, type(session.spider))
        check = await session.buffer.pass_through(callback, callback.check(page))
        if self._boundary.is_intact:
            site.start_page(check)
            spider = type(session.spider)
            recorder = PageRecorder(site, callback, check, spider, self._boundary, self._limits)
            start_recording(response, recorder)


def _count_request(session: Session, request: Request) -> SiteMonitor | None:
    """Count a request of the spider's, and return the monitor of its site."""
    # Those for robots.txt and for media files have no callback.
    site = session.sites.of(request) if request.callback is not NO_CALLBACK else None
    if site:
        site.traffic.requests += 1
    return site


class SpiderMiddleware(Component):
    """Notes what a callback yields or raises, and which page each item came from."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._note_exception, signals.spider_error)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Yield the items released from quarantine, and then the spider's own start."""
        for item in self._released():
            yield item
        async for output in start:
            yield self._submitted(output, None)

    def process_start_requests(self, requests: Iterable[Any], spider: Spider) -> Iterable[Any]:
        """Return the start requests, for Scrapy before 2.13, and beside older middlewares."""
        return (self._submitted(request, None) for request in requests)

    def _submitted(self, output: Any, page: FormPage | None) -> Any:
        """Return a spider's output as it is, unless it is a form's submission that is repaired."""
        if isinstance(output, Request) and submissions.has_parameters(output):
            with self._boundary:
                if (session := self._extension.session) and (site := session.sites.of(output)):
                    return submissions.repaired(site, output, page)
        return output

    def _released(self) -> list[Any]:
        session = self._extension.session
        return session.quarantine.take_released() if session else []

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        """Yield the callback's output as it is, but for the repairs of forms."""
        for item in self._released():  # Only where Scrapy has not called `process_start`.
            yield item
        recorders, has_items, has_output = _recorders_of(response), False, False
        forms = None
        async for output in result:
            with self._boundary:
                if output is not None:
                    has_output = True
                    has_items |= not isinstance(output, Request)
                    self._note_output(output, response, recorders)
                if isinstance(output, Request) and forms is None:
                    forms = self._forms_of(response)
            yield self._submitted(output, forms)
        with self._boundary:
            if recorders and (session := self._extension.session):
                _end(session, response)
            if has_output and (session := self._extension.session):
                replies.keep(session, response, has_items=has_items)

    def _forms_of(self, response: object) -> FormPage | None:
        session, request = self._extension.session, getattr(response, "request", None)
        return submissions.form_page(session, request, response) if session and request else None

    def _note_output(
        self, output: object, response: Response, recorders: Sequence[Recorder]
    ) -> None:
        session, request = self._extension.session, response.request
        if session is None or request is None:
            return
        if isinstance(output, Request):
            inherit_site(output, site_name_of(request))
            for recorder in recorders:
                recorder.note_request(output)
        else:
            session.origins.put(output, request, response.url)
            for recorder in recorders:
                recorder.note_item(output, partial(item_kind, output, request, session.spider))

    def _note_exception(self, failure: Failure, response: Response | Failure | None) -> None:
        with self._boundary:
            session, request = self._extension.session, getattr(response, "request", None)
            if session and (site := session.sites.of(request)):
                url = request.url if request else ""
                error = describe_error(failure.value, url)
                site.traffic.note(Symptom.RAISED, error, scrub(url))
                if isinstance(response, Response) and failure.value:
                    replies.explain(failure.value, site, response, session.spider)
                if forms := self._forms_of(response):
                    site.forms.explain_exception(forms)
                _end(session, response, error)


def _recorders_of(response: object, *, forget: bool = False) -> list[Recorder]:
    found = recorder_of(response), json_recorder_of(response, forget=forget)
    return [recorder for recorder in found if recorder]


def _end(session: Session, response: object, error: str = "") -> None:
    """Note that the callback is done with a response."""
    for recorder in _recorders_of(response, forget=True):
        recorder.end(error)
        session.buffer.note_progress()
