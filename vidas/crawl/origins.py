"""Which page an item came from, which Scrapy does not tell a pipeline."""

from __future__ import annotations

from scrapy import Request

#: An item is taken out again almost at once; the bound is for a project that has switched the pipeline off.
_MAX_WAITING = 10_000


class Origins:
    def __init__(self) -> None:
        # The item is kept too, so that its id is not reused meanwhile.
        self._waiting: dict[int, list[tuple[object, Request, str]]] = {}

    def put(self, item: object, request: Request, url: str) -> None:
        if len(self._waiting) >= _MAX_WAITING:
            del self._waiting[next(iter(self._waiting))]
        self._waiting.setdefault(id(item), []).append((item, request, url))

    def take(self, item: object) -> tuple[Request | None, str]:
        """The request and the page's address, or None for an item from ``start()`` or an errback."""
        waiting = self._waiting.pop(id(item), None)
        if waiting is None:
            return None, ""
        if len(waiting) > 1:  # A spider may fill and yield one object again and again.
            self._waiting[id(item)] = waiting[1:]
        return waiting[0][1:]
