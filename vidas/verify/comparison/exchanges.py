"""Finds fields that have changed places, and tells those from fields that only look like it."""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from statistics import StatisticsError, correlation, fmean, median
from typing import NamedTuple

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
#: Two fields keep their order if it holds in this share of the records, and always in this one.
_ORDERED, _ALWAYS = 0.85, 0.95
#: They are as far apart as before within this factor. Readings that are close may cross on their
#: own, and the wait from one time to another varies widely.
_AS_FAR, _AS_FAR_IF_TIED, _AS_FAR_IN_TIME = 10, 3, 30
#: They measure one thing, as doses given and doses delivered do, if their ranks have this
#: correlation, or if they are always within this share of each other.
_TIED, _NEARLY_EQUAL = 0.7, 0.05
#: A field holds another's values if this share of its own are found there.
_BORROWED = 0.1
_FEW = 0.25

#: Numbers that have moved since show a swap only in this many different known records.
_VARIED = 5

_Values = Sequence[tuple[float, float]]


class _Move(NamedTuple):
    """How far two numbers are from their own old values at least, and each other's at most."""

    old: tuple[float, float]
    straight: float
    crosswise: float

    @property
    def is_crosswise(self) -> bool:
        return self.crosswise < self.straight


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
    for paths in combinations((numbers.path for numbers in evidence.numbers), 2):
        if nearer := _nearer_crosswise(evidence, *paths):
            for path, other in paths, paths[::-1]:
                reason = f"seems to have changed places with {other} in {nearer} known records"
                yield evidence.alarm(path, Symptom.SWAPPED, reason, nearer.share)


def _nearer_crosswise(evidence: Evidence, path: str, other: str) -> Rate | None:
    """Return in how many known records two moving numbers go on from each other's old values.

    That is None unless it is so in nearly all of them.
    """
    moves = _moves(evidence, path, other)
    found = Rate(sum(move.is_crosswise for move in moves), len(moves))
    if len({move.old for move in moves}) < _VARIED or found.share < MOST:
        return None
    crosswise, straight = median(m.crosswise for m in moves), median(m.straight for m in moves)
    return found if _NEARER * crosswise <= straight else None


def _moves(evidence: Evidence, path: str, other: str) -> list[_Move]:
    """Return how two numbers moved, in each known record in which they differed."""
    moves = []
    for old, new in evidence.pairs_with(path, other):
        a, b, c, d = (number_of(one.texts[own]) for one in (old, new) for own in (path, other))
        if not (a is None or b is None or c is None or d is None or a == b):
            straight, crosswise = (abs(c - a), abs(d - b)), (abs(c - b), abs(d - a))
            moves.append(_Move((a, b), min(straight), max(crosswise)))
    return moves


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
        if _is_reversed(evidence, before, now, least=_ORDERED, within=_AS_FAR_IN_TIME):
            earlier, later = paths if _order(now).share > 0.5 else paths[::-1]
            reason = "is now {} {} in nearly every item; it was {} it"
            yield evidence.alarm(earlier, Symptom.SWAPPED, reason.format("before", later, "after"))
            yield evidence.alarm(later, Symptom.SWAPPED, reason.format("after", earlier, "before"))


