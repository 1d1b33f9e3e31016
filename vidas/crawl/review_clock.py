"""Giving a review its time limit, and cancelling it when the crawl is stopped."""

from __future__ import annotations

import logging
from collections.abc import Callable
from time import monotonic
from typing import TypeVar

logger = logging.getLogger(__name__)

T = TypeVar("T")

#: Once the crawl is being stopped, a review has this many seconds left for the pages that wait.
_GRACE = 5.0


class ReviewClock:
    """Says when one review must stop."""

    def __init__(
        self, seconds: float, is_stopping: Callable[[], bool], now: Callable[[], float] = monotonic
    ) -> None:
        self._is_stopping, self._now = is_stopping, now
        self._start = now()
        self._end = self._start + seconds
        self._has_run_out = False

    def run(self, review: Callable[[Callable[[], bool]], T]) -> T:
        """Return the review's result, which has no repair if it was stopped."""
        result = review(self._must_stop)
        if self._has_run_out:
            logger.warning(
                "The search for a repair was stopped after %.0f seconds, so its pages go on as "
                "they are. It may take twice VIDAS_HOLD_TIMEOUT, unless the crawl is stopped.",
                self._end - self._start,
            )
        return result

    def _must_stop(self) -> bool:
        if self._is_stopping():
            self._end = min(self._end, self._now() + _GRACE)
        self._has_run_out = self._now() >= self._end
        return self._has_run_out
