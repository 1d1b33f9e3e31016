"""Holding suspect pages back from their callbacks while a repair is sought and tried.

A page waits in the downloader middleware, so it still counts as a request in progress. That makes
Scrapy do the hard parts: it keeps CONCURRENT_REQUESTS as the bound on held pages and on the
overshoot of its limits, it waits for them however the crawl ends, and it runs each callback once,
with `meta` and `cb_kwargs` untouched.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from time import monotonic
from typing import Any, Protocol, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred, DeferredLock

from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.older_scrapy import Timer, run_in_thread, sleep
from vidas.crawl.review_clock import ReviewClock
from vidas.documents.page import Page
from vidas.monitor.page import PageCheck
from vidas.monitor.trial import Trials

#: Past either bound, suspect pages go on as they are.
MAX_PAGES, MAX_CHARACTERS = 256, 64_000_000
#: After this many seconds with no download, no more pages are expected.
_QUIET = 0.04
#: The seconds between two pages that leave.
_SPACING = 0.005
#: The share of the timeout that may be spent waiting for other pages: to compare, or to be tried.
_GATHERING = 1 / 6
#: A review goes on for later pages after its own have left. It gets this many seconds at least.
_LEAST_REVIEW = 120.0


C = TypeVar("C", bound=PageCheck)


class Monitor(Protocol[C]):
    """What the buffer needs of the monitor of a callback's pages, or of its JSON."""

    trials: Trials
    version: int

    @property
    def has_batch(self) -> bool: ...
    def should_hold(self, check: C) -> bool: ...
    def check_again(self, earlier: C) -> C: ...
    def take_job(self, *, is_last: bool = False) -> Any: ...
    def adopt(self, job: Any, result: Any) -> None: ...


class _Event:
    """Wakes whoever waits for it. Unlike ``asyncio.Event``, it works under every reactor."""

    def __init__(self) -> None:
        self._waiting: list[Deferred[None]] = []

    def set(self) -> None:
        waiting, self._waiting = self._waiting, []
        for waiter in waiting:
            Timer(0, self._wake, waiter)

    async def wait(self, seconds: float) -> None:
        waiter: Deferred[None] = Deferred()
        self._waiting.append(waiter)
        timer = Timer(max(0.0, seconds), self._wake, waiter)
        try:
            await maybe_deferred_to_future(waiter)
        finally:
            timer.cancel()

    @staticmethod
    def _wake(waiter: Deferred[None]) -> None:
        if not waiter.called:
            waiter.callback(None)


class PageBuffer:
    """The pages that wait for a review, or for other pages to try a repair."""

    def __init__(
        self,
        crawler: Crawler,
        boundary: ErrorBoundary,
        timeout: float,
        after_review: Callable[[], None],
    ) -> None:
        no_item_limit = crawler.settings.getfloat("CLOSESPIDER_TIMEOUT_NO_ITEM")
        self._timeout = min(timeout, no_item_limit / 2) if no_item_limit else timeout
        self._review_seconds = max(_LEAST_REVIEW, 2 * timeout)
        self._crawler, self._boundary = crawler, boundary
        self._after_review = after_review
        self._held: list[Page] = []
        self._reviewing: set[Monitor[Any]] = set()
        self._downloads = 0
        #: How many held pages are past their review. Their callbacks may yet send requests.
        self._leaving = 0
        self._last_activity = 0.0
        self._progress = _Event()
        self._exit = DeferredLock()
        crawler.signals.connect(self._download_started, signals.request_reached_downloader)
        crawler.signals.connect(self._download_ended, signals.request_left_downloader)

    def _download_started(self) -> None:
        self._downloads += 1

    def _download_ended(self) -> None:
        self._downloads -= 1
        self.note_progress()

    def note_progress(self) -> None:
        """Have the held pages look again at what they wait for."""
        self._last_activity = monotonic()
        self._progress.set()

    async def pass_through(self, callback: Monitor[C], check: C) -> C:
        """Return the page's latest check when it may go to its callback; for most, at once."""
        must_wait = callback.should_hold(check) or callback.trials.must_wait(check)
        if not (must_wait and self._has_room_for(check.page)):
            callback.trials.join(check)
            return check
        self._held.append(check.page)
        self.note_progress()
        deadline = monotonic() + self._timeout
        try:
            check = await self._await_review(callback, check, deadline)
            await self._leave(callback.trials, check, deadline)
        finally:
            self._held.remove(check.page)
        return check

    def _has_room_for(self, page: Page) -> bool:
        size = sum(len(held.html) for held in (*self._held, page))
        return len(self._held) < MAX_PAGES and size <= MAX_CHARACTERS

    async def _await_review(self, callback: Monitor[C], check: C, deadline: float) -> C:
        gather_until = monotonic() + self._timeout * _GATHERING
        version = callback.version
        while self._boundary.is_intact and monotonic() < deadline:
            if callback.version != version:
                version, check = callback.version, callback.check_again(check)
            if not callback.should_hold(check):
                break
            is_quiet = self._downloads <= 0 and not self._leaving
            due = min(gather_until, self._last_activity + _QUIET) if is_quiet else gather_until
            is_due = monotonic() >= due
            if callback not in self._reviewing and (callback.has_batch or is_due):
                if job := callback.take_job():
                    self._reviewing.add(callback)
                    deferred_from_coro(self._review(callback, job))
                elif is_due:
                    break
            wake_at = deadline if callback in self._reviewing else due
            await self._progress.wait(wake_at - monotonic())
        return check

    async def _review(self, callback: Monitor[Any], job: Any) -> None:
        with self._boundary:
            clock = ReviewClock(self._review_seconds, lambda: not self._crawler.crawling)
            callback.adopt(job, await run_in_thread(partial(clock.run, job.review)))
            self._after_review()
        self._reviewing.discard(callback)
        self._progress.set()

    async def _leave(self, trials: Trials, check: PageCheck, deadline: float) -> None:
        self._leaving += 1
        try:
            # A page on trial may never report back, if a middleware keeps it from its callback.
            deadline = min(deadline, monotonic() + self._timeout * _GATHERING)
            while self._boundary.is_intact and trials.must_wait(check) and monotonic() < deadline:
                await self._progress.wait(deadline - monotonic())
            trials.join(check)
            # A burst of responses ahead of their items would trip CLOSESPIDER_PAGECOUNT_NO_ITEM.
            await maybe_deferred_to_future(self._exit.acquire())
            try:
                await sleep(_SPACING)
            finally:
                self._exit.release()
        finally:
            self._leaving -= 1
            self.note_progress()

    async def review_the_rest(self, callbacks: Iterable[Monitor[Any]]) -> None:
        """At the end of the crawl, review the suspect pages that nothing waited for."""
        while self._reviewing:
            await self._progress.wait(self._timeout)
        for callback in callbacks:
            if job := callback.take_job(is_last=True):
                await self._review(callback, job)
