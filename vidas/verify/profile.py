"""What a baseline remembers of its items: counts and a sample of values for each field.

The frozen classes here are a storage format: their field names must not change, and a new field
needs a default. They hold what was seen, not what was concluded from it, so that a better model
can be trained from an old profile.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from vidas.safety import scrub
from vidas.verify import turnover
from vidas.verify.items import (
    MAX_FIELDS,
    MAX_LENGTH,
    MAX_WIDTH,
    Record,
    RepeatDetector,
    SizeLimit,
    TruncatedRecord,
    is_doubled,
    parent_of,
    text_of,
)
from vidas.verify.quantities import numbers_in, typical
from vidas.verify.record_sample import RecordSample, RecordSampler, changed_shares, merge_samples
from vidas.verify.turnover import Turnover

#: How many items' values are kept for a field.
SAMPLE_SIZE = 200
#: A field's origin takes in runs until it has this many, and this many values. A single run may
#: cover only one corner of a site.
_ORIGIN_RUNS, _ORIGIN_VALUES = 3, 50
#: A field's history has its first runs, and this many of the latest.
_LATEST_RUNS = 27


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldStats:
    """Counts of items, and a sample of values, for one field over some runs."""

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
    #: By another field's path: how many of the sample began, and ended, with that field's value.
    starts_with: dict[str, int] = field(default_factory=dict)
    ends_with: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldRun:
    """One field in one run."""

    items: int
    filled: int = 0
    #: The share of its values that had their content twice.
    doubled: float = 0.0
    #: The median of its numbers, if it held numbers.
    typical: float | None = None
    #: The share of the known records in which it had a new value, if several were known.
    changed: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldProfile:
    """One field as it first was, and as it has been lately."""

    #: The field's first runs. It then stays fixed, so that slow damage cannot become normal.
    origin: FieldStats
    #: The runs since, the older ones fading.
    recent: FieldStats = field(default_factory=FieldStats)
    #: Its first runs and its latest, oldest first.
    history: tuple[FieldRun, ...] = ()
    #: Whether it had an alarm in the latest run. A few values then show that the damage goes on.
    was_damaged: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordStats:
    """Counts of whole records over the first runs, and their turnover lately."""

    runs: int = 0
    items: int = 0
    #: Were the same as an earlier one of their run.
    repeated: int = 0
    #: Of the latest runs, oldest first.
    turnover: tuple[Turnover, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """All that is remembered of one kind of item."""

    #: How many items it has learned from in all.
    items: int = 0
    records: RecordStats = field(default_factory=RecordStats)
    fields: dict[str, FieldProfile] = field(default_factory=dict)
    sample: RecordSample = field(default_factory=RecordSample)

    def redacted(self) -> Profile:
        """Return a copy with no credentials in its values."""

        def redact(stats: FieldStats) -> FieldStats:
            return replace(stats, sample=tuple(tuple(map(scrub, texts)) for texts in stats.sample))

        fields = {
            path: replace(own, origin=redact(own.origin), recent=redact(own.recent))
            for path, own in self.fields.items()
        }
        return replace(self, fields=fields, sample=self.sample.redacted())


class Profiler:
    """Makes the profile of one run, in bounded memory.

    `arguments` is the hash of the spider's arguments.
    """

    def __init__(self, *, seed: int = 0, arguments: str = "") -> None:
        #: The limits that the run's items have passed.
        self.cuts: set[SizeLimit] = set()
        self._random = random.Random(seed)
        self._items = self._repeated = 0
        self._repeats = RepeatDetector()
        self._fields: dict[str, _FieldCounter] = {}
        self._children = Counter[str]()
        self._arguments = arguments
        self._sampler = RecordSampler()

    def add(self, record: Record, url: str = "") -> None:
        """Count the run's next item, which came from the page at `url`."""
        self._sampler.add(record, url)
        if isinstance(record, TruncatedRecord):
            self.cuts |= record.cuts
        self._repeated += self._repeats.seen(record)
        for path, values in record.items():
            if path in self._fields or self._admit(path):
                self._fields[path].add(self._items, values, record, self._random)
        self._items += 1

    def profile(self, units: Mapping[str, float] | None = None) -> Profile:
        """Return the profile of the items so far, whose pages named these `units`."""
        fields = {
            path: FieldProfile(
                origin=counter.stats(self._items), history=(counter.run(self._items),)
            )
            for path, counter in self._fields.items()
        }
        records = RecordStats(runs=min(1, self._items), items=self._items, repeated=self._repeated)
        sample = RecordSample(
            latest=self._sampler.records(), arguments=self._arguments, units=dict(units or {})
        )
        return Profile(items=self._items, records=records, fields=fields, sample=sample)

    def _admit(self, path: str) -> bool:
        # Keys that are data never run out, so nested fields may take only so much of the room.
        parent = parent_of(path)
        room = MAX_FIELDS - MAX_WIDTH if parent else MAX_FIELDS
        if len(self._fields) >= room or (parent and self._children[parent] >= MAX_WIDTH):
            return False
        self._children[parent] += 1
        self._fields[path] = _FieldCounter(path)
        return True


