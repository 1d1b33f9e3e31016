"""JSON as tables: a row for each record, and a column for each path from a record to a value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from vidas.documents.json.keys import is_keyed_by_ids
from vidas.documents.json.paths import ABSENT, Every, Path, collect, get
from vidas.documents.json.text import MAX_PATHS, TOO_WIDE, Document, TooComplexError

#: Rows beyond these add cost and no evidence.
_MAX_ROWS = 2000
#: In short lists that all have one length, such as coordinates, each place has its own meaning.
_MAX_TUPLE = 4


class Table:
    """Some rows, and what they hold. At the top, each document is one row."""

    def __init__(self, rows: Sequence[Document], *, has_fixed_keys: bool = False) -> None:
        """With `has_fixed_keys`, the rows' own keys are names, however much they look like ids."""
        self._has_fixed_keys = has_fixed_keys
        self.rows = rows[:_MAX_ROWS]
        self.values = [row.value for row in self.rows]
        #: Each row's value, or `ABSENT`. That of a list of plain values is a tuple.
        self.columns: dict[Path, list[Any]] = {}
        #: The paths of the collections that hold further rows.
        self.lists: list[Path] = []
        self._under: dict[Path, Table] = {}
        self._add((), dict(enumerate(self.values)))

    def _add(self, path: Path, cells: dict[int, Any]) -> None:
        if len(self.columns) + len(self.lists) > MAX_PATHS:
            raise TooComplexError(TOO_WIDE)
        objects = {row: cell for row, cell in cells.items() if isinstance(cell, dict)}
        lists = {row: cell for row, cell in cells.items() if isinstance(cell, list)}
        plain = {r: cell for r, cell in cells.items() if r not in objects and r not in lists}
        # Null stands in for objects and lists too.
        if any(cell is not None for cell in plain.values()) or (plain and plain == cells):
            self._add_column(path, plain)
        if lists:
            self._add_members((*path, Every.ITEM), lists)
        if (path or not self._has_fixed_keys) and is_keyed_by_ids(list(objects.values())):
            members = {row: list(cell.values()) for row, cell in objects.items()}
            self._add_members((*path, Every.VALUE), members)
            return
        by_key: dict[str, dict[int, Any]] = {}
        for row, cell in objects.items():
            for key, value in cell.items():
                by_key.setdefault(key, {})[row] = value
        for key, inner in by_key.items():
            self._add((*path, key), inner)

    def _add_members(self, path: Path, cells: dict[int, list[Any]]) -> None:
        if any(isinstance(member, dict | list) for cell in cells.values() for member in cell):
            self.lists.append(path)
        else:
            self._add_column(path, {row: tuple(cell) for row, cell in cells.items()})

    def _add_column(self, path: Path, cells: dict[int, Any]) -> None:
        self.columns[path] = [cells.get(row, ABSENT) for row in range(len(self.rows))]

    def under(self, path: Path) -> Table:
        """Return the table of the rows that `path` leads to from these."""
        if path not in self._under:
            rows = [
                Document(url, row) for url, value in self.rows for row in collect([value], path)
            ]
            self._under[path] = Table(rows)
        return self._under[path]

    def walk(self, prefix: Path = ()) -> Iterator[tuple[Path, Table]]:
        """Yield this table and all those under it, each with the whole path of its rows."""
        yield prefix, self
        for path in self.lists:
            yield from self.under(path).walk((*prefix, *path))

    @cached_property
    def paths(self) -> frozenset[Path]:
        """The paths of all the columns, in this table and under it."""
        found: set[Path] = set()
        for prefix, table in self.walk():
            found.update((*prefix, *path) for path in table.columns)
            if len(found) > MAX_PATHS:
                raise TooComplexError(TOO_WIDE)
        return frozenset(found)

    @cached_property
    def inner_columns(self) -> dict[Path, list[Any]]:
        """The columns that reach into a row's lists: to one member, or to a key of each."""
        paths: list[Path] = []
        for path in (path for path in self.columns if path[-1:] == (Every.ITEM,)):
            lengths = {len(cell) for cell in self.columns[path] if cell is not ABSENT} - {0}
            is_tuple = len(lengths) == 1 and max(lengths) <= _MAX_TUPLE
            paths += [(*path[:-1], n) for n in range(max(lengths) if is_tuple else 1)]
        columns = {}
        for rows in (path for path in self.lists if path[-1] is Every.ITEM):
            holders = [get(value, rows[:-1]) for value in self.values]
            for inner in self.under(rows).columns:
                if not any(isinstance(step, Every) for step in inner):
                    paths.append((*rows[:-1], 0, *inner))
                    columns[(*rows, *inner)] = [_plain_members(each, inner) for each in holders]
        return {path: [_plain(get(row, path)) for row in self.values] for path in paths} | columns


def _plain(value: Any) -> Any:
    return ABSENT if isinstance(value, dict | list) else value


def _plain_members(holder: Any, path: Path) -> Any:
    if not isinstance(holder, list):
        return ABSENT
    return tuple(v for v in collect(holder, path) if not isinstance(v, dict | list))
