"""Items of every type as one flat, bounded form: the text of each field, by its dotted path."""

from __future__ import annotations

import datetime
import numbers
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from itertools import islice

Record = dict[str, tuple[str, ...]]

#: Keys nested deeper than this are left out.
MAX_DEPTH = 4
#: The most fields in a record. Shallow ones come first, so a huge nested table cannot crowd them out.
MAX_FIELDS = 200
#: The most keys read from one nested mapping, and the most values kept for one field.
MAX_WIDTH = 50
#: Values and paths are cut to this many characters.
MAX_LENGTH = 500
#: The most parts of one list that are looked at, blank ones included, and after how many in all an item is left.
_MAX_PARTS, _MAX_STEPS = 4 * MAX_WIDTH, 5000
_LISTS = (list, tuple, set, frozenset, deque)


def flatten(item: object) -> Record:
    """Give the fields of `item`, which is left as it is. Anything that is not an item has none.

    White space is collapsed. A field that holds nothing keeps its key; ``0`` and ``False`` are values.

    >>> flatten({"stock": 0, "note": " ", "offers": [{"city": "Oslo"}, {"city": "Lima"}]})
    {'stock': ('0',), 'note': (), 'offers.city': ('Oslo', 'Lima')}
    """
    fields: dict[str, list[str]] = {}
    # Breadth first. Each nested item waits its turn with its path and the identities of what holds it.
    queue: deque[tuple[str, object, tuple[int, ...]]] = deque([("", item, ())])
    steps = 0
    while queue and steps < _MAX_STEPS:
        parent, holder, around = queue.popleft()
        around = (*around, id(holder))
        entries = _entries(holder, MAX_WIDTH if parent else MAX_FIELDS)
        if parent and not entries and len(fields) < MAX_FIELDS:
            fields.setdefault(parent, [])
        for key, value in entries:
            path = f"{parent}.{key}"[:MAX_LENGTH] if parent else key
            for part in islice(_parts(value, ()), _MAX_PARTS):
                steps += 1
                text = _text(part)
                if text is None and id(part) not in around and len(around) < MAX_DEPTH:
                    queue.append((path, part, around))
                elif path in fields or len(fields) < MAX_FIELDS:
                    values = fields.setdefault(path, [])
                    if text and len(values) < MAX_WIDTH:
                        values.append(text)
    return {path: tuple(values) for path, values in fields.items()}


def without(record: Record, ignored: Iterable[str]) -> Record:
    """`record` less the `ignored` paths and the fields nested under them.

    >>> without({"seller.city": ("Oslo",), "sellers": ("2",)}, ["seller"])
    {'sellers': ('2',)}
    """
    prefixes = tuple(f"{path}." for path in ignored)
    return {path: values for path, values in record.items() if not f"{path}.".startswith(prefixes)}


def text_of(values: tuple[str, ...]) -> str:
    """A field's values as the one text that is judged."""
    return " ".join(values)[:MAX_LENGTH]


def parent_of(path: str) -> str:
    """The path that holds `path`; empty at the top of the item."""
    return path.rpartition(".")[0]


def _entries(item: object, limit: int) -> list[tuple[str, object]]:
    """The keys and values of an item, as far as they can be read."""
    entries = []
    with suppress(Exception):  # The user's own mapping or property may fail, and must not fail the crawl.
        if not isinstance(item, Mapping):
            from itemadapter import ItemAdapter  # It loads Scrapy, which plain dicts can do without.

            item = ItemAdapter(item)
        for key in islice(item, limit):
            entries.append((_tidy(str(key)) or "_", item[key]))
    return entries


def _parts(value: object, around: tuple[int, ...]) -> Iterator[object]:
    """What a list holds, through any lists within it; anything else is its own only part. There is always one."""
    if not isinstance(value, _LISTS):
        yield value
    elif not value or id(value) in around or len(around) == MAX_DEPTH:
        yield None
    else:
        parts = sorted(value, key=lambda part: _text(part) or "") if isinstance(value, set | frozenset) else value
        for part in parts:
            yield from _parts(part, (*around, id(value)))


def _text(value: object) -> str | None:
    """The text of a single value; None for a nested item."""
    if value is None:
        return ""
    if type(value) is str:
        return _tidy(value)
    if isinstance(value, bytes | bytearray):
        return _tidy(value[: 8 * MAX_LENGTH].decode(errors="replace"))
    with suppress(Exception):
        if isinstance(value, Enum):
            return _tidy(value.name)
        if not isinstance(value, str | numbers.Number | datetime.date | datetime.time):
            if isinstance(value, Mapping) or _is_item(value):
                return None
            if type(value).__str__ is object.__str__:  # It may print as its address, as a generator does.
                return type(value).__name__
        return _tidy(str(value))
    return type(value).__name__


def _is_item(value: object) -> bool:
    from itemadapter import is_item

    return is_item(value) and not isinstance(value, type)


def _tidy(text: str) -> str:
    text = " ".join(text.lstrip()[: 8 * MAX_LENGTH].split())[:MAX_LENGTH].rstrip()
    # Lone surrogates and NUL can be scraped, but not stored.
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "?")
