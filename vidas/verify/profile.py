"""What a baseline remembers of its items: counts and a sample of values for each field.

These classes are a storage format. They hold what was seen, not what was concluded from it, so that a better
model can be trained from an old profile. A new attribute needs a default.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from vidas.verify.items import (
    MAX_FIELDS,
    MAX_LENGTH,
    MAX_WIDTH,
    Record,
    SizeLimit,
    TruncatedRecord,
    parent_of,
    text_of,
)
from vidas.verify.repeats import Repeats

#: How many items' values a tally keeps.
SAMPLE_SIZE = 200
#: A field's origin takes in runs until it has this many, and this many values: one run may be all trucks.
_ORIGIN_RUNS, _ORIGIN_VALUES = 3, 50


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldStats:
    """One field over some runs. Counts are of items."""

    runs: int = 0
    items: int = 0
    #: Had the key; had a value; had more than one value.
    present: int = 0
    filled: int = 0
    lists: int = 0
    #: Had the same value as the item before, leaving aside the empty ones.
    unchanged: int = 0
    #: The most items in a row with one value, and with none.
    longest_streak: int = 0
    longest_gap: int = 0
    #: The values of items drawn at random, in crawl order. Long lists are cut.
    sample: tuple[tuple[str, ...], ...] = ()
    #: By the path of another field: how many of the sample began, and ended, with that field's value.
    starts_with: dict[str, int] = field(default_factory=dict)
    ends_with: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldProfile:
    #: The field's first runs. It then stays as it is, so that damage cannot become normal by growing slowly.
    origin: FieldStats
    #: The runs since, the older ones fading.
    recent: FieldStats = field(default_factory=FieldStats)


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordStats:
    """Whole records, over the first runs."""

    runs: int = 0
    items: int = 0
    #: Were the same as an earlier one of their run.
    repeated: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    #: How many items it has been taught in all.
    items: int = 0
    records: RecordStats = field(default_factory=RecordStats)
    fields: dict[str, FieldProfile] = field(default_factory=dict)


class Profiler:
    """Makes the profile of one run, in bounded memory."""

    def __init__(self, *, seed: int = 0) -> None:
        #: The limits that the run's items have passed.
        self.cuts: set[SizeLimit] = set()
        self._random = random.Random(seed)
        self._items = self._repeated = 0
        self._repeats = Repeats()
        self._fields: dict[str, _Counter] = {}
        self._children = Counter[str]()

    def add(self, record: Record) -> None:
        if isinstance(record, TruncatedRecord):
            self.cuts |= record.cuts
        self._repeated += self._repeats.seen(record)
        for path, values in record.items():
            if path in self._fields or self._admit(path):
                self._fields[path].add(self._items, values, record, self._random)
        self._items += 1

    def profile(self) -> Profile:
        fields = {
            path: FieldProfile(origin=counter.tally(self._items))
            for path, counter in self._fields.items()
        }
        records = RecordStats(runs=min(1, self._items), items=self._items, repeated=self._repeated)
        return Profile(items=self._items, records=records, fields=fields)

    def _admit(self, path: str) -> bool:
        # Keys that are data never run out, so nested fields may take only so much of the room.
        parent = parent_of(path)
        room = MAX_FIELDS - MAX_WIDTH if parent else MAX_FIELDS
        if len(self._fields) >= room or (parent and self._children[parent] >= MAX_WIDTH):
            return False
        self._children[parent] += 1
        self._fields[path] = _Counter(path)
        return True


@dataclass(slots=True)
class _Counter:
    """A tally in the making."""

    path: str
    present: int = 0
    filled: int = 0
    lists: int = 0
    unchanged: int = 0
    streak: int = 0
    longest_streak: int = 0
    longest_gap: int = 0
    last: tuple[str, ...] = ()
    last_position: int = -1
    #: For each item drawn: its position, its values, and the fields that they start and end with.
    drawn: list[tuple[int, tuple[str, ...], list[str], list[str]]] = field(default_factory=list)

    def add(
        self, position: int, values: tuple[str, ...], record: Record, chance: random.Random
    ) -> None:
        self.present += 1
        if not values:
            return
        self.filled += 1
        self.lists += len(values) > 1
        self.unchanged += values == self.last
        self.streak = self.streak + 1 if values == self.last else 1
        self.longest_streak = max(self.longest_streak, self.streak)
        self.longest_gap = max(self.longest_gap, position - self.last_position - 1)
        self.last, self.last_position = values, position
        slot = (
            len(self.drawn) if len(self.drawn) < SAMPLE_SIZE else int(chance.random() * self.filled)
        )
        if slot < SAMPLE_SIZE:
            text = text_of(values)
            others = {
                path: text_of(other)
                for path, other in record.items()
                if other and path != self.path
            }
            starts = [path for path, other in others.items() if text.startswith(other)]
            ends = [path for path, other in others.items() if text.endswith(other)]
            self.drawn[slot : slot + 1] = [(position, tuple(_head(values)), starts, ends)]

    def tally(self, items: int) -> FieldStats:
        return FieldStats(
            runs=1,
            items=items,
            present=self.present,
            filled=self.filled,
            lists=self.lists,
            unchanged=self.unchanged,
            longest_streak=self.longest_streak,
            longest_gap=max(self.longest_gap, items - self.last_position - 1),
            sample=tuple(values for _, values, _, _ in sorted(self.drawn)),
            starts_with=_commonest(
                Counter(path for _, _, starts, _ in self.drawn for path in starts)
            ),
            ends_with=_commonest(Counter(path for _, _, _, ends in self.drawn for path in ends)),
        )


def _head(values: tuple[str, ...]) -> Iterator[str]:
    """The values that `text_of` reads."""
    starts = accumulate((len(value) + 1 for value in values), initial=0)
    return (value for value, start in zip(values, starts, strict=False) if start <= MAX_LENGTH)


def _commonest(counts: Counter[str]) -> dict[str, int]:
    return {path: count for path, count in counts.most_common(MAX_WIDTH) if count}


def merge(
    old: Profile, new: Profile, *, skip: Collection[str] = (), relearn: Collection[str] = ()
) -> Profile:
    """Teach the baseline `old` the run `new`.

    Fields in `skip` stay as they were. Those in `relearn` are taken from `new` alone, or dropped if it lacks them.
    A field in both is skipped. The empty path, which an alarm about repeats has, stands for the whole records.
    """
    fields = {}
    for path in old.fields | new.fields:
        before, now = old.fields.get(path), new.fields.get(path)
        if path in skip:
            merged = before
        elif path in relearn or before is None:
            merged = now
        else:
            merged = _teach(
                before,
                now.origin if now else FieldStats(runs=1, items=new.items, longest_gap=new.items),
            )
        if merged is not None:
            fields[path] = merged
    kept = set(
        sorted(fields, key=lambda path: (path not in skip, -_presence(fields[path])))[:MAX_FIELDS]
    )
    records = (
        old.records
        if "" in skip
        else new.records
        if "" in relearn
        else _add(old.records, new.records)
    )
    return Profile(
        items=old.items + new.items,
        records=records,
        fields={path: fields[path] for path in fields if path in kept},
    )


def _add(old: RecordStats, new: RecordStats) -> RecordStats:
    if old.runs >= _ORIGIN_RUNS:
        return old
    return RecordStats(
        runs=old.runs + new.runs, items=old.items + new.items, repeated=old.repeated + new.repeated
    )


def _presence(profile: FieldProfile) -> float:
    latest = profile.recent if profile.recent.items else profile.origin
    return latest.present / (latest.items or 1)


def _teach(profile: FieldProfile, run: FieldStats) -> FieldProfile:
    if not run.items:
        return profile
    if profile.origin.runs < _ORIGIN_RUNS or profile.origin.filled < _ORIGIN_VALUES:
        return FieldProfile(origin=_combine(profile.origin, run, keep=1), recent=profile.recent)
    # A run displaces its own size in older items, but at most half of them.
    keep = max(0.5, 1 - run.items / SAMPLE_SIZE)
    return FieldProfile(origin=profile.origin, recent=_combine(profile.recent, run, keep=keep))


def _combine(old: FieldStats, new: FieldStats, *, keep: float) -> FieldStats:
    """Both tallies in one, with the share `keep` of the old counts."""
    fair = SAMPLE_SIZE // min(old.runs + 1, _ORIGIN_RUNS)
    from_new = min(len(new.sample), max(fair, SAMPLE_SIZE - len(old.sample)))
    from_old = min(len(old.sample), SAMPLE_SIZE - from_new)

    def overlaps(of_old: dict[str, int], of_new: dict[str, int]) -> dict[str, int]:
        counts = Counter(
            {path: round(count * from_old / len(old.sample)) for path, count in of_old.items()}
        )
        counts.update(
            {path: round(count * from_new / len(new.sample)) for path, count in of_new.items()}
        )
        return _commonest(counts)

    chance = random.Random(old.runs)
    return FieldStats(
        runs=old.runs + new.runs,
        items=int(old.items * keep) + new.items,
        present=int(old.present * keep) + new.present,
        filled=int(old.filled * keep) + new.filled,
        lists=int(old.lists * keep) + new.lists,
        unchanged=int(old.unchanged * keep) + new.unchanged,
        longest_streak=max(int(old.longest_streak * keep), new.longest_streak),
        longest_gap=max(int(old.longest_gap * keep), new.longest_gap),
        sample=_draw(old, from_old, chance) + _draw(new, from_new, chance),
        starts_with=overlaps(old.starts_with, new.starts_with),
        ends_with=overlaps(old.ends_with, new.ends_with),
    )


def _draw(tally: FieldStats, count: int, chance: random.Random) -> tuple[tuple[str, ...], ...]:
    return tuple(
        tally.sample[index] for index in sorted(chance.sample(range(len(tally.sample)), count))
    )
