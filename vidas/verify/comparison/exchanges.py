"""Finds fields that have changed places, and tells those from fields that only look like it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from statistics import StatisticsError, correlation, median

from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.checks import Rate
from vidas.verify.comparison.evidence import (
    LOSSES,
    MOST,
    SETTLED_RUNS,
    SEVERAL,
    Evidence,
    Numbers,
)
from vidas.verify.quantities import number_of, numbers_in, time_of
from vidas.verify.record_sample import SampledRecord

#: A field holds another's numbers if they are this many times nearer to that field's range.
_NEARER = 4
#: Two fields keep their order if it holds in this share of the records.
_ORDERED = 0.95
#: They are as far apart as before within this factor.
_AS_FAR = 10
#: They measure one thing, as doses given and doses delivered do, from this correlation on.
_TIED = 0.9
#: A field holds another's values if this share of its own are found there.
_BORROWED = 0.1

_Values = Sequence[tuple[float, float]]


def in_known_records(evidence: Evidence) -> Iterator[Alarm]:
    """Yield an alarm for each of two fields that hold each other's values in known records."""
    exchanged: dict[tuple[str, str], list[SampledRecord]] = defaultdict(list)
    for old, new in evidence.pairs:
        shared = (path for path in new.texts if path in old.texts and path in evidence.fields)
        changed = [path for path in shared if old.texts[path] != new.texts[path]]
        for path, other in permutations(changed, 2):
            if new.texts[path] == old.texts[other] and new.texts[other] == old.texts[path]:
                exchanged[path, other].append(new)
    for (path, other), records in exchanged.items():
        pairs = evidence.pairs_with(path, other)
        found = Rate(len(records), sum(old.texts[path] != old.texts[other] for old, _ in pairs))
        # Flags and small counts change places by chance.
        variety = len({(record.texts[path], record.texts[other]) for record in records})
        if variety >= SEVERAL and found.share >= MOST:
            reason = f"has changed places with {other} in {found} known records"
            yield evidence.alarm(path, Symptom.SWAPPED, reason, found.share, records)


def in_ranges(evidence: Evidence) -> Iterator[Alarm]:
    """Yield an alarm for each of two numbers or times that are now the wrong way round."""
    for one, other in combinations(evidence.numbers, 2):
        if _have_changed_places(evidence, one, other):
            for own, source in (one, other), (other, one):
                reason = f"seems to have changed places with {source.path}: it is {own}"
                yield evidence.alarm(own.path, Symptom.SWAPPED, reason)
    times = [path for path in evidence.fields if _holds_times(evidence, path)]
    for paths in combinations(times, 2):
        before = _values(evidence.old.sample.records, paths, time_of)
        now = _values(evidence.records, paths, time_of)
        if _is_reversed(evidence, before, now, least=_ORDERED):
            earlier, later = paths if _order(now).share > 0.5 else paths[::-1]
            reason = "is now {} {} in nearly every item; it was {} it"
            yield evidence.alarm(earlier, Symptom.SWAPPED, reason.format("before", later, "after"))
            yield evidence.alarm(later, Symptom.SWAPPED, reason.format("after", earlier, "before"))


def confirmed(evidence: Evidence, alarm: Alarm, alarms: Sequence[Alarm]) -> Alarm:
    """Return one of the checker's `alarms`, no longer as a swap if only its looks say so.

    In a swap, the values are found in another field, or another field has lost its own.
    """
    path = alarm.field
    if alarm.symptom is not Symptom.SWAPPED or path not in evidence.fields:
        return alarm
    if any(other.field != path and other.symptom in {*LOSSES, alarm.symptom} for other in alarms):
        return alarm
    others = evidence.fields.keys() - {path}
    foreign = {text for other in others for text in evidence.old_texts(other)}
    foreign |= {text for other in others for text in evidence.new_texts(other)}
    for record in (*evidence.old.sample.records, *evidence.records):
        foreign |= {text for other, text in record.texts.items() if other != path}
    foreign -= set(evidence.old_texts(path))
    texts = [record.texts[path] for record in evidence.records if path in record.texts]
    borrowed = sum(text in foreign for text in texts)
    if borrowed >= max(_BORROWED, alarm.share / 2) * len(texts):
        return alarm
    return replace(
        alarm,
        symptom=Symptom.UNLIKE,
        reason=f"is unlike its earlier values in {alarm.share:.0%} of the items",
        may_be_drift=bool(numbers_in(evidence.old_texts(path)) and numbers_in(texts)),
    )


def _have_changed_places(evidence: Evidence, one: Numbers, other: Numbers) -> bool:
    # The same field must have been the smaller one in every run, and be the larger one now.
    runs = zip(reversed(one.earlier), reversed(other.earlier), strict=False)
    if any((a < b) != (one.now > other.now) for a, b in runs):
        return False
    paths = one.path, other.path
    before = _values(evidence.old.sample.records, paths, number_of)
    now = _values(evidence.records, paths, number_of)
    if one.is_settled and _are_tied(before) and _is_reversed(evidence, before, now, least=_ORDERED):
        return True
    for own, source in (one, other), (other, one):
        if _NEARER * _distance(own.now, source.earlier) >= _distance(own.now, own.earlier):
            return False
    # Two readings of a like size, such as wind and temperature, may cross on their own.
    are_apart = one.old[-1] < other.old[0] or other.old[-1] < one.old[0]
    is_range_known = are_apart or len(one.earlier) >= 2 * SETTLED_RUNS
    return is_range_known and _is_reversed(evidence, before, now, least=0.5)


def _distance(number: float, others: Sequence[float]) -> float:
    """Return how far `number` is outside the range of `others`."""
    return max(0, min(others) - number, number - max(others))


def _values(
    records: Sequence[SampledRecord], paths: tuple[str, str], read: Callable[[str], float | None]
) -> _Values:
    """Return what `read` makes of two fields, in each record in which they differ."""
    both = ([read(record.texts.get(path, "")) for path in paths] for record in records)
    return [(a, b) for a, b in both if a is not None and b is not None and a != b]


def _order(values: _Values) -> Rate:
    return Rate(sum(a < b for a, b in values), len(values))


def _is_reversed(evidence: Evidence, before: _Values, now: _Values, *, least: float) -> bool:
    """Return whether one field was the smaller in the share `least`, and the other is now.

    They must be about as far apart as before, or else only one of them has moved.
    """
    lower, higher = sorted((_order(before), _order(now)), key=lambda rate: rate.share)
    if min(len(before), len(now)) < SEVERAL or higher.share < least or lower.share > 1 - least:
        return False
    narrower, wider = sorted(median(abs(a - b) for a, b in values) for values in (before, now))
    return wider <= _AS_FAR * narrower and evidence.is_beyond_chance(higher, lower)


def _are_tied(values: _Values) -> bool:
    try:
        return correlation([a for a, _ in values], [b for _, b in values]) >= _TIED
    except (StatisticsError, OverflowError, ValueError):  # Too few, all the same, or too large.
        return False


def _holds_times(evidence: Evidence, path: str) -> bool:
    """Return whether a field holds times that differ from record to record, and have moved."""
    times = []
    for text in evidence.new_texts(path):
        if (time := time_of(text)) is None:
            return False
        times.append(time)
    return len(set(times)) >= SEVERAL and not evidence.is_unchanged(path)
