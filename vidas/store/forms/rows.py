"""Helpers for writing rows: safe values, digests, and batches that let other writers in."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import sqlalchemy as sa

from vidas.safety import UNSTORABLE, scrub

T = TypeVar("T")
Row: TypeAlias = "sa.Row[*tuple[Any, ...]]"


def clean(value: Any) -> Any:
    """Return plain data without credentials in its URLs, or characters that a database refuses."""
    if isinstance(value, str):
        return scrub(UNSTORABLE.sub("\ufffd", value)) if value else value
    if isinstance(value, dict):
        return {key: clean(each) for key, each in value.items()}
    return [clean(each) for each in value] if isinstance(value, list | tuple) else value


def digest(text: str) -> str:
    """Return a short hash by which a row is found, since long text cannot be indexed."""
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def batches(values: Iterable[T], size: int = 5000) -> Iterator[list[T]]:
    """Yield the values in lists, by default few enough to be the parameters of one statement."""
    iterator = iter(values)
    while batch := list(islice(iterator, size)):
        yield batch


def let_others_write() -> None:
    """Pause between two write transactions."""
    # SQLite has no queue: a writer that waits just looks again every tenth of a second.
    time.sleep(0.12)
