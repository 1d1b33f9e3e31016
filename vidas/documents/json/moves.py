"""Where a path has gone, and making a document in which the old path is back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from vidas.documents.json.conversions import Conversion
from vidas.documents.json.paths import (
    ABSENT,
    Every,
    Path,
    collect,
    format_path,
    get,
    is_collection,
    is_under,
    parse_path,
    put,
    rows_of,
)


@dataclass(frozen=True, slots=True)
class Move:
    """An old path, and the new one that gives its values. Both start at the top of a document."""

    old: Path
    new: Path
    conversion: Conversion | None = None

    @classmethod
    def parse(cls, old: str, new: str) -> Move:
        """Return the move between two paths as text. The new one may end in ``| CONVERSION``."""
        path, bar, conversion = new.rpartition("|")
        if not bar or '"' in conversion:
            return cls(parse_path(old), parse_path(new.strip()))
        return cls(parse_path(old), parse_path(path.strip()), Conversion.parse(conversion.strip()))

    @property
    def source(self) -> str:
        """The new path and the conversion, as `parse` takes them."""
        return format_path(self.new) + (f" | {self.conversion}" if self.conversion else "")


def locate(path: Path, moves: Iterable[Move]) -> Path:
    """Return where an old path is now, given the moves of the objects and rows that hold it."""
    above = [move for move in moves if is_under(path, move.old)]
    nearest = max(above, key=lambda move: len(move.old), default=Move((), ()))
    return (*nearest.new, *path[len(nearest.old) :])


def can_apply(move: Move, others: Sequence[Move]) -> bool:
    """Return whether a move takes one value from each row for that row, or a list for a list."""
    rows = rows_of(locate(_owner(move.old), others))
    if not is_under(move.new, rows) or any(isinstance(step, int) for step in move.old):
        return False
    spreads = [step for step in move.new[len(rows) :] if isinstance(step, Every)]
    if move.old[-1:] == (Every.VALUE,):
        return spreads == [Every.VALUE]  # A list has no keys to give.
    return is_collection(move.old) or not spreads


def _owner(path: Path) -> Path:
    """Return the path of the rows that each have one such value, or one such list."""
    return rows_of(path[:-1])


def restore(
    value: Any, moves: Sequence[Move], keep: Callable[[Move, Any], bool] | None = None
) -> Any:
    """Return a copy of a document with the old paths back. The new ones stay if they have room.

    A plain value that `keep` refuses comes back as null.

    >>> moves = [Move.parse("[]", "data[]"), Move.parse("[].price", "data[].cost")]
    >>> restore({"data": [{"cost": 4}]}, moves)
    [{'cost': 4, 'price': 4}]
    """
    by_path = {move.old: move for move in moves}
    for move in moves:
        rows = move.old
        while rows := _owner(rows):
            by_path.setdefault(rows, Move(rows, locate(rows, moves)))
    ordered = sorted(by_path.values(), key=lambda move: len(move.old))
    top = _Level(by_path.get((), Move((), ())), ordered, keep or (lambda move, value: True))
    return top.restore(value)


class _Level:
    """Restores the rows of one collection, or the document itself."""

    def __init__(self, own: Move, moves: Sequence[Move], keep: Callable[[Move, Any], bool]) -> None:
        self._own, self._keep = own, keep
        self._new_rows = rows_of(own.new) if own.old else ()
        self._moves = [move for move in moves if move.old and _owner(move.old) == own.old]
        self._levels = {m: _Level(m, moves, keep) for m in self._moves if is_collection(m.old)}

    def restore(self, row: Any) -> Any:
        result = self._converted(self._own, get(row, self._own.new[len(self._new_rows) :]))
        result = row if result is ABSENT and self._moves else _merged(row, result)
        for move in self._moves:
            old, new = move.old[len(self._own.old) :], move.new[len(self._new_rows) :]
            if move in self._levels:
                old, value = old[:-1], self._levels[move].members(row, new)
            else:
                value = self._converted(move, get(row, new))
                if is_under(new, old):
                    value = _merged(get(row, old), value)
            if value is not ABSENT:
                result = put(result, old, value)
            elif is_under(new, old) and get(result, old) is not ABSENT:
                result = put(result, old, None)  # Its holder is there, as an empty list may be.
        return result

    def members(self, row: Any, path: Path) -> Any:
        """Return the collection that `path` gives in a row of the level above."""
        if not (rows := rows_of(path)):  # It has become a single value.
            single = self._converted(self._own, get(row, path))
            return single if single is ABSENT or single is None else [single]
        first = next(n for n, step in enumerate(rows) if isinstance(step, Every))
        holder = get(row, rows[:first])
        if not isinstance(holder, list if rows[first] is Every.ITEM else dict):
            return None if holder is None else ABSENT
        if self._own.old[-1] is Every.VALUE and isinstance(holder, dict):
            restored = {key: self.restore(member) for key, member in holder.items()}
            return {key: member for key, member in restored.items() if member is not ABSENT}
        return [m for m in map(self.restore, collect([row], rows)) if m is not ABSENT]

    def _converted(self, move: Move, value: Any) -> Any:
        if value is ABSENT or isinstance(value, dict | list):
            return value
        value = move.conversion.apply(value) if move.conversion else value
        return value if self._keep(move, value) else None


def _merged(outer: Any, inner: Any) -> Any:
    """Return an object that was taken out of its envelope, with what stayed in the envelope."""
    is_unwrapped = isinstance(outer, dict) and isinstance(inner, dict) and outer is not inner
    return outer | inner if is_unwrapped else inner
