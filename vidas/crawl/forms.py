"""Stores the forms that a crawl meets, for the forms spider and for ``VIDAS_COLLECT_FORMS``."""

from __future__ import annotations

import logging
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from vidas.crawl.older_scrapy import run_in_thread
from vidas.errors import VidasError
from vidas.safety import printable
from vidas.settings import Location, boolean, read_setting

if TYPE_CHECKING:
    from vidas.forms.form import Form
    from vidas.store.database import Database

logger = logging.getLogger(__name__)

#: The signal that some of a crawl's forms were not stored.
forms_lost = object()
#: With this many pages still to be stored, the crawl waits for the store.
_MAX_BACKLOG = 32
_OUTCOMES = ("new", "changed", "unchanged", "gone")
_STATS = ("pages", "errors", *_OUTCOMES)


class FormPipeline:
    """Stores each page's forms, in a thread of its own.

    It takes pages and not items, because a page that has lost its forms must be recorded too.
    After a failure it logs one error, and stores no more.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._thread = ThreadPoolExecutor(1, "vidas-forms")
        self._backlog: deque[Future[None]] = deque()
        self._counts: Counter[str] = Counter()
        self._seen: set[int] = set()
        self._has_failed = self._is_closed = False
        crawler.signals.connect(self._close, signals.spider_closed)

    def put(self, response: Response, find: Callable[[], list[Form]]) -> None:
        """Queue a page. `find` returns all its forms, and is called in the pipeline's thread."""
        if not self._has_failed and not self._is_closed:
            moved_from = response.request.meta.get("redirect_urls", ()) if response.request else ()
            page = response.url, tuple(moved_from), find
            self._backlog.append(self._thread.submit(self._attempt, self._save, *page))

    async def catch_up(self) -> None:
        """Wait while the store is far behind, so that pages do not pile up in memory."""
        while len(self._backlog) > _MAX_BACKLOG:
            if not (oldest := self._backlog.popleft()).done():
                await run_in_thread(oldest.result)

    @cached_property
    def _database(self) -> Database:
        database = Location.from_settings(self._crawler.settings).database()
        database.prepare()
        logger.info("Keeping forms in the store at %s", database.name)
        return database

    def _save(self, url: str, moved_from: tuple[str, ...], find: Callable[[], list[Form]]) -> None:
        from vidas.store.forms.saving import save_page

        try:
            forms = find()
        except VidasError as error:
            logger.warning("%s", printable(f"No forms from {url}: {error}."))
            return
        saved = save_page(self._database, url, forms, moved_from=moved_from, just_seen=self._seen)
        self._seen.update(each.id for each in saved if each.outcome != "gone")
        self._counts.update(each.outcome.value for each in saved)
        self._counts["pages"] += 1

    def _attempt(self, work: Callable[..., object], *arguments: object) -> None:
        try:
            if not self._has_failed:
                work(*arguments)
        except Exception as error:
            self._has_failed = True
            self._counts["errors"] += 1
            is_bug = not isinstance(error, VidasError)
            cause = printable(f"{type(error).__name__}: {error}" if is_bug else str(error))
            logger.error(
                "No more forms are stored, and the crawl goes on: %s", cause, exc_info=is_bug
            )

    async def _close(self, reason: str) -> None:
        self._is_closed = True
        await run_in_thread(self._thread.shutdown)
        counts = self._counts
        if counts["pages"] and reason != "shutdown":
            from vidas.store.forms.reclustering import recluster_if_due

            await run_in_thread(self._attempt, recluster_if_due, self._database)
        for name in _STATS:
            self._crawler.stats.inc_value(f"vidas/forms/{name}", counts[name])
        if self._has_failed:
            self._crawler.signals.send_catch_log(forms_lost)
        else:
            outcomes = ", ".join(f"{counts[name]} {name}" for name in _OUTCOMES)
            logger.info(
                "Pages read for forms: %d. Forms: %s. `vidas forms list` shows them.",
                counts["pages"],
                outcomes,
            )


class FormCollector:
    """A spider middleware that hands each page to the form pipeline, and changes nothing."""

    def __init__(self, pipeline: FormPipeline) -> None:
        self._pipeline = pipeline

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Return the middleware if ``VIDAS_COLLECT_FORMS`` is on."""
        try:
            is_wanted = read_setting(
                crawler.settings, "VIDAS_COLLECT_FORMS", boolean, False, "True or False"
            )
        except VidasError as error:
            logger.error("No forms are stored, and the crawl goes on: %s", printable(str(error)))
            crawler.stats.inc_value("vidas/forms/errors")
            crawler.signals.send_catch_log(forms_lost)
            raise NotConfigured from None
        has_own_pipeline = isinstance(getattr(crawler.spider, "form_pipeline", None), FormPipeline)
        if not is_wanted or has_own_pipeline:
            raise NotConfigured
        return cls(FormPipeline(crawler))

    def process_spider_input(self, response: Response) -> None:
        """Queue the response, if it is an HTML page that a GET returned with status 200."""
        # The answer to a POST is not the page at its URL: after a login, that still has its form.
        is_get = response.request is not None and response.request.method == "GET"
        if is_get and response.status == 200 and isinstance(response, HtmlResponse):
            self._pipeline.put(response, partial(forms_in, response))

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        """Pass on the callback's output, and then wait if the store is far behind."""
        async for output in result:
            yield output
        await self._pipeline.catch_up()


def forms_in(response: HtmlResponse) -> list[Form]:
    """Return the forms on a response's page."""
    from vidas.forms.detection import detect_forms

    return detect_forms(response.text, response.url)
