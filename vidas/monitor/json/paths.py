"""JSON paths as queries and repairs, and documents as samples."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from vidas.documents.json.moves import Move
from vidas.documents.json.paths import Path, format_path, parent_of, parse_path
from vidas.documents.json.scripts import Scripts
from vidas.documents.json.text import Document, TooComplexError, excerpt, write
from vidas.documents.page import normalize_text
from vidas.documents.query import Expression, Query
from vidas.monitor.baseline import Sample
from vidas.monitor.repairs import Repair

_OF_REPLIES, _OF_SCRIPTS = " (JSON)", " (scripts)"
#: A sample keeps as many members of each list as leave it within this many characters.
_MEMBERS, _MAX_SAMPLE = (500, 100, 20, 4), 1_000_000


def name_for(callback: str, *, in_scripts: bool) -> str:
    """Return the name under which a callback's paths are kept."""
    return callback + (_OF_SCRIPTS if in_scripts else _OF_REPLIES)


def callback_of(name: str) -> str:
    """Return the callback whose paths are kept under `name`."""
    return name.removesuffix(_OF_REPLIES).removesuffix(_OF_SCRIPTS)


def is_of_scripts(name: str) -> bool:
    """Return whether the paths under this name lead into a page's scripts."""
    return name.endswith(_OF_SCRIPTS)


@lru_cache(maxsize=4096)
def query_for(path: Path) -> Query:
    """Return a path as a query, under those of the rows and objects that hold it."""
    parent = query_for(parent_of(path)) if path else None
    return Query(Expression("json", format_path(path)), parent)


def path_of(query: Query) -> Path:
    """Return the path that a query stands for."""
    return parse_path(query.expression.text)


@lru_cache(maxsize=1024)
def move_of(repair: Repair) -> Move:
    """Return what the repair of a path does."""
    assert repair.replacement
    return Move.parse(repair.query.expression.text, repair.replacement.text)


def texts_of(values: Iterable[Any]) -> list[str]:
    """Return the plain values among these, as an item's fields have them."""
    plain = (v for v in values if v is not None and not isinstance(v, dict | list))
    return [text for value in plain if (text := normalize_text(str(value)))]


def shortened(document: Document) -> tuple[Document, str]:
    """Return a redacted copy of a document that is small enough to keep, and its text."""
    for members in _MEMBERS:
        value = excerpt(document.value, members)
        if len(text := write(value)) <= _MAX_SAMPLE:
            return Document(document.url, value), text
    raise TooComplexError(f"more than {_MAX_SAMPLE:,} characters of JSON outside of long lists")


def sample_of(url: str, text: str) -> Sample:
    """Return the sample for a text that `shortened` gave."""
    return Sample(url, zlib.compress(text.encode(), 3))


def is_page(sample: Sample) -> bool:
    """Return whether a sample is a whole page, as an incident keeps for the JSON in scripts."""
    return zlib.decompressobj().decompress(sample.body, 1) not in (b"{", b"[")


def document_of(sample: Sample, *, takes_first: bool = False) -> Document:
    """Return the document in a sample. `takes_first` is as for `Scripts`."""
    text = zlib.decompress(sample.body).decode()
    # An API may also have answered with a single value.
    if is_page(sample) and "<script" in text.lower():
        return shortened(Document(sample.url, Scripts(text, takes_first=takes_first).value))[0]
    with suppress(ValueError):
        return Document(sample.url, json.loads(text))
    return Document(sample.url, {})
