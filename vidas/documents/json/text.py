"""Reading and writing the text of JSON, with its numbers as they were sent, and making samples."""

from __future__ import annotations

import json
from itertools import islice
from typing import Any, NamedTuple

from vidas.documents import arguments
from vidas.documents.json.keys import is_keyed_by_ids
from vidas.safety import scrub, scrub_named

#: A document that is nested deeper, or has more distinct paths, is not examined.
MAX_DEPTH, MAX_PATHS = 64, 5000
#: A sample keeps this many characters of a text.
_MAX_TEXT = 5000
#: An object with no more keys than this is kept whole, whatever they look like.
_MANY_KEYS = 50
TOO_DEEP = f"values nested more than {MAX_DEPTH} deep"
TOO_LONG = "a number with thousands of digits"
TOO_WIDE = f"more than {MAX_PATHS:,} distinct paths"


class Document(NamedTuple):
    """A reply's JSON, or that in a page's scripts as one object, with its redacted URL."""

    url: str
    value: Any


class TooComplexError(Exception):
    """A document is past a limit. The message says what it has too much of."""


class ExactNumber(float):
    """A number that remembers how it was written, as a float may not hold all of its digits."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


def read_exactly(text: str) -> Any:
    """Return the value of JSON text, for `write` to give back with every digit."""
    return json.loads(text, parse_float=ExactNumber, strict=False)


def write(value: Any) -> str:
    """Return `value` as JSON in ASCII.

    >>> write(read_exactly('{"a": [1.10, 1e400, 12345678901234567890123]}'))
    '{"a":[1.10,1e400,12345678901234567890123]}'
    """
    if isinstance(value, dict):
        return f"{{{','.join([f'{json.dumps(key)}:{write(v)}' for key, v in value.items()])}}}"
    if isinstance(value, list):
        return f"[{','.join(map(write, value))}]"
    return value.text if isinstance(value, ExactNumber) else json.dumps(value)


def excerpt(value: Any, members: int) -> Any:
    """Return a redacted copy of a document, with so many members of each collection at most."""

    def copy(value: Any, name: str, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise TooComplexError(TOO_DEEP)
        if isinstance(value, dict):
            is_long = len(value) > max(members, _MANY_KEYS) and is_keyed_by_ids([value])
            entries = islice(value.items(), members if is_long else MAX_PATHS + 1)
            return {_redacted(key): copy(inner, key, depth + 1) for key, inner in entries}
        if isinstance(value, list):
            return [copy(member, name, depth + 1) for member in value[:members]]
        return scrub_named(name, _redacted(value)) if isinstance(value, str) else value

    return copy(value, "", 0)


def _redacted(text: str) -> str:
    return arguments.hide(scrub(text[: 2 * _MAX_TEXT]))[:_MAX_TEXT]
