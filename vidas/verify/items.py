"""Items of every type as one flat, bounded form: the text of each field, by its dotted path."""

from __future__ import annotations

import datetime
import numbers
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum, StrEnum
from functools import lru_cache
from itertools import islice

from vidas.safety import scrub

Record = dict[str, tuple[str, ...]]

#: Keys nested deeper than this are left out.
MAX_DEPTH = 8
#: The most fields in a record. Shallow ones come first, so a huge nested table cannot crowd them out.
MAX_FIELDS = 200
#: The most keys read from one nested mapping, and the most values kept for one field.
MAX_WIDTH = 50
#: Values and paths are cut to this many characters.
MAX_LENGTH = 500
#: The most parts of one list that are looked at, blank ones included, and after how many in all an item is left.
_MAX_PARTS, _MAX_STEPS = 4 * MAX_WIDTH, 5000
_LISTS = (list, tuple, set, frozenset, deque)


class SizeLimit(StrEnum):
    """What an item had too much of."""

    FIELDS = f"more than {MAX_FIELDS} fields"
    KEYS = f"more than {MAX_WIDTH} keys in one nested mapping"
    DEPTH = f"fields nested more than {MAX_DEPTH} deep"
    PARTS = f"more than {_MAX_STEPS:,} values in all"
    VALUES = f"more than {MAX_WIDTH} values in one field"
    LENGTH = f"a value that goes on past {MAX_LENGTH} characters"


class TruncatedRecord(Record):
    """The record of an item that was too large to be read whole."""

    def __init__(self, fields: Record, cuts: Iterable[SizeLimit]) -> None:
        super().__init__(fields)
        self.cuts = frozenset(cuts)

    @property
    def lacks_fields(self) -> bool:
        return not self.cuts <= {SizeLimit.LENGTH, SizeLimit.VALUES}

    def may_have_lost(self, path: str) -> bool:
        """Whether the item may have had the field although the record does not."""
        return path not in self and not self.cuts.isdisjoint(
            (SizeLimit.FIELDS, SizeLimit.PARTS, *[SizeLimit.KEYS] * ("." in path))
        )


def flatten(item: object) -> Record:
    """Give the fields of `item`, which is left as it is. Anything that is not an item has none.

    White space is collapsed, and credentials in URLs are redacted.
    A field that holds nothing keeps its key; ``0`` and ``False`` are values.

    >>> flatten({"stock": 0, "note": " ", "offers": [{"city": "Oslo"}, {"city": "Lima"}]})
    {'stock': ('0',), 'note': (), 'offers.city': ('Oslo', 'Lima')}
    """
    if type(item) is dict and (record := _flat_texts(item)) is not None:
        return record
    fields: dict[str, list[str]] = {}
    # Breadth first. Each nested item waits its turn with its path and the identities of what holds it.
    queue: deque[tuple[str, object, tuple[int, ...]]] = deque([("", item, ())])
    steps, cuts = 0, set()
    while queue and steps < _MAX_STEPS:
        parent, holder, around = queue.popleft()
        around = (*around, id(holder))
        room = MAX_WIDTH if parent else MAX_FIELDS
        entries = _entries(holder, room + 1)
        if len(entries) > room:
            del entries[room]
            cuts.add(SizeLimit.KEYS if parent else SizeLimit.FIELDS)
        if parent and not entries and len(fields) < MAX_FIELDS:
            fields.setdefault(parent, [])
        for key, value in entries:
            path = f"{parent}.{key}"[:MAX_LENGTH] if parent else key
            for part in (
                islice(_parts(value, ()), _MAX_PARTS) if isinstance(value, _LISTS) else (value,)
            ):
                steps += 1
                text = _text(part)
                if text is None and id(part) not in around:
                    if len(around) < MAX_DEPTH:
                        queue.append((path, part, around))
                        continue
                    cuts.add(SizeLimit.DEPTH)
                if path not in fields and len(fields) == MAX_FIELDS:
                    cuts.add(SizeLimit.FIELDS)
                    continue
                values = fields.setdefault(path, [])
                if text and len(values) == MAX_WIDTH:
                    cuts.add(SizeLimit.VALUES)
                elif text:
                    values.append(text)
                    if (
                        len(text) >= MAX_LENGTH - 1
                        and isinstance(part, str | bytes)
                        and len(part) > MAX_LENGTH
                    ):
                        cuts.add(SizeLimit.LENGTH)
    if queue:
        cuts.add(SizeLimit.PARTS)
    record = {path: tuple(values) for path, values in fields.items()}
    return TruncatedRecord(record, cuts) if cuts else record


def without(record: Record, ignored: Iterable[str]) -> Record:
    """`record` less the `ignored` paths and the fields nested under them.

    >>> without({"seller.city": ("Oslo",), "sellers": ("2",)}, ["seller"])
    {'sellers': ('2',)}
    """
    if not (prefixes := tuple(f"{path}." for path in ignored)):
        return record
    rest = {path: values for path, values in record.items() if not f"{path}.".startswith(prefixes)}
    return TruncatedRecord(rest, record.cuts) if isinstance(record, TruncatedRecord) else rest


def text_of(values: tuple[str, ...]) -> str:
    """A field's values as the one text that is judged."""
    return " ".join(values)[:MAX_LENGTH]


def parent_of(path: str) -> str:
    """The path that holds `path`; empty at the top of the item."""
    return path.rpartition(".")[0]


def _flat_texts(item: dict[object, object]) -> Record | None:
    """A quick way for the commonest item, which has a few short texts and nothing else."""
    record: Record = {}
    for key, value in islice(item.items(), MAX_FIELDS):
        if type(key) is not str or not (
            value is None or (type(value) is str and len(value) <= MAX_LENGTH)
        ):
            return None
        record[_name(key)] = (text,) if value and (text := _tidy(value)) else ()
    return record if len(record) == len(item) else None


@lru_cache(maxsize=1024)
def _name(key: str) -> str:
    return _tidy(key) or "_"


def _entries(item: object, limit: int) -> list[tuple[str, object]]:
    """The keys and values of an item, as far as they can be read."""
    entries = []
    with suppress(
        Exception
    ):  # The user's own mapping or property may fail, and must not fail the crawl.
        if not isinstance(item, Mapping):
            from itemadapter import (
                ItemAdapter,  # It loads Scrapy, which plain dicts can do without.
            )

            item = ItemAdapter(item)
        for key in islice(item, limit):
            entries.append((_name(str(key)), item[key]))
    return entries


def _parts(value: object, around: tuple[int, ...]) -> Iterator[object]:
    """What a list holds, through any lists within it; anything else is its own only part. There is always one."""
    if not isinstance(value, _LISTS):
        yield value
    elif not value or id(value) in around or len(around) == MAX_DEPTH:
        yield None
    else:
        parts = (
            sorted(value, key=lambda part: _text(part) or "")
            if isinstance(value, set | frozenset)
            else value
        )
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
            if (
                type(value).__str__ is object.__str__
            ):  # It may print as its address, as a generator does.
                return type(value).__name__
        return _tidy(str(value))
    return type(value).__name__


def _is_item(value: object) -> bool:
    from itemadapter import is_item

    return is_item(value) and not isinstance(value, type)


def _tidy(text: str) -> str:
    text = " ".join(text.lstrip()[: 8 * MAX_LENGTH].split())[:MAX_LENGTH]
    text = scrub(text)[:MAX_LENGTH].rstrip()
    # Lone surrogates and NUL can be scraped, but not stored.
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "?")
