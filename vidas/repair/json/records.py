"""The records that an old and a new table both have, and what they say of a pair of columns."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from vidas.documents.json.conversions import Conversion, conversions_between
from vidas.documents.query import sample_evenly
from vidas.repair.json.columns import Column, as_number

_MAX_PAIRS = 300
#: This many ways to tell records by are tried.
_KEYS_TRIED = 4
#: A conversion has to be right for this many distinct values, and this share of the records.
_CONVERTED_VALUES, _CONVERTED_SHARE = 3, 0.9

#: The numbers of an old row and of a new one.
Pair = tuple[int, int]


class Agreement(NamedTuple):
    """How two columns compare on the known records that have a value in either."""

    agreeing: int
    total: int
    #: How unlikely so much agreement is by chance, as a natural logarithm.
    surprise: float
    conversion: Conversion | None = None

    @property
    def share(self) -> float:
        """The share of the records that agree."""
        return self.agreeing / self.total if self.total else 0.0


class KnownRecords:
    """Pairs old rows with new ones: by their URLs if those are given, or by a key that it finds."""

    def __init__(
        self,
        old: Sequence[Column],
        new: Sequence[Column],
        urls: tuple[Sequence[str], Sequence[str]] | None = None,
    ) -> None:
        options = list(_pairings(old, new))
        if urls:
            options.insert(0, (_join(Column((), urls[0]), Column((), urls[1])), None))
        supported = []
        for joined, key in options:
            # Small numbers are shared by chance, and then so are a few other values.
            least = 1 if key is None else 2 if key.words else 3
            support = _support(joined, [column for column in old if column is not key], new, least)
            if joined and (key is None or (len(joined) > 1 and (support or key.words))):
                supported.append((joined, support))
        best, support = max(supported, key=lambda each: each[1] * len(each[0]), default=([], 0))
        # A key that misses some of the records would hide just those whose values differ.
        wider = (joined for joined, its in supported if its and set(best) < set(joined))
        self.pairs = sample_evenly(max(wider, key=len, default=best), _MAX_PAIRS)
        #: Whether the pairs are beyond doubt, so that it counts if their values differ.
        self.is_certain = support > 0

    def values(self, old: Column, new: Column) -> list[tuple[Any, Any]]:
        """Return the old and the new value of each known record that has either."""
        both = ((old.cells[before], new.cells[after]) for before, after in self.pairs)
        found = [(a, b) for a, b in both if a is not None or b is not None]
        if old.is_list and not new.is_list:
            return [(a, b if b is None else (b,)) for a, b in found]
        return found

    def agreement(self, old: Column, new: Column) -> Agreement:
        """Return how the columns agree, through a conversion if the records prove one."""
        values = self.values(old, new)
        plain = _agreement(old, values if old.type == new.type else [(a, None) for a, _ in values])
        filled = [(a, b) for a, b in values if a and b]
        if plain.share >= 0.5 or old.is_list or not filled:
            return plain
        least = min(_CONVERTED_VALUES, 2 if "boolean" in (old.type, new.type) else len(old.cells))
        tried = [filled[0], filled[len(filled) // 2], filled[-1]]
        found = [
            _agreement(old, [(a, option.apply(b)) for a, b in values])._replace(conversion=option)
            for option in dict.fromkeys(c for a, b in tried for c in conversions_between(b, a))
        ]
        if len({len(str(value).partition(".")[2]) for value in old.values}) == 1:
            found.reverse()  # Among equals, the one that keeps the number of decimals is first.
        best = max(found, key=lambda each: each.agreeing, default=plain)
        is_proven = best.share >= _CONVERTED_SHARE and len({a for a, _ in values}) >= max(2, least)
        return best if is_proven and not _is_ambiguous(best, found) else plain

    def drift(self, old: Column, new: Column) -> float | None:
        """Return by what share a record's number has typically changed, if it has only drifted.

        A drift is small beside the differences between records, and is no fixed ratio.
        """
        numbers = [(as_number(a), as_number(b)) for a, b in self.values(old, new)]
        both = [(a, b) for a, b in numbers if a and b]
        if len(both) < max(5, len(numbers) / 2):
            return None
        changes = [abs(b / a - 1) for a, b in both]
        others = [abs(b / a - 1) for (a, _), (_, b) in pairwise(both)]
        change = median(changes)
        is_fixed = median(abs(each - change) for each in changes) < change / 10
        return None if is_fixed or 10 * change >= median(others) else change


def _is_ambiguous(best: Agreement, found: Sequence[Agreement]) -> bool:
    """Return whether the records leave open which of day and month comes first."""
    equal = [a.conversion for a in found if a.conversion and a.agreeing == best.agreeing]
    return sum(conversion.to == "date" for conversion in equal) > 1


def _agreement(old: Column, values: Sequence[tuple[Any, Any]]) -> Agreement:
    same = [a for a, b in values if a == b and a is not None]
    rows = len(old.cells)
    surprise = sum(math.log(rows / old.counts[value]) for value in same)
    # A long value is telling even if it is the only one on record.
    surprise += sum(min(3.0, len(str(v)) / 2) for v in set(same) if not isinstance(v, bool))
    return Agreement(len(same), len(values), 0.0 if old.is_redacted else surprise)


def _pairings(
    old: Sequence[Column], new: Sequence[Column]
) -> Iterator[tuple[list[Pair], Column | None]]:
    """Yield the pairs of rows by each of the likeliest keys, with the key's old column."""
    holders: dict[str, list[Column]] = {}
    for column in old:
        for value in _unique(column):
            holders.setdefault(value, []).append(column)
    shared = Counter(
        (before, after)
        for after in new
        for value in _unique(after)
        for before in holders.get(value, ())[:8]
    )
    for (before, after), _ in shared.most_common(_KEYS_TRIED):
        yield _join(before, after), before


def _unique(column: Column) -> dict[str, int]:
    """Return the row of each value that only one row has, if the column may be a key."""
    if column.type == "boolean" or column.is_list or 2 * len(column.counts) < column.counts.total():
        return {}
    cells = enumerate(column.cells)
    return {str(cell): row for row, cell in cells if cell is not None and column.counts[cell] == 1}


def _join(old: Column, new: Column) -> list[Pair]:
    rows = _unique(old)
    return [(rows[value], row) for value, row in _unique(new).items() if value in rows]


def _support(
    pairs: Sequence[Pair], old: Sequence[Column], new: Sequence[Column], least: int
) -> int:
    """Return how many old columns have a rare value that the new row has too, for most pairs."""
    pairs = sample_evenly(pairs, 20)
    rows = [{column.cells[after] for column in new} - {None} for _, after in pairs]
    support = 0
    for column in old:
        cells = [column.cells[before] for before, _ in pairs]
        rare = [cell for cell in cells if 8 * column.counts[cell] <= max(8, len(column.cells))]
        found = sum(cell in row and cell in rare for cell, row in zip(cells, rows, strict=True))
        support += column.type != "boolean" and 2 * found > len(pairs) and found >= least
    return support
