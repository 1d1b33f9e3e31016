"""Keeping suspect items out of the feed, and handing it those that the operator has released."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from typing import Any

from scrapy.utils.asyncio import run_in_thread

from vidas.crawl.parcel import pack, unpack
from vidas.monitor.run import Verdict
from vidas.store.run_recorder import RunRecorder

logger = logging.getLogger(__name__)

#: Beyond this many for one spider, suspect items go to the feed: none is ever thrown away.
MAX_ITEMS = 100_000
_SOUND = (Verdict.LEARNING, Verdict.HEALTHY, Verdict.REPAIRED)


class Quarantine:
    """One crawl's access to its spider's quarantine."""

    def __init__(self, journal: RunRecorder) -> None:
        self._journal = journal
        self._size, released = journal.quarantined()
        self._released = {
            id(item): (number, item) for number, text in released.items() for item in [unpack(text)]
        }
        self._has_warned = False
        #: The ids of the released items that have entered the pipelines.
        self._delivered: list[int] = []
        self.kept = 0

    def released(self) -> Iterator[Any]:
        yield from [item for _, item in self._released.values()]

    def lets_through(self, item: object) -> bool:
        """Whether `item` is a released one, which is not verified again."""
        if entry := self._released.pop(id(item), None):
            self._delivered.append(entry[0])
        return entry is not None

    async def settle(self, verdict: Verdict) -> None:
        """Delete the released items that this run delivered, unless the run failed."""
        # Nobody loads the feed of a run that failed, so the next run delivers them again.
        if self._delivered and verdict in _SOUND:
            await run_in_thread(self._journal.forget_delivered, self._delivered)

    async def keep(self, item: object, url: str, reasons: Sequence[str]) -> bool:
        """Whether the item is now safe in the store, so that it can be dropped."""
        packed = pack(item) if self._size < MAX_ITEMS else None
        if packed is None:
            if not self._has_warned:
                cause = (
                    "one holds a value of a type that it cannot store"
                    if self._size < MAX_ITEMS
                    else "it is full"
                )
                logger.warning(
                    "Suspect items go to the feed and not into quarantine, as %s.", cause
                )
            self._has_warned = True
            return False
        self._size += 1
        await run_in_thread(self._journal.quarantine, packed, url, reasons)
        self.kept += 1
        return True
