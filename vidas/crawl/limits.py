"""Telling the user, once in a run for each limit, that it was passed and what follows from that."""

from __future__ import annotations

import logging

from vidas.monitor.page import MAX_QUERIES
from vidas.safety import printable
from vidas.verify.items import SizeLimit

logger = logging.getLogger(__name__)


class LimitLog:
    """Logs each limit the first time that it is passed."""

    def __init__(self) -> None:
        self._logged: set[str] = set()

    def page(self, limit: str, url: str) -> None:
        """Say that a page is past a limit."""
        message = (
            "%s has %s. Such pages are not examined, repaired or learned from; "
            "their items are still verified."
        )
        self._once(limit, logging.WARNING, message, url, limit)

    def queries(self, callback: str) -> None:
        """Say that a callback has run too many queries."""
        message = (
            "%s has run more than %s distinct queries. Some are not watched, first those that ran "
            "on one page only; its items are still verified."
        )
        self._once("queries", logging.WARNING, message, callback, str(MAX_QUERIES))

    def item(self, limit: SizeLimit, kind: str) -> None:
        """Say that an item is too large to be verified whole."""
        # Long texts and lists are everyday things, and their start says enough about them.
        level = logging.INFO if limit in (SizeLimit.LENGTH, SizeLimit.VALUES) else logging.WARNING
        message = "An item (%s) has %s. It is exported whole, and judged without the rest."
        self._once(limit, level, message, kind, limit)

    def _once(self, key: str, level: int, message: str, *details: str) -> None:
        if key not in self._logged:
            self._logged.add(key)
            logger.log(level, message, *map(printable, details))
