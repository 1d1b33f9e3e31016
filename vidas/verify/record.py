"""Items of every type as one flat, bounded form: the text of each field, by its dotted path."""

from __future__ import annotations

import datetime
import numbers
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from itertools import islice
from typing import Any

Record = dict[str, tuple[str, ...]]

#: Keys nested deeper than this are left out.
MAX_DEPTH = 4
#: The most fields in a record. Shallow ones come first, so a huge nested table cannot crowd them out.
MAX_FIELDS = 200
#: The most keys read from one nested mapping, and the most values kept for one field.
MAX_WIDTH = 50
#: Values and paths are cut to this many characters.
MAX_LENGTH = 500
#: The most objects looked at in one item, which is what ends a list that holds itself.
_MAX_STEPS = 5000


def flatten(item: object) -> Record:
    """Give the fields of `item`, which is left as it is. Anything that is not an item has none.

    White space is collapsed. A field that holds nothing keeps its key; ``0`` and ``False`` are values.

    >>> flatten({"stock": 0, "note": " ", "offers": [{"city": "Oslo"}, {"city": "Lima"}]})
    {'stock': ('0',), 'note': (), 'offers.city': ('Oslo', 'Lima')}
    """
    fields: dict[str, list[str]] = {}
    queue: deque[tuple[str, object, tuple[int, ...]]] = deque()
    with suppress(Exception):
        queue.extend((_name(key), value, (id(item),)) for key, value in islice(_entries(item), MAX_FIELDS))
    for _ in range(_MAX_STEPS):
        if not queue:
            break
        path, value, parents = queue.popleft()
        try:
            text = _text(value)
            if text is None and (parts := _parts(path, value, parents)):
                queue.extend(parts[: max(0, _MAX_STEPS - len(queue))])
                continue
        except Exception:  # The user's own __str__, property or mapping failed; the other fields are still good.
            text = type(value).__name__
        if path in fields or len(fields) < MAX_FIELDS:
            values = fields.setdefault(path, [])
            if text and len(values) < MAX_WIDTH:
                values.append(text)
    return {path: tuple(values) for path, values in fields.items()}


def text_of(values: tuple[str, ...]) -> str:
    """A field's values as the one text that is judged."""
    return " ".join(values)[:MAX_LENGTH]


def parent_of(path: str) -> str:
    """The path that holds `path`; empty at the top of the item."""
    return path.rpartition(".")[0]


def _text(value: object) -> str | None:
    """The text of a single value; None for a list or a nested item."""
    if type(value) is not str:
        if value is None:
            return ""
        if isinstance(value, bytes | bytearray):
            value = value[: 8 * MAX_LENGTH].decode(errors="replace")
        elif isinstance(value, Enum):
            value = value.name
        elif isinstance(value, str | numbers.Number | datetime.date | datetime.time):
            value = str(value)
        elif isinstance(value, Mapping | list | tuple | set | frozenset | deque) or _is_item(value):
            return None
        else:
            # The default text of an object, a generator's included, is its address: different every time.
            value = type(value).__name__ if type(value).__str__ is object.__str__ else str(value)
    return _tidy(str(value))


def _tidy(text: str) -> str:
    text = " ".join(text.lstrip()[: 8 * MAX_LENGTH].split())[:MAX_LENGTH]
    # Lone surrogates and NUL can be scraped, but not stored.
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "?")


def _name(key: object) -> str:
    return _tidy(str(key)) or "_"


def _parts(path: str, value: Any, parents: tuple[int, ...]) -> list[tuple[str, object, tuple[int, ...]]]:
    """What a list or a nested item holds, each part with its path and the items around it."""
    if isinstance(value, set | frozenset):
        return [(path, part, parents) for part in sorted(islice(value, MAX_WIDTH), key=str)]
    if isinstance(value, list | tuple | deque):
        return [(path, part, parents) for part in islice(value, 4 * MAX_WIDTH) if part is not value]
    if id(value) in parents or len(parents) == MAX_DEPTH:
        return []
    parents = (*parents, id(value))
    return [(f"{path}.{_name(key)}"[:MAX_LENGTH], part, parents) for key, part in islice(_entries(value), MAX_WIDTH)]


def _is_item(value: object) -> bool:
    from itemadapter import is_item  # It loads Scrapy, which plain dicts can do without.

    return is_item(value) and not isinstance(value, type)


def _entries(item: object) -> Iterator[tuple[object, object]]:
    if isinstance(item, Mapping):
        yield from item.items()
    elif _is_item(item):
        from itemadapter import ItemAdapter

        adapter = ItemAdapter(item)
        yield from ((key, adapter[key]) for key in adapter)
