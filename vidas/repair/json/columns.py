"""A column of values, and how alike two columns look when no record is in both."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from vidas.documents.json.paths import ABSENT, Path, is_blank, is_collection, keys_in, type_of
from vidas.documents.query import sample_evenly
from vidas.repair.json.names import words_in

_PROFILED = 200
#: Past this many pairs of columns, each is compared with a few that share a word or a value.
_ALL_PAIRS, _SHORTLIST = 4000, 8
#: A word or a value that more columns than this have singles none of them out.
_COMMON = 50
#: What redaction leaves of a secret, which says nothing of how it looked.
_REDACTED = re.compile(r"-(?:\d{8})?")


class Column:
    """The values that one path gives for each row of a table."""

    def __init__(self, path: Path, cells: Sequence[Any]) -> None:
        self.path = path
        #: None for each row that has no value.
        self.cells = [None if is_blank(cell) else cell for cell in cells]
        self.is_always_there = all(cell is not ABSENT for cell in cells)
        self.is_list = any(isinstance(cell, tuple) for cell in cells) or is_collection(path)

    @cached_property
    def counts(self) -> Counter[Any]:
        """How many rows have each value."""
        return Counter(cell for cell in self.cells if cell is not None)

    @cached_property
    def values(self) -> Sequence[Any]:
        """Some of its plain values, with those in lists."""
        cells = (cell if isinstance(cell, tuple) else (cell,) for cell in self.cells)
        return sample_evenly([v for cell in cells for v in cell if not is_blank(v)], _PROFILED)

    @cached_property
    def type(self) -> str:
        """The commonest type of its values."""
        return max(
            (types := Counter(map(type_of, self.values))), key=types.__getitem__, default="null"
        )

    @cached_property
    def is_redacted(self) -> bool:
        """Whether it held secrets."""
        return self.type == "text" and all(_REDACTED.fullmatch(str(v)) for v in self.values)

    @cached_property
    def patterns(self) -> Counter[str]:
        """How many values have each order of letters, digits and punctuation."""
        return Counter(map(_pattern, self.values))

    @cached_property
    def sizes(self) -> list[float]:
        """Its numbers, in order, or else the lengths of its texts."""
        numbers = [number for value in self.values if (number := as_number(value)) is not None]
        is_numeric = 2 * len(numbers) > len(self.values)
        return sorted(numbers if is_numeric else (len(str(value)) for value in self.values))

    @cached_property
    def words(self) -> frozenset[str]:
        """Its distinct texts that have letters. Numbers coincide too easily."""
        return frozenset(v for v in self.values if isinstance(v, str) and any(map(str.isalpha, v)))


def as_number(value: Any) -> float | None:
    """Return the number that a value is, or that its text spells."""
    is_number = type_of(value) in ("number", "text") and not isinstance(value, tuple)
    is_plain = is_number and re.fullmatch(r"-?\d{1,30}(?:\.\d+)?(?:e-?\d\d?)?", str(value))
    return float(value) if is_plain else None


def _pattern(value: Any) -> str:
    if not isinstance(value, str):
        return type_of(value)
    if (
        re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{5,}|[0-9a-f]{6,}", value)
        and "_" not in value[:9]
    ):
        return "code"
    if value.startswith(("http://", "https://", "/")):
        return f"link {value[0]} {value.partition('?')[0].count('/')}"
    if re.search(r"[^\W\d_]{3}", value):
        return "CAPITALS" if value.isupper() else "words" if value.islower() else "Words"
    return re.sub(r"[^\W\d_]+", "a", re.sub(r"\d+", "9", value))[:20]


def likeness(old: Column, new: Column) -> float:
    """Return from 0 to 1 how alike two columns' values are, in pattern and in size."""
    before, after = old.patterns, new.patterns
    shared = sum(min(before[p] / before.total(), after[p] / after.total()) for p in before & after)
    if old.type == "boolean":
        return shared
    if len(new.values) >= 3 and len(new.counts) == 1 and 2 * len(old.counts) > len(old.values):
        shared /= 4  # It is the same in every record, and the old values differed.
    distance = _distance(old.sizes, new.sizes)
    # The lengths of one or two texts say little.
    is_scant = old.words and min(len(old.values), len(new.values)) < 3
    return shared * (1 - distance / 5 if is_scant else 1 - distance)


def _distance(one: Sequence[float], other: Sequence[float]) -> float:
    """Return from 0 to 1 how far two sorted samples are apart, less what chance explains.

    It is the Kolmogorov-Smirnov statistic, with a tenth of each value as slack.
    """

    def lead(low: Sequence[float], high: Sequence[float]) -> float:
        steps = sample_evenly(list(enumerate(low, 1))[::-1], 20)
        return max(n / len(low) - bisect_right(high, v + abs(v) / 10) / len(high) for n, v in steps)

    chance = min(0.6, 0.6 * (1 / len(one) + 1 / len(other)) ** 0.5)
    return max(0.0, max(lead(one, other), lead(other, one)) - chance) / (1 - chance)


def shortlists(lost: Collection[Column], gained: Collection[Column]) -> Iterator[list[Column]]:
    """Yield for each lost column the new ones to compare it with: all, unless they are many."""
    if len(lost) * len(gained) <= _ALL_PAIRS:
        yield from ([*gained] for _ in lost)
        return
    holders: dict[object, list[Column]] = {}
    for column in gained:
        for trait in _traits(column):
            holders.setdefault(trait, []).append(column)
    for column in lost:
        sharing = (holders.get(trait, []) for trait in _traits(column))
        votes = Counter(other for its in sharing if len(its) <= _COMMON for other in its)
        yield [other for other, _ in votes.most_common(_SHORTLIST)]


def _traits(column: Column) -> list[object]:
    """Return the words of a column's key, and some of its values."""
    words = [(word,) for key in keys_in(column.path)[-2:] for word in words_in(key)]
    return [*dict.fromkeys([*words, *map(str, column.values)])]


def share_narrow_range(old: Column, new: Column) -> bool:
    """Return whether both hold decimals that vary little and overlap, as a town's latitudes do."""
    for column in (old, new):
        if len(column.counts) < 5 or not all(isinstance(value, float) for value in column.values):
            return False
    lows, highs = (old.sizes[0], new.sizes[0]), (old.sizes[-1], new.sizes[-1])
    return max(lows) < min(highs) and max(highs) - min(lows) < abs(max(highs)) / 20


def recurrence(old: Column, new: Column) -> float:
    """Return the share of the texts that both columns have, of those in the less varied one."""
    fewest = min(len(old.words), len(new.words))
    shared = len(old.words & new.words)
    return shared / fewest if shared >= 3 else 0.0
