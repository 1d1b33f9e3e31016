"""Finding the path in a page's scripts that gives what a query used to find in its markup."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from vidas.documents.json.paths import Path, format_path, keys_in, parent_of
from vidas.documents.json.tables import Table
from vidas.documents.json.wording import Wording, wordings_between
from vidas.documents.page import normalize_text
from vidas.repair.json.columns import Column, likeness
from vidas.repair.json.matching import NAME_POINTS
from vidas.repair.json.names import Naming, compare_names
from vidas.repair.json.proof import state_in_name
from vidas.repair.time_limit import checkpoint
from vidas.words import count

#: A single value has to be right for this share of the known records, and a list for this share.
_AGREEING, _AGREEING_LISTS = 0.7, 0.5
_MAX_PAIRS, _WORDINGS_FROM = 60, 3
#: With no known record, the values must look this much like the old ones.
_ALIKE = 0.7
_GROUPED = re.compile(r"\d[,. ]\d{3}(?!\d)")

Values = tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Wanted:
    """What a query used to find."""

    #: By the URL of a page, or by a text that tells a row.
    records: Mapping[str, Values]
    #: What the spider calls it.
    names: Sequence[str]
    is_list: bool


@dataclass(frozen=True, slots=True)
class Source:
    """A path from the rows of a table, with the wording that makes a query's values of it."""

    path: Path
    wording: Wording
    #: The share of the known records that it is right for, and how many those are.
    share: float
    known: int
    naming: Naming
    doubt: str = ""

    @property
    def evidence(self) -> str:
        """Return why it was chosen, in words."""
        if not self.known:
            return "its key has the field's name, and its values look like the old ones"
        verb = "agrees" if self.known == 1 else "agree"
        return f"{round(self.share * self.known)} of {count(self.known, 'known record')} {verb}"


