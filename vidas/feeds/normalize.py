"""Giving an item one form, whichever format it came through.

Each format loses something: CSV cannot tell a list from text with commas, nor XML None from
"None". Every item is made to lose the same, so that a baseline from one format fits the others.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from vidas.verify.items import MAX_DEPTH, MAX_WIDTH

#: Deeper values are in no record. XML takes up to four levels for each of an item's own.
_MAX_LEVELS = 4 * MAX_DEPTH + 2
#: More than a record keeps, since some may be blank.
_MAX_PARTS = 4 * MAX_WIDTH
#: As XML and spreadsheets write them.
_CONSTANTS = {"None": "", "TRUE": "True", "FALSE": "False"}
#: JSON has a T between a date and its time, where the others have a space.
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d")
#: A comma that joins a list, as opposed to one in a sentence or a number.
_LIST_COMMA = re.compile(r",(?!(?<=\S,) \S|(?<=\d,)\d)")
_COMMA_BEFORE_URL = re.compile(r",(?=\s*https?://)")


def normalize(item: object, levels: int = _MAX_LEVELS) -> dict[str, list[object]]:
    """Return each field of `item` as a list of texts and nested items.

    >>> normalize({"tags": ["a", "b"], "note": None}) == normalize({"tags": "a,b", "note": "None"})
    True
    """
    if not isinstance(item, dict):
        return {}
    return {str(key): _field(value, levels) for key, value in item.items()}


def _field(value: object, levels: int) -> list[object]:
    parts = list(_parts(value, levels))
    text = ",".join(str(part) for part in parts if not isinstance(part, dict)).strip()
    comma = _COMMA_BEFORE_URL if text.startswith(("http://", "https://")) else _LIST_COMMA
    texts = (_respell(part.strip()) for part in comma.split(text, _MAX_PARTS))
    nested = [normalize(part, levels - 1) for part in parts if isinstance(part, dict)]
    return [*filter(None, texts), *nested]


def _respell(text: str) -> str:
    if _TIMESTAMP.match(text):
        return text.replace("T", " ", 1)
    return _CONSTANTS.get(text, text)


def _parts(value: object, levels: int) -> Iterator[object]:
    """Yield what a list holds, through any lists in it. XML writes one as ``<value>`` elements."""
    if levels <= 0 or value is None:
        return
    if isinstance(value, dict) and value.keys() == {"value"}:
        yield from _parts(value["value"], levels - 1)
    elif isinstance(value, list | tuple | set):
        for part in sorted(value, key=str) if isinstance(value, set) else value:
            yield from _parts(part, levels - 1)
    elif value not in ("None", {}):
        yield value
