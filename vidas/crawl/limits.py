"""Telling the user, once in a run for each limit, that it was passed and what follows from that."""

from __future__ import annotations

import logging

from vidas.monitor.limits import MAX_QUERIES, Limit
from vidas.safety import printable
from vidas.verify.items import SizeLimit

logger = logging.getLogger(__name__)


class LimitLog:
    def __init__(self) -> None:
        self._told: set[str] = set()

    def page(self, limit: Limit, url: str) -> None:
        message = "%s has %s. Such pages are not examined, repaired or learned from; their items are still verified."
        self._once(limit, logging.WARNING, message, url, limit)

    def queries(self, callback: str) -> None:
        message = (
            "%s has run more than %s distinct queries. Some are not watched, first those that ran on one page only; "
            "its items are still verified."
        )
        self._once("queries", logging.WARNING, message, callback, str(MAX_QUERIES))

    def item(self, cut: SizeLimit, kind: str) -> None:
        # Long texts and lists are everyday things, and their start says enough about them.
        level = logging.INFO if cut in (SizeLimit.LENGTH, SizeLimit.VALUES) else logging.WARNING
        self._once(
            cut,
            level,
            "An item (%s) has %s. It is exported whole, and judged without the rest.",
            kind,
            cut,
        )

    def _once(self, key: str, level: int, message: str, *details: str) -> None:
        if key not in self._told:
            self._told.add(key)
            logger.log(level, message, *map(printable, details))