class Records:
    """The rows of a table, each paired with the old record that it is, if there is one."""

    def __init__(self, table: Table, wanted: Sequence[Wanted], *, are_pages: bool) -> None:
        """The `wanted` values are those of queries that ran on the same pages or rows."""
        self._table = table
        keys: dict[int, str] = {}
        for key in dict.fromkeys(key for each in wanted for key in each.records):
            own = (each.records.get(key, ()) for each in wanted)
            texts = [key, *(values[0] for values in own if len(values) == 1)]
            if "://" in key and are_pages:
                rows = [n for n, row in enumerate(table.rows) if row.url == key]
            else:
                rows = [self._rows_by_text[text] for text in texts if text in self._rows_by_text]
            if rows and not key.startswith("#"):
                keys.setdefault(rows[0], key)
        self.pairs = list(islice(keys.items(), _MAX_PAIRS))

    @cached_property
    def columns(self) -> dict[Path, Column]:
        """The table's columns, with those that reach into its lists."""
        columns = self._table.columns | self._table.inner_columns
        return {path: Column(path, cells) for path, cells in columns.items()}

    @cached_property
    def _rows_by_text(self) -> dict[str, int]:
        """The row of each text that no other row has. Numbers coincide too easily."""
        holders: dict[str, set[int]] = {}
        for cells in self._table.columns.values():
            for row, cell in enumerate(cells):
                if isinstance(cell, str) and len(cell) > 3 and any(map(str.isalpha, cell)):
                    holders.setdefault(normalize_text(cell), set()).add(row)
        return {text: min(rows) for text, rows in holders.items() if len(rows) == 1}

    def source_of(self, wanted: Wanted, new: Records) -> Source | None:
        """Return the column that these known records prove, among those that `new` has too."""
        columns = (self.columns[path] for path in new.columns if path in self.columns)
        found = [s for column in columns if (s := self._tried(column, wanted))]
        least = _AGREEING_LISTS if wanted.is_list else _AGREEING
        # In a sale, the old prices agree best with a key that is not the price.
        found = [s for s in found if s.share >= (0.5 if s.naming is Naming.SAME else least)]
        if not found:
            return None
        best, *others = sorted(found, key=_rank)
        doubt = next(new._doubts(best, others, wanted), "")
        return Source(best.path, best.wording, best.share, best.known, best.naming, doubt)

    def _tried(self, column: Column, wanted: Wanted) -> Source | None:
        checkpoint()
        if column.is_list != wanted.is_list:
            return None
        known = ((wanted.records.get(key), _members(column.cells[row])) for row, key in self.pairs)
        pairs = [(old, new) for old, new in known if old is not None and (old or new)]
        filled = islice(((old, new) for old, new in pairs if old and new), _WORDINGS_FROM)
        wordings = dict.fromkeys(w for old, new in filled for w in _wordings(old, new))
        if any(_GROUPED.search(text) for values in wanted.records.values() for text in values):
            wordings = dict.fromkeys(sorted(wordings, key=lambda w: "000" not in w.pattern))
        naming, best = _naming(wanted, column.path), None
        for wording in wordings:
            both = [(set(old), _worded(wording, new)) for old, new in pairs]
            share = sum(len(old & new) / len(old | new) for old, new in both if old) / len(both)
            right = set[str]().union(*(old & new for old, new in both))
            if _is_telling(right, wording, naming) and (best is None or share > best.share):
                best = Source(column.path, wording, share, len(pairs), naming)
        return best

    def _doubts(self, best: Source, others: Sequence[Source], wanted: Wanted) -> Iterator[str]:
        if word := state_in_name(tuple(wanted.names), keys_in(best.path)[-1:]):
            yield f"its name says {word!r}, which may be a state or another record"
        for other in others:
            if _rank(other)[:-1] == _rank(best)[:-1] and self._texts(other) != self._texts(best):
                yield f"{format_path(other.path)} fits as well"
        for path, column in self.columns.items() if best.naming is not Naming.SAME else ():
            is_beside = parent_of(path) == parent_of(best.path)
            is_alike = is_beside and column.type == self.columns[best.path].type
            if is_alike and _naming(wanted, path) is Naming.SAME:
                yield f"{format_path(path)} has the field's name, and other values"

    def _texts(self, source: Source) -> list[set[str]]:
        return [_worded(source.wording, _members(cell)) for cell in self.columns[source.path].cells]

    def namesake_of(self, wanted: Wanted) -> Source | None:
        """Return the one column that has the field's name, varies, and looks as the field did."""
        texts = [text for values in wanted.records.values() for text in values]
        named = [
            column
            for path, column in self.columns.items()
            if path in self._table.columns and column.is_list == wanted.is_list
            if len(column.counts) > 1 and _naming(wanted, path) is Naming.SAME
        ]
        if len(named) != 1 or len(set(texts)) < 3:
            return None
        (column,), old = named, Column((), texts)
        # The words around a number, if they are always the same.
        frames = {re.sub(r"\d(?:.*\d)?", "{}", text) for text in texts}
        patterns = ["{}", *frames] if len(frames) == 1 else ["{}"]
        for wording in map(Wording, patterns):
            new = Column((), [wording.apply(value) for value in column.values])
            if new.values and likeness(old, new) >= _ALIKE:
                return Source(column.path, wording, 0.0, 0, Naming.SAME)
        return None


def _members(cell: Any) -> tuple[Any, ...]:
    return () if cell is None else cell if isinstance(cell, tuple) else (cell,)


def _worded(wording: Wording, values: Sequence[Any]) -> set[str]:
    return {normalize_text(text) for value in values[:40] if (text := wording.apply(value))}


def _wordings(old: Values, new: Sequence[Any]) -> Iterator[Wording]:
    yield Wording()
    for text in {old[0], old[-1]}:
        for value in new[:40]:
            yield from wordings_between(value, text)


def _is_telling(right: set[str], wording: Wording, naming: Naming) -> bool:
    """Return whether so many different values would not be right by chance."""
    if len(right) >= 3 or (right and NAME_POINTS[naming] >= NAME_POINTS[Naming.CLOSE]):
        return True
    return sum(len(text) - len(wording.pattern) + 2 for text in right) >= 8


def _naming(wanted: Wanted, path: Path) -> Naming:
    keys = keys_in(path)
    options = (compare_names((name,), keys[-n:]) for name in wanted.names for n in (1, 2))
    return max(options, key=NAME_POINTS.__getitem__, default=Naming.UNRELATED)


def _rank(source: Source) -> tuple[float, ...]:
    is_named = source.naming is Naming.SAME
    return not is_named, -source.share, -NAME_POINTS[source.naming], len(source.path)
