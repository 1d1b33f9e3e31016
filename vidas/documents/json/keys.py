"""Telling an object that is keyed by ids or dates from one whose keys are names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

_ID = re.compile(r"^\d+$|\d{3}|^[0-9a-f-]{16,}$|^\w+:\w*\d|^(?:https?:/)?/", re.IGNORECASE)
#: From this many keys on, an object whose values are all alike is a collection.
_MANY_KEYS = 12


def is_keyed_by_ids(objects: Sequence[dict[str, Any]]) -> bool:
    """Return whether the keys of these objects, all from one path, are data and not shape.

    >>> is_keyed_by_ids([{"2026-01-01": 4.5}]), is_keyed_by_ids([{"line1": "a", "line2": "b"}])
    (True, False)
    """
    keys = Counter(key for entries in objects for key in entries)
    if 2 * sum(bool(_ID.search(key)) for key in keys) > len(keys):
        return True
    if len(keys) < _MANY_KEYS:
        return False
    values = [value for entries in objects[:50] for value in entries.values()]
    if len(set(map(type, values))) > 1:
        return False
    if 4 * max(keys.values()) <= 3 * len(objects) and keys.total() < len(keys) * len(objects) / 8:
        return True  # Each object has its own few of many keys.
    shapes = Counter(frozenset(value) for value in values if isinstance(value, dict))
    return 2 * max(shapes.values(), default=0) > len(values)
