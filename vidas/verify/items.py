"""Flattens items of every type to records of bounded size, and tells which records repeat."""

from __future__ import annotations

import datetime
import numbers
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum, StrEnum
from functools import lru_cache
from itertools import islice

from vidas.safety import scrub
from vidas.words import squeeze

#: The texts of each field, by its dotted path.
Record = dict[str, tuple[str, ...]]

#: Keys nested deeper than this are left out.
MAX_DEPTH = 8
#: The most fields in a record. Shallow ones come first, so a huge table cannot crowd them out.
MAX_FIELDS = 200
#: The most keys read from one nested mapping, and the most values kept for one field.
MAX_WIDTH = 50
#: Values and paths are cut to this many characters.
MAX_LENGTH = 500
#: The most parts that are read from one list, blank ones included, and from a whole item.
_MAX_PARTS, _MAX_STEPS = 4 * MAX_WIDTH, 5000
#: A long text starts again where this many of its first characters recur.
_OPENING = 40
_LISTS = (list, tuple, set, frozenset, deque)
#: A repeat is noticed if its first copy is among this many different records before it, and
#: sometimes among twice as many.
REPEAT_WINDOW = 1000
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
#: When and from which page a record was fetched differ even if the record is the same.
FETCH_DETAIL = re.compile(rf"{TIMESTAMP.pattern}|1\d{{9}}\.\d+$|https?://[^?]*\?")


class SizeLimit(StrEnum):
    """A limit on an item's size, worded as what an item past it has."""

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
        """Return whether whole fields were left out, rather than only shortened."""
        return not self.cuts <= {SizeLimit.LENGTH, SizeLimit.VALUES}

    def may_have_lost(self, path: str) -> bool:
        """Return whether the item may have had the field although the record does not."""
        limits = {SizeLimit.FIELDS, SizeLimit.PARTS}
        if "." in path:
            limits.add(SizeLimit.KEYS)
        return path not in self and not self.cuts.isdisjoint(limits)


class RepeatDetector:
    """Notices records that come again, as when a site ignores the page number."""

    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def seen(self, record: Record) -> bool:
        """Remember `record`, and return whether an equal one has come lately."""
        if isinstance(record, TruncatedRecord) and record.lacks_fields:
            return False  # The fields left out may be what tells it from the others.
        content = frozenset(
            (path, values)
            for path, values in record.items()
            if values and not FETCH_DETAIL.match(values[0])
        )
        key = hash(content or frozenset(record.items()))
        is_repeat = key in self._newer or key in self._older
        if len(self._newer) == REPEAT_WINDOW:
            self._older, self._newer = self._newer, set()
        self._newer.add(key)
        return is_repeat


def flatten(item: object) -> Record:
    """Return the fields of `item`, which is left as it is. Anything that is not an item has none.

    White space is collapsed, and credentials in URLs are redacted.
    A field that holds nothing keeps its key; ``0`` and ``False`` are values.

    >>> flatten({"stock": 0, "note": " ", "offers": [{"city": "Oslo"}, {"city": "Lima"}]})
    {'stock': ('0',), 'note': (), 'offers.city': ('Oslo', 'Lima')}
    """
    if type(item) is dict and (record := _flat_texts(item)) is not None:
        return record
    fields: dict[str, list[str]] = {}
    # Breadth first. A nested item waits with its path and the ids of the items that hold it.
    queue: deque[tuple[str, object, tuple[int, ...]]] = deque([("", item, ())])
    steps, cuts = 0, set()
    while queue and steps < _MAX_STEPS:
        parent, holder, ancestors = queue.popleft()
        ancestors = (*ancestors, id(holder))
        room = MAX_WIDTH if parent else MAX_FIELDS
        entries = _entries(holder, room + 1)
        if len(entries) > room:
            cuts.add(SizeLimit.KEYS if parent else SizeLimit.FIELDS)
        if parent and not entries and len(fields) < MAX_FIELDS:
            fields.setdefault(parent, [])
        for key, value in _told_apart(entries[:room]):
            path = f"{parent}.{key}"[:MAX_LENGTH] if parent else key
            parts = islice(_parts(value, ()), _MAX_PARTS) if isinstance(value, _LISTS) else [value]
            for part in parts:
                steps += 1
                text = _text(part)
                if text is None and id(part) not in ancestors:
                    if len(ancestors) < MAX_DEPTH:
                        queue.append((path, part, ancestors))
                        continue
                    cuts.add(SizeLimit.DEPTH)
                if cut := _append(fields, path, text, part):
                    cuts.add(cut)
    if queue:
        cuts.add(SizeLimit.PARTS)
    record = {path: tuple(values) for path, values in fields.items()}
    return TruncatedRecord(record, cuts) if cuts else record


def without(record: Record, ignored: Iterable[str]) -> Record:
    """Return `record` less the `ignored` paths and the fields nested under them.

    >>> without({"seller.city": ("Oslo",), "sellers": ("2",)}, ["seller"])
    {'sellers': ('2',)}
    """
    if not (prefixes := tuple(f"{path}." for path in ignored)):
        return record
    rest = {path: values for path, values in record.items() if not f"{path}.".startswith(prefixes)}
    return TruncatedRecord(rest, record.cuts) if isinstance(record, TruncatedRecord) else rest


