"""Keeps the forms of the last few pages that were searched by, for the browser's Back."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from threading import Lock

from flask import current_app

from vidas.forms.form import Form

_KEPT = 20


@dataclass(frozen=True, slots=True)
class FetchedPage:
    """The forms of a page to search by and how many more it has, or why it gave none."""

    url: str
    forms: tuple[Form, ...] = ()
    left_out: int = 0
    error: str | None = None


class FetchedPages:
    """The latest fetched pages, in memory. Threads may share them."""

    def __init__(self) -> None:
        self._pages: dict[str, FetchedPage] = {}
        self._lock = Lock()

    def add(self, page: FetchedPage) -> str:
        """Keep a page, perhaps in place of the oldest, and return its key."""
        key = secrets.token_hex(8)
        with self._lock:
            self._pages[key] = page
            if len(self._pages) > _KEPT:
                del self._pages[next(iter(self._pages))]
        return key

    def get(self, key: str) -> FetchedPage | None:
        """Return a page, or None if it is no longer kept."""
        return self._pages.get(key)


def fetched_pages() -> FetchedPages:
    """Return the current application's fetched pages."""
    pages: FetchedPages = current_app.extensions.setdefault("vidas.fetched_pages", FetchedPages())
    return pages
