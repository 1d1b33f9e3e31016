"""The form pipeline, which takes a crawl's forms to the store, and ``VIDAS_COLLECT_FORMS``, which feeds it."""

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
from scrapy.utils.asyncio import run_in_thread

from vidas.errors import VidasError
from vidas.safety import printable
from vidas.settings import Location, boolean, read_setting

if TYPE_CHECKING:
    from vidas.forms.form import Form
    from vidas.store.forms.catalog import Catalog

logger = logging.getLogger(__name__)

#: With this many pages still to be stored, the crawl waits for the store.
_BACKLOG = 32
_OUTCOMES = ("new", "changed", "unchanged", "gone")
_STATS = ("pages", "errors", *_OUTCOMES)


class FormPipeline:
    """Stores each page's forms, in a thread of its own. After a failure it logs one error, and does no more."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._thread = ThreadPoolExecutor(1, "vidas-forms")
        self._backlog: deque[Future[None]] = deque()
        self._counts: Counter[str] = Counter()
        self._has_failed = self._is_closed = False
        crawler.signals.connect(self._close, signals.spider_closed)

    def put(self, url: str, find: Callable[[], list[Form]]) -> None:
        """Store what `find` returns as all the forms on a page. It is called in the pipeline's thread."""
        if not self._has_failed and not self._is_closed:
            self._backlog.append(self._thread.submit(self._attempt, partial(self._save, url, find)))

    async def catch_up(self) -> None:
        """Wait while the store is far behind, so that pages do not pile up in memory."""
        while len(self._backlog) > _BACKLOG:
            if not (oldest := self._backlog.popleft()).done():
                await run_in_thread(oldest.result)

    @cached_property
    def _catalog(self) -> Catalog:
        from vidas.store.forms.catalog import Catalog

        database = Location.from_settings(self._crawler.settings).database()
        database.prepare()
        logger.info("Keeping forms in the store at %s", database.name)
        return Catalog(database)

    def _save(self, url: str, find: Callable[[], list[Form]]) -> None:
        try:
            forms = find()
        except VidasError as error:
            logger.warning("%s", printable(f"No forms from {url}: {error}."))
            return
        self._counts.update(saved.outcome.value for saved in self._catalog.save_page(url, forms))
        self._counts["pages"] += 1

    def _attempt(self, work: Callable[[], object]) -> None:
        try:
            if not self._has_failed:
                work()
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
            await run_in_thread(self._attempt, self._catalog.recluster_if_due)
        for name in _STATS:
            self._crawler.stats.set_value(f"vidas/forms/{name}", counts[name])
        if not self._has_failed:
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
        try:
            is_wanted = read_setting(
                crawler.settings, "VIDAS_COLLECT_FORMS", boolean, False, "True or False"
            )
        except VidasError as error:
            logger.error("No forms are stored, and the crawl goes on: %s", printable(str(error)))
            crawler.stats.set_value("vidas/forms/errors", 1)
            raise NotConfigured from None
        if not is_wanted or isinstance(
            getattr(crawler.spider, "form_pipeline", None), FormPipeline
        ):
            raise NotConfigured
        return cls(FormPipeline(crawler))

    def process_spider_input(self, response: Response) -> None:
        # The answer to a POST is not the page at its address: after logging in, the login form is still there.
        is_page = (
            response.status == 200
            and response.request is not None
            and response.request.method == "GET"
        )
        if is_page and isinstance(response, HtmlResponse):
            self._pipeline.put(response.url, partial(forms_in, response))

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            yield output
        await self._pipeline.catch_up()


def forms_in(response: HtmlResponse) -> list[Form]:
    from vidas.forms.detection import detect_forms

    return detect_forms(response.text, response.url)
