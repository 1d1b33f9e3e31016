"""Stopping a review that has run for too long, or that nobody waits for any more.

A thread cannot be ended from outside, so the engine's loops call `checkpoint`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from vidas.errors import VidasError

_must_stop: ContextVar[Callable[[], bool]] = ContextVar("must_stop", default=bool)


class ReviewStoppedError(VidasError):
    """The search for a repair was stopped before it had an answer."""


@contextmanager
def stopping_when(must_stop: Callable[[], bool]) -> Iterator[None]:
    """Have the engine raise `ReviewStoppedError` in this block, once `must_stop` returns True."""
    token = _must_stop.set(must_stop)
    try:
        yield
    finally:
        _must_stop.reset(token)


def checkpoint() -> None:
    """Raise `ReviewStoppedError` if the review that is running must stop."""
    if _must_stop.get()():
        raise ReviewStoppedError("The search for a repair was stopped.")