class _Sampled(NamedTuple):
    """A field's values in one item of the sample."""

    position: int
    values: tuple[str, ...]
    #: The item's other fields that the values begin with, and end with.
    starts_with: list[str]
    ends_with: list[str]
    is_doubled: bool


@dataclass(slots=True)
class _FieldCounter:
    """Gathers one field's `FieldStats` during a run."""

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
    sample: list[_Sampled] = field(default_factory=list)

    def add(
        self, position: int, values: tuple[str, ...], record: Record, chance: random.Random
    ) -> None:
        """Count the field's `values` in `record`, which is at `position` in the run."""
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
        if len(self.sample) < SAMPLE_SIZE:
            self.sample.append(self._sampled(position, values, record))
        elif (slot := int(chance.random() * self.filled)) < SAMPLE_SIZE:  # Reservoir sampling.
            self.sample[slot] = self._sampled(position, values, record)

    def _sampled(self, position: int, values: tuple[str, ...], record: Record) -> _Sampled:
        text = text_of(values)
        others = {path: text_of(own) for path, own in record.items() if own and path != self.path}
        starts = [path for path, other in others.items() if text.startswith(other)]
        ends = [path for path, other in others.items() if text.endswith(other)]
        return _Sampled(position, tuple(_head(values)), starts, ends, is_doubled(values))

    def run(self, items: int) -> FieldRun:
        """Return the field's entry in its history, for a run of so many `items`."""
        number = typical(numbers_in(text_of(one.values) for one in self.sample))
        doubled = sum(one.is_doubled for one in self.sample) / max(1, len(self.sample))
        return FieldRun(items=items, filled=self.filled, doubled=doubled, typical=number)

    def stats(self, items: int) -> FieldStats:
        """Return the field's counts for a run of so many `items`."""
        starts = Counter(path for one in self.sample for path in one.starts_with)
        ends = Counter(path for one in self.sample for path in one.ends_with)
        return FieldStats(
            runs=1,
            items=items,
            present=self.present,
            filled=self.filled,
            lists=self.lists,
            unchanged=self.unchanged,
            longest_streak=self.longest_streak,
            longest_gap=max(self.longest_gap, items - self.last_position - 1),
            sample=tuple(one.values for one in sorted(self.sample)),
            starts_with=_commonest(starts),
            ends_with=_commonest(ends),
        )


def _head(values: tuple[str, ...]) -> Iterator[str]:
    """Yield the values that `text_of` reads."""
    starts = accumulate((len(value) + 1 for value in values), initial=0)
    return (value for value, start in zip(values, starts, strict=False) if start <= MAX_LENGTH)


def _commonest(counts: Counter[str]) -> dict[str, int]:
    return {path: count for path, count in counts.most_common(MAX_WIDTH) if count}


