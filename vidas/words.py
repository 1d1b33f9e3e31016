"""Numbers, lists and long texts as messages give them, in a log, a terminal or the console."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    """Return a number with its noun, in the singular or the plural."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def squeeze(text: str) -> str:
    """Return `text` stripped, with one space for each run of whitespace."""
    return " ".join(text.split())


def shorten(value: object, length: int = 40) -> str:
    """Return `value` as text of at most this length. A cut ends in an ellipsis."""
    text = str(value)
    return text if len(text) <= length else f"{text[: length - 1]}…"


def quoted(text: str, length: int = 120) -> str:
    """Return `text` shortened and in quotes."""
    return repr(shorten(text, length))


def nearest(text: str, choices: Iterable[str], *, cutoff: float = 0.5) -> str:
    """Return a space and a sentence that names the choice most like `text`, if one is near."""
    folded = {choice.casefold()[:300]: choice for choice in choices}
    found = difflib.get_close_matches(text.casefold()[:300], folded, n=1, cutoff=cutoff)
    return f" The nearest is {quoted(folded[found[0]])}." if found else ""


def some_of(names: Iterable[str], limit: int = 20) -> str:
    """Return the first names in alphabetical order, with commas between them.

    >>> some_of("cab", 2), some_of([])
    ('a, b and more', 'none')
    """
    listed = sorted(names)
    return (", ".join(listed[:limit]) or "none") + (" and more" if listed[limit:] else "")