def confirmed(evidence: Evidence, alarm: Alarm, alarms: Sequence[Alarm]) -> Alarm | None:
    """Return one of the checker's `alarms`, no longer as a swap if only its looks say so.

    In a swap, the values are found in another field, or another field has lost its own. A new
    state of some records, which another field happens to have too, is no alarm.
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
    # Small numbers are found in other fields by chance.
    borrowed = [text for text in texts if text in foreign and not re.fullmatch(r"\d\d?", text)]
    old = evidence.old_texts(path)
    if len(set(borrowed)) == 1 and alarm.share < _FEW and len(set(old)) <= _FEW * len(old):
        return None
    if len(borrowed) >= max(_BORROWED, alarm.share / 2) * len(texts):
        return alarm
    return replace(
        alarm,
        symptom=Symptom.UNLIKE,
        reason=f"is unlike its earlier values in {alarm.share:.0%} of the items",
        may_be_drift=bool(numbers_in(old)) and len(set(numbers_in(texts))) >= SEVERAL,
    )


def _have_changed_places(evidence: Evidence, one: Numbers, other: Numbers) -> bool:
    # The same field must have been the smaller one in nearly every run, and be the larger one now.
    runs = zip(reversed(one.earlier), reversed(other.earlier), strict=False)
    if one.now == other.now or fmean((a < b) == (one.now > other.now) for a, b in runs) < _ORDERED:
        return False
    paths = one.path, other.path
    before = _values(evidence.old.sample.records, paths, number_of)
    now = _values(evidence.records, paths, number_of)
    is_mirrored = _is_reversed(evidence, before, now, least=_ALWAYS, within=_AS_FAR_IF_TIED)
    if is_mirrored and one.is_settled and _are_tied(before) and _are_tied(now):
        return True
    both = (one, other), (other, one)
    # Two trends cross by small steps.
    if any(_steps(a.now, b.earlier[-1]) >= _steps(a.now, a.earlier[-1]) for a, b in both):
        return False
    moves = _moves(evidence, *paths)
    if len(moves) >= SEVERAL and fmean(move.is_crosswise for move in moves) <= 0.5:
        return False
    is_range_known = len(one.earlier) >= 2 * SETTLED_RUNS
    are_nearer = all(2 * _steps(a.now, b.usual) < _steps(a.now, a.usual) for a, b in both)
    if is_range_known and are_nearer and _is_reversed(evidence, before, now, least=_ORDERED):
        return True
    if any(_NEARER * _distance(a.now, b.earlier) >= _distance(a.now, a.earlier) for a, b in both):
        return False
    # Two readings of a like size, such as wind and temperature, may cross on their own.
    are_apart = one.old[-1] < other.old[0] or other.old[-1] < one.old[0]
    return (are_apart or is_range_known) and _is_reversed(evidence, before, now, least=0.5)


def _steps(number: float, other: float) -> float:
    """Return how far apart two numbers are, by their ratio unless they are near zero."""
    return abs(math.asinh(number) - math.asinh(other))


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


def _is_reversed(
    evidence: Evidence, before: _Values, now: _Values, *, least: float, within: float = _AS_FAR
) -> bool:
    """Return whether one field was the smaller in the share `least`, and the other is now.

    They must be as far apart as before `within` a factor, or else only one of them has moved.
    """
    lower, higher = sorted((_order(before), _order(now)), key=lambda rate: rate.share)
    if min(len(before), len(now)) < SEVERAL or higher.share < least or lower.share > 1 - least:
        return False
    narrower, wider = sorted(median(abs(a - b) for a, b in values) for values in (before, now))
    return wider <= within * narrower and evidence.is_beyond_chance(higher, lower)


def _are_tied(values: _Values) -> bool:
    """Return whether two fields are nearly equal, or rise and fall together."""
    if all(math.isclose(a, b, rel_tol=_NEARLY_EQUAL) for a, b in values):
        return True
    ranks = []
    for column in zip(*values, strict=True):
        ordered = sorted(column)
        ranks.append([bisect_left(ordered, n) + bisect_right(ordered, n) for n in column])
    try:
        return correlation(*ranks) >= _TIED
    except StatisticsError:  # All are the same.
        return False


def _holds_times(evidence: Evidence, path: str) -> bool:
    """Return whether a field holds times that differ from record to record, and have moved."""
    texts = evidence.new_texts(path)
    # An estimate may be words, such as "Not known".
    times = [time for text in texts if (time := time_of(text)) is not None]
    is_varied = len(set(times)) >= SEVERAL and len(times) >= len(texts) / 2
    return is_varied and not evidence.is_unchanged(path)
