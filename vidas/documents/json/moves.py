"""Where a path has gone, and making a document in which the old path is back."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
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
    without,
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
    value: Any,
    moves: Sequence[Move],
    *,
    allows: Callable[[Move, Any], bool] = lambda move, value: True,
    copies: Collection[Move] = (),
) -> Any:
    """Return a copy of a document with the moves undone.

    A plain value that `allows` refuses comes back as null. The `copies` among the moves leave
    their new paths where they are.

    >>> moves = [Move.parse("[]", "data[]"), Move.parse("[].price", "data[].cost")]
    >>> restore({"data": [{"id": 1, "cost": 4}]}, moves)
    [{'id': 1, 'price': 4}]
    """
    by_path = {move.old: move for move in moves}
    for move in moves:
        rows = move.old
        while rows := _owner(rows):
            by_path.setdefault(rows, Move(rows, locate(rows, moves)))
    ordered = sorted(by_path.values(), key=lambda move: len(move.old))
    return _Level(by_path.get((), Move((), ())), ordered, allows, copies).restore(value)


class _Level:
    """Restores the rows of one collection, or the document itself."""

    def __init__(
        self,
        own: Move,
        moves: Sequence[Move],
        allows: Callable[[Move, Any], bool],
        copies: Collection[Move],
    ) -> None:
        self._own, self._allows = own, allows
        self._new_rows = rows_of(own.new) if own.old else ()
        self._envelope = own.new[len(self._new_rows) :]
        self._moves = [move for move in moves if move.old and _owner(move.old) == own.old]
        self._levels = {
            move: _Level(move, moves, allows, copies)
            for move in self._moves
            if is_collection(move.old)
        }
        # An item that is made of a whole record would otherwise have a key that it never had.
        taken = [m for m in self._moves if m not in copies and not is_under(m.new, m.old)]
        self._taken = [self._key_of(move) for move in taken]

    def _key_of(self, move: Move) -> Path:
        """Return the way from a new row to what a move takes."""
        return move.new[len(self._new_rows) : -1 if is_collection(move.new) else None]

    def _rest(self, row: Any, path: Path) -> Any:
        """Return what is at `path` in a new row, less what the moves take from there."""
        value = get(row, path)
        for taken in self._taken:
            if is_under(taken, path):
                value = without(value, taken[len(path) :])
        return value

    def restore(self, row: Any, *, is_own: bool = True) -> Any:
        """Return the old form of a row. Unless it `is_own`, it is the row of the level above."""
        result = self._converted(self._own, self._rest(row, self._envelope))
        if result is ABSENT and self._moves:
            result = row
        elif self._envelope and is_own:
            result = _merged(without(self._rest(row, ()), self._envelope), result)
        for move in self._moves:
            old, new = move.old[len(self._own.old) :], move.new[len(self._new_rows) :]
            if move in self._levels:
                old, value = old[:-1], self._levels[move].members(row, new)
            else:
                value = self._converted(move, self._rest(row, new))
                if is_under(new, old) and new != old:
                    value = _merged(without(get(row, old), new[len(old) :]), value)
            if value is not ABSENT:
                result = put(result, old, value)
            elif is_under(new, old) and get(result, old) is not ABSENT:
                result = put(result, old, None)  # Its holder is there, as an empty list may be.
        return result

    def members(self, row: Any, path: Path) -> Any:
        """Return the collection that `path` gives in a row of the level above."""
        if not (rows := rows_of(path)):  # It has become a single value.
            single = get(row, path)
            is_none = single is ABSENT or single is None
            return single if is_none else [self.restore(row, is_own=False)]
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
        return value if self._allows(move, value) else None


def _merged(outer: Any, inner: Any) -> Any:
    """Return an object that was taken out of its envelope, with what stayed in the envelope."""
    return outer | inner if isinstance(outer, dict) and isinstance(inner, dict) else inner
