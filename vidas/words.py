"""Numbers, times and long texts as messages give them, in a log, a terminal or the console."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from datetime import datetime


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def squeeze(text: str) -> str:
    """Return `text` stripped, with one space for each run of whitespace."""
    return " ".join(text.split())


def shorten(value: object, length: int = 40) -> str:
    return text if len(text := str(value)) <= length else f"{text[: length - 1]}…"


def quoted(text: str, length: int = 120) -> str:
    return repr(shorten(text, length))


def nearest(text: str, choices: Iterable[str], *, cutoff: float = 0.5) -> str:
    """A sentence that names the choice most like `text`, with a space before it; empty if none is near."""
    folded = {choice.casefold()[:300]: choice for choice in choices}
    found = difflib.get_close_matches(text.casefold()[:300], folded, n=1, cutoff=cutoff)
    return f" The nearest is {quoted(folded[found[0]])}." if found else ""


def some_of(names: Iterable[str], limit: int = 20) -> str:
    """
    >>> some_of("cab", 2), some_of([])
    ('a, b and more', 'none')
    """
    listed = sorted(names)
    return (", ".join(listed[:limit]) or "none") + (" and more" if listed[limit:] else "")


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def span(seconds: float) -> str:
    """Roughly, in the largest unit that fits.

    >>> span(86_000), span(5400), span(20)
    ('1d', '1.5h', '20s')
    """
    units = (("d", 86400), ("h", 3600), ("m", 60))
    name, size = next((unit for unit in units if seconds >= 0.97 * unit[1]), ("s", 1))
    return f"{round(seconds / size, 1 if seconds < 10 * size else None):g}{name}"
