"""One form for an item, whichever format it came through.

Each format loses something: CSV cannot tell a list from text with commas, nor XML None from "None". So every item
loses it, and a baseline from one format fits the others.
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
_WORDS = {"None": "", "TRUE": "True", "FALSE": "False"}
#: JSON has a T between a date and its time, where the others have a space.
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d")
#: A comma that joins a list: not one in a sentence, a number or an address.
_JOINT = re.compile(r",(?!(?<=\S,) \S|(?<=\d,)\d)")
_ADDRESS_JOINT = re.compile(r",(?=\s*https?://)")


def level(item: object, levels: int = _MAX_LEVELS) -> dict[str, list[object]]:
    """Each field of `item` as a list of texts and nested items.

    >>> level({"tags": ["a", "b"], "note": None}) == level({"tags": "a,b", "note": "None"})
    True
    """
    return (
        {str(key): _field(value, levels) for key, value in item.items()}
        if isinstance(item, dict)
        else {}
    )


def _field(value: object, levels: int) -> list[object]:
    parts = list(_parts(value, levels))
    text = ",".join(str(part) for part in parts if not isinstance(part, dict)).strip()
    joint = _ADDRESS_JOINT if text.startswith(("http://", "https://")) else _JOINT
    texts = map(_word, joint.split(text, _MAX_PARTS))
    nested = [level(part, levels - 1) for part in parts if isinstance(part, dict)]
    return [*filter(None, texts), *nested]


def _word(text: str) -> str:
    text = text.strip()
    return _WORDS.get(text, f"{text[:10]} {text[11:]}" if _TIMESTAMP.match(text) else text)


def _parts(value: object, levels: int) -> Iterator[object]:
    """What a list holds, through any lists within it. XML writes a list as ``<value>`` elements."""
    if levels <= 0 or value is None:
        return
    if isinstance(value, dict) and value.keys() == {"value"}:
        yield from _parts(value["value"], levels - 1)
    elif isinstance(value, list | tuple | set):
        for part in sorted(value, key=str) if isinstance(value, set) else value:
            yield from _parts(part, levels - 1)
    elif value not in ("None", {}):
        yield value
