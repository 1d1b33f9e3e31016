"""Holding odd pages back from their callbacks while a repair is sought.

A page waits in the downloader middleware, so it still counts as a request in progress. That makes Scrapy do
the hard parts: it keeps CONCURRENT_REQUESTS as the bound on held pages and on the overshoot of its limits, it
waits for them however the crawl ends, and it runs each callback once, with `meta` and `cb_kwargs` untouched.
"""

from __future__ import annotations

from time import monotonic

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import run_in_thread, sleep
from scrapy.utils.defer import deferred_from_coro

from vidas.crawl.fuse import Fuse
from vidas.monitor.guard import Guard
from vidas.monitor.review import Review
from vidas.monitor.visit import Visit

#: Past either bound, odd pages go on as they are.
MAX_PAGES, MAX_CHARACTERS = 256, 64_000_000
_TICK = 0.02
#: The share of the timeout that may be spent waiting for more pages to compare.
_GATHERING = 1 / 6


class Hold:
    def __init__(self, crawler: Crawler, fuse: Fuse, timeout: float) -> None:
        self._fuse = fuse
        no_item_limit = crawler.settings.getfloat("CLOSESPIDER_TIMEOUT_NO_ITEM")
        self._timeout = min(timeout, no_item_limit / 2) if no_item_limit else timeout
        self._held: list[Visit] = []
        self._reviewing: set[Guard] = set()
        self._downloads = 0
        self._last_activity = 0.0
        self._is_door_busy = False
        crawler.signals.connect(self._download_started, signals.request_reached_downloader)
        crawler.signals.connect(self._download_ended, signals.request_left_downloader)

    def _download_started(self) -> None:
        self._downloads += 1

    def _download_ended(self) -> None:
        self._downloads -= 1
        self._last_activity = monotonic()

    async def keep(self, guard: Guard, visit: Visit) -> None:
        """Return when `visit` has its repairs, or when none are to be had in time."""
        size = sum(len(held.page.html) for held in (*self._held, visit))
        if len(self._held) >= MAX_PAGES or size > MAX_CHARACTERS:
            return
        self._held.append(visit)
        try:
            await self._wait(guard, visit)
            await self._leave()
        finally:
            self._held.remove(visit)

    async def _wait(self, guard: Guard, visit: Visit) -> None:
        self._last_activity = start = monotonic()
        reviews = guard.reviews
        while self._fuse.is_intact and monotonic() - start < self._timeout:
            if guard.reviews != reviews:
                reviews = guard.reviews
                guard.reexamine(visit)
            if not guard.should_hold(visit):
                return
            if guard not in self._reviewing and (guard.has_batch or self._is_nothing_coming(start)):
                if review := guard.take_review():
                    self._reviewing.add(guard)
                    deferred_from_coro(self._review(guard, review))
                elif self._is_nothing_coming(start):
                    return
            await sleep(_TICK)

    def _is_nothing_coming(self, waiting_since: float) -> bool:
        now = monotonic()
        is_quiet = (
            self._downloads <= 0
            and now - self._last_activity > 2 * _TICK
            and not self._is_door_busy
        )
        return is_quiet or now - waiting_since > self._timeout * _GATHERING

    async def _review(self, guard: Guard, review: Review) -> None:
        with self._fuse:
            guard.adopt(review, await run_in_thread(review.run))
        self._reviewing.discard(guard)

    async def _leave(self) -> None:
        """One at a time: a burst of responses ahead of their items would trip CLOSESPIDER_PAGECOUNT_NO_ITEM."""
        while self._is_door_busy:
            await sleep(_TICK / 4)
        self._is_door_busy = True
        try:
            await sleep(_TICK / 4)
        finally:
            self._is_door_busy = False
            self._last_activity = monotonic()

    async def settle(self, guards: list[Guard]) -> None:
        """At the end of the crawl, review the odd pages that nothing waited for."""
        while self._reviewing:
            await sleep(_TICK)
        for guard in guards:
            if review := guard.take_review(is_last=True):
                await self._review(guard, review)