def text_of(values: tuple[str, ...]) -> str:
    """Return a field's values as the one text that is judged."""
    return " ".join(values)[:MAX_LENGTH]


def is_doubled(values: tuple[str, ...]) -> bool:
    """Return whether a field holds each of its values twice, or a text that is said twice.

    >>> is_doubled(("Chop", "Fry", "Chop", "Fry")), is_doubled(("$9.50 $9.50",))
    (True, True)
    """
    if len(values) > 1:
        return 2 * len(set(values)) <= len(values)
    [text] = values
    if len(text) >= MAX_LENGTH - 1:  # The second copy has been cut short.
        second = text.find(text[:_OPENING], _OPENING)
        return second > 0 and text.startswith(text[second:])
    half = len(text) // 2
    return half >= 4 and text.endswith(text[:half]) and not text.isdigit()


def parent_of(path: str) -> str:
    """Return the path that holds `path`; empty at the top of the item."""
    parent = path.rpartition(".")[0]
    while parent.endswith("\\"):  # An escaped dot is part of a key.
        parent = parent.rpartition(".")[0]
    return parent


def _append(
    fields: dict[str, list[str]], path: str, text: str | None, value: object
) -> SizeLimit | None:
    """Add the `text` of `value` to a field, and return the limit that it passes, if any."""
    if path not in fields and len(fields) == MAX_FIELDS:
        return SizeLimit.FIELDS
    texts = fields.setdefault(path, [])
    if not text:
        return None
    if len(texts) == MAX_WIDTH:
        return SizeLimit.VALUES
    texts.append(text)
    is_long = isinstance(value, str | bytes) and len(value) > MAX_LENGTH
    # A long value may have fitted once its white space was collapsed.
    return SizeLimit.LENGTH if is_long and len(text) >= MAX_LENGTH - 1 else None


def _flat_texts(item: dict[object, object]) -> Record | None:
    """Quickly flatten the commonest item, of plain values and short lists; None for any other."""
    record: Record = {}
    values = 0
    for key, value in islice(item.items(), MAX_FIELDS):
        parts = value if type(value) is list else (value,)
        values += len(parts) or 1
        if type(key) is not str or len(parts) > MAX_WIDTH or values > _MAX_STEPS:
            return None
        texts = []
        for part in parts:
            if type(part) is str and len(part) <= MAX_LENGTH:
                texts.append(_tidy(part))
            elif type(part) in (bool, float) or (type(part) is int and part.bit_length() < 100):
                texts.append(str(part))
            elif part is not None:
                return None
        record[_name(key)] = tuple(filter(None, texts))
    return record if len(record) == len(item) else None


@lru_cache(maxsize=1024)
def _name(key: str) -> str:
    return _tidy(key) or "_"


def _entries(item: object, limit: int) -> list[tuple[str, object]]:
    """Return the keys and values of an item, as far as they can be read."""
    entries = []
    # The user's own mapping or property may fail, and must not fail the crawl.
    with suppress(Exception):
        if not isinstance(item, Mapping):
            from itemadapter import ItemAdapter  # It loads Scrapy, which dicts can do without.

            item = ItemAdapter(item)
        for key in islice(item, limit):
            entries.append((_name(str(key)), item[key]))
    return entries


def _told_apart(entries: list[tuple[str, object]]) -> list[tuple[str, object]]:
    """Escape the dots of each key that could be taken for a path into a nested item beside it."""
    if not any("." in key for key, _ in entries):
        return entries
    nested = tuple(f"{key}." for key, value in entries if _text(next(_parts(value, ()))) is None)
    return [
        (key.replace(".", "\\.") if key.startswith(nested) else key, value)
        for key, value in entries
    ]


def _parts(value: object, ancestors: tuple[int, ...]) -> Iterator[object]:
    """Yield what a list holds, through any lists within it. An empty list yields None."""
    if not isinstance(value, _LISTS):
        yield value
    elif not value or id(value) in ancestors or len(ancestors) == MAX_DEPTH:
        yield None
    else:
        is_set = isinstance(value, set | frozenset)
        parts = sorted(value, key=lambda part: _text(part) or "") if is_set else value
        for part in parts:
            yield from _parts(part, (*ancestors, id(value)))


def _text(value: object) -> str | None:
    """Return the text of a single value; None for a nested item."""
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
            # It may print as its address in memory, as a generator does.
            if type(value).__str__ is object.__str__:
                return type(value).__name__
        return _tidy(str(value))
    return type(value).__name__


def _is_item(value: object) -> bool:
    from itemadapter import is_item

    return is_item(value) and not isinstance(value, type)


def _tidy(text: str) -> str:
    text = squeeze(text.lstrip()[: 8 * MAX_LENGTH])[:MAX_LENGTH]
    text = scrub(text)[:MAX_LENGTH].rstrip()
    # Lone surrogates and NUL can be scraped, but not stored.
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "?")
