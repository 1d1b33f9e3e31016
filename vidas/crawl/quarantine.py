"""Keeping suspect items out of the feed, and handing it those that the operator has released."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any

from vidas.crawl.item_codec import unpack
from vidas.crawl.older_scrapy import run_in_thread
from vidas.monitor.run import Verdict
from vidas.store.run_recorder import RunRecorder

logger = logging.getLogger(__name__)

#: Beyond this many for one spider, suspect items go to the feed: none is ever thrown away.
MAX_ITEMS = 100_000
_SOUND = (Verdict.LEARNING, Verdict.HEALTHY, Verdict.REPAIRED)


class Quarantine:
    """One crawl's access to its spider's quarantine."""

    def __init__(self, recorder: RunRecorder, *, is_on: bool) -> None:
        #: Whether suspect items are to be kept. Released ones are delivered either way.
        self.is_on = is_on
        #: How many items this run has put in.
        self.kept = 0
        self._recorder = recorder
        self._size, released = recorder.quarantined()
        items = {number: unpack(text) for number, text in released.items()}
        self._released = {id(item): (number, item) for number, item in items.items()}
        self._untaken = list(items.values())
        #: The ids of the released items that have entered the pipelines.
        self._delivered: list[int] = []
        self._has_warned = False

    def take_released(self) -> list[Any]:
        """Return the items that the operator has released, the first time that this is called."""
        items, self._untaken = self._untaken, []
        return items

    def lets_through(self, item: object) -> bool:
        """Return whether `item` is a released one, which is not verified again."""
        if entry := self._released.pop(id(item), None):
            self._delivered.append(entry[0])
        return entry is not None

    async def settle(self, verdict: Verdict) -> None:
        """Delete the released items that this run delivered, unless the run failed."""
        # Nobody loads the feed of a run that failed, so the next run delivers them again.
        if self._delivered and verdict in _SOUND:
            await run_in_thread(self._recorder.forget_delivered, self._delivered)

    async def keep(self, packed: str | None, url: str, reasons: Sequence[str]) -> bool:
        """Store a suspect item as `pack` gave it, and return whether it is now safe to drop."""
        if self._size >= MAX_ITEMS:
            self._warn_once("it is full")
            return False
        if packed is None:
            self._warn_once("one holds a value of a type that it cannot store")
            return False
        self._size += 1
        await run_in_thread(self._recorder.quarantine, packed, url, reasons)
        self.kept += 1
        return True

    def _warn_once(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning("Suspect items go to the feed and not into quarantine, as %s.", cause)