def merge(
    old: Profile, new: Profile, *, skip: Collection[str] = (), relearn: Collection[str] = ()
) -> Profile:
    """Return the baseline's profile `old`, updated with a run's profile `new`.

    Fields in `skip` learn nothing, and are marked as damaged. Those in `relearn` are taken from
    `new` alone, or dropped if it lacks them. A field in both is skipped. The empty path, which an
    alarm about repeats has, stands for the whole records.
    """
    absent = FieldProfile(
        origin=FieldStats(runs=1, items=new.items, longest_gap=new.items),
        history=(FieldRun(items=new.items),),
    )
    fields, changed = {}, changed_shares(old.sample, new.sample)
    for path in old.fields | new.fields:
        before, now = old.fields.get(path), new.fields.get(path)
        if path in skip:
            merged = replace(before, was_damaged=True) if before and new.items else before
        elif path in relearn or before is None:
            merged = now
        else:
            merged = _merge_field(before, now or absent, changed.get(path))
        if merged is not None:
            fields[path] = merged
    # If there are too many, the skipped fields stay, and then those that most items have.
    ranked = sorted(fields, key=lambda path: (path not in skip, -_presence(fields[path])))
    for path in ranked[MAX_FIELDS:]:
        del fields[path]
    if "" in skip:
        records = old.records
    elif "" in relearn:
        records = new.records
    else:
        # A skipped field keeps its old values in the sample, which would pass for change.
        latest = None if skip else turnover.measure(old.sample, new.sample)
        history = turnover.extended(old.records.turnover, latest)
        records = replace(_merge_records(old.records, new.records), turnover=history)
    sample = merge_samples(old.sample, new.sample, skip=skip, relearn=relearn)
    return Profile(items=old.items + new.items, records=records, fields=fields, sample=sample)


def _merge_records(old: RecordStats, new: RecordStats) -> RecordStats:
    if old.runs >= _ORIGIN_RUNS:
        return old
    return RecordStats(
        runs=old.runs + new.runs, items=old.items + new.items, repeated=old.repeated + new.repeated
    )


def _presence(profile: FieldProfile) -> float:
    latest = profile.recent if profile.recent.items else profile.origin
    return latest.present / (latest.items or 1)


def _merge_field(profile: FieldProfile, new: FieldProfile, changed: float | None) -> FieldProfile:
    run = new.origin
    if not run.items:
        return profile
    runs = (*profile.history, *(replace(one, changed=changed) for one in new.history))
    history = runs[:_ORIGIN_RUNS] + runs[_ORIGIN_RUNS:][-_LATEST_RUNS:]
    profile = replace(profile, history=history, was_damaged=False)
    if profile.origin.runs < _ORIGIN_RUNS or profile.origin.filled < _ORIGIN_VALUES:
        return replace(profile, origin=_combine(profile.origin, run, keep=1))
    # A run displaces its own size in older items, but at most half of them.
    keep = max(0.5, 1 - run.items / SAMPLE_SIZE)
    return replace(profile, recent=_combine(profile.recent, run, keep=keep))


def _combine(old: FieldStats, new: FieldStats, *, keep: float) -> FieldStats:
    """Return both in one, with the share `keep` of the old counts."""
    # The new run gets a fair part of the sample, and any room that the old runs leave.
    fair = SAMPLE_SIZE // min(old.runs + 1, _ORIGIN_RUNS)
    from_new = min(len(new.sample), max(fair, SAMPLE_SIZE - len(old.sample)))
    from_old = min(len(old.sample), SAMPLE_SIZE - from_new)

    def combined(of_old: dict[str, int], of_new: dict[str, int]) -> dict[str, int]:
        """Return the sum of two samples' counts, each scaled to the part of it that is kept."""
        counts = Counter[str]()
        for own, drawn, stats in (of_old, from_old, old), (of_new, from_new, new):
            counts.update({path: round(n * drawn / len(stats.sample)) for path, n in own.items()})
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
        starts_with=combined(old.starts_with, new.starts_with),
        ends_with=combined(old.ends_with, new.ends_with),
    )


def _draw(stats: FieldStats, count: int, chance: random.Random) -> tuple[tuple[str, ...], ...]:
    indices = sorted(chance.sample(range(len(stats.sample)), count))
    return tuple(stats.sample[index] for index in indices)
