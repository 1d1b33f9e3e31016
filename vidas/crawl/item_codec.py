"""Items as JSON that gives them back whole, types included. Reading it imports nothing."""

from __future__ import annotations

import json
import sys
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from itemadapter import ItemAdapter, is_item

_SCALARS: dict[type, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    datetime: (datetime.isoformat, datetime.fromisoformat),
    date: (date.isoformat, date.fromisoformat),
    time: (time.isoformat, time.fromisoformat),
    Decimal: (str, Decimal),
    UUID: (str, UUID),
    bytes: (lambda value: b64encode(value).decode(), b64decode),
}
_READERS = {kind.__name__: read for kind, (_, read) in _SCALARS.items()}
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


def pack(item: object) -> str | None:
    """Return the item as JSON, or None if something in it would not come back as it is."""
    try:
        return json.dumps(_pack(item))
    except (TypeError, ValueError, RecursionError):
        return None


def _pack(value: Any) -> Any:
    """Return a plain value as it is, and anything else as its kind and its content."""
    kind = type(value)
    if value is None or isinstance(value, str) or kind in (bool, int, float):
        return value
    if kind in _SCALARS:
        return [kind.__name__, _SCALARS[kind][0](value)]
    if kind in _COLLECTIONS.values():
        return [kind.__name__, [*map(_pack, value)]]
    if is_item(value):
        entries = [[_pack(key), _pack(field)] for key, field in ItemAdapter(value).items()]
        return [f"{kind.__module__}:{kind.__qualname__}", entries]
    raise TypeError(kind)


def unpack(text: str, *, as_dicts: bool = False) -> Any:
    """Return the item again; as a dict if its class is not loaded or refuses its fields."""
    return _unpack(json.loads(text), as_dicts)


def _unpack(packed: Any, as_dicts: bool) -> Any:
    if not isinstance(packed, list):
        return packed
    name, content = packed
    if name in _READERS:
        return _READERS[name](content)
    if name in _COLLECTIONS:
        return _COLLECTIONS[name](_unpack(part, as_dicts) for part in content)
    fields = {_unpack(key, as_dicts): _unpack(value, as_dicts) for key, value in content}
    module, _, path = name.partition(":")
    kind: Any = sys.modules.get(module)
    for step in path.split("."):
        kind = getattr(kind, step, None)
    if as_dicts or not isinstance(kind, type) or not ItemAdapter.is_item_class(kind):
        return fields
    try:
        return kind(**fields)
    except (TypeError, ValueError, KeyError):
        return fields
