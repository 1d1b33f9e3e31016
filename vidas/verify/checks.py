"""The checks that a value can fail, and how many failures it takes to raise an alarm.

Healthy values fail every check now and then, so a single value proves nothing. A check raises an
alarm when its share of failures is both too large for drift and too large for chance.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from vidas.errors import VidasError
from vidas.verify.alarm import Example, Symptom
from vidas.words import shorten

#: The log-likelihood ratio that rules out chance: about one in 50,000 for one test of one check.
_EVIDENCE = 9.0
#: This part of it will do if all values fail and none ever did, so that a small run can show that.
_IF_ALL_OR_NONE = 0.72
#: Fewer failures than this raise no alarm, however large and clean the baseline.
_MIN_FAILURES = 5
#: Unless they are all of a run's values, and at least this many.
_MIN_SMALL_RUN = 3
#: A reason quotes this many characters of a value.
_QUOTED = 60
#: A damaged stretch must be this long, and this share of the run so far. The longer a healthy
#: crawl is, the longer the unusual parts of the site that it passes through.
_MIN_STRETCH, _MIN_STRETCH_SHARE = 100, 0.05
#: Empty or equal values raise no alarm until they are this many times the baseline's longest row.
TIMES_LONGER = 2.5
#: How many values are remembered so as to count them once.
_REMEMBERED = 200


class Rate(NamedTuple):
    """How many values failed a check, out of how many."""

    hits: int = 0
    total: int = 0

    @property
    def share(self) -> float:
        """Return the share that failed, or 0 if there were no values."""
        return self.hits / self.total if self.total else 0.0

    def plus(self, hits: int, total: int) -> Rate:
        """Return this rate with more values counted."""
        return Rate(self.hits + hits, self.total + total)

    def __str__(self) -> str:
        return f"{self.hits:,} of {self.total:,}"


class Failure(NamedTuple):
    """A value that failed a check."""

    #: What fills the gap in the check's phrase, such as another field's path.
    detail: str
    value: str
    url: str


class Check(Enum):
    """A kind of damage. A field's alarm is about the first check, in this order, that raises one.

    `least` is the share of a run that must fail the check if the baseline never did. The share
    needed rises with the baseline's, and reaches the whole run at `ceiling`: a field that fails
    more often than that when healthy is not given the check at all.
    """

    # Each has its symptom, `least`, `ceiling`, and the phrase for an alarm's reason.
    MISSING = Symptom.EMPTY, 0.42, 0.3, "is empty"
    GARBLED = Symptom.GARBLED, 0.04, 0.25, "has garbled characters"
    MARKUP = Symptom.MARKUP, 0.2, 0.4, "holds markup"
    LABEL = Symptom.UNLIKE, 0.25, 0.3, "holds a label instead of a value"
    FIELD_JOINED = Symptom.GLUED, 0.3, 0.4, "has the value of {} joined to it"
    OTHER_FIELD = Symptom.SWAPPED, 0.18, 0.3, "holds values of {}"
    LABEL_JOINED = Symptom.GLUED, 0.6, 0.4, "has the label {!r} joined to it"
    STUCK = Symptom.STUCK, 0.96, 0.8, "is stuck on {!r}"
    TEXT_JOINED = Symptom.GLUED, 0.6, 0.4, "has {!r} joined to it"
    NOT_A_LIST = Symptom.SHORTENED, 0.95, 0.55, "has one value instead of a list"
    ONE_WORD = Symptom.SHORTENED, 0.75, 0.6, "is cut to one word"
    LIKE_OTHER_FIELD = Symptom.SWAPPED, 0.18, 0.3, "holds what looks like {}"
    CLIPPED = Symptom.SHORTENED, 0.35, 0.3, "is cut off"
    SHORT = Symptom.SHORTENED, 0.7, 0.5, "is cut short"
    VERY_UNLIKE = Symptom.UNLIKE, 0.5, 0.3, "is nothing like its earlier values"
    UNLIKE = Symptom.UNLIKE, 0.7, 0.4, "is unlike its earlier values"
    REPEATED = Symptom.REPEATED, 0.4, 0.45, "repeats"
    #: A published method rejected the value. It takes a majority, whatever the baseline was like.
    REJECTED = Symptom.UNLIKE, 0.501, math.inf, "is rejected by the chosen method"

    __hash__ = object.__hash__  # Enum's own is slow, and checks are looked up for every value.

    def __init__(self, symptom: Symptom, least: float, ceiling: float, phrase: str) -> None:
        self.symptom, self.least, self.ceiling, self.phrase = symptom, least, ceiling, phrase

    def threshold(self, usual: Rate, sensitivity: float = 1.0) -> float:
        """Return the share of failures that is too large for drift; above 1 if there is none."""
        # This divides the odds of `least` by the sensitivity.
        floor = self.least / (self.least + (1 - self.least) * sensitivity)
        return floor + (1 - floor) * usual.share / self.ceiling

    def is_alarming(self, found: Rate, usual: Rate, sensitivity: float = 1.0) -> bool:
        """Return whether the failures `found` over a whole run mean damage."""
        if found.hits < _MIN_FAILURES or found.share < self.threshold(usual, sensitivity):
            return False
        # Chance does not garble text that was never garbled, however small the baseline.
        if self is Check.REJECTED or (self is Check.GARBLED and not usual.hits):
            return True
        return is_beyond_chance(found, usual, sensitivity)

    def describe(self, detail: str) -> str:
        """Return the start of an alarm's reason, which says what is wrong."""
        return self.phrase.format(shorten(detail, _QUOTED))

    def describe_baseline(self, usual: Rate) -> str:
        """Return the end of an alarm's reason, which says how things were before."""
        if self is Check.GARBLED:
            return "the page's encoding is the likely fault"
        if self is Check.REJECTED:
            return "they are unlike the values that it learned"
        if usual.hits:
            return f"that was so in {max(usual.share, 0.01):.0%} before"
        return "it was always filled" if self is Check.MISSING else "that was not seen before"


#: Checks that a right value can fail by being unusual. One such value, like a big employer's name,
#: can fill a run, so for these checks a value counts once however often it comes.
_COUNTED_ONCE = frozenset(
    {
        Check.TEXT_JOINED,
        Check.ONE_WORD,
        Check.LIKE_OTHER_FIELD,
        Check.CLIPPED,
        Check.SHORT,
        Check.UNLIKE,
    }
)
#: Checks whose failure makes a single item suspect, if the field never failed them before.
_CONCLUSIVE = frozenset(
    {
        Check.MISSING,
        Check.GARBLED,
        Check.MARKUP,
        Check.LABEL,
        Check.FIELD_JOINED,
        Check.OTHER_FIELD,
        Check.LIKE_OTHER_FIELD,
        Check.VERY_UNLIKE,
    }
)
#: Checks that can tell in a run of a few items. Empty values are left to the comparison.
_PLAIN_IN_SMALL_RUNS = (_CONCLUSIVE | {Check.LABEL_JOINED, Check.STUCK}) - {Check.MISSING}


class CusumCounter:
    """Counts one field's failures of one check, over a whole run and over its latest bad stretch.

    The stretch is Page's cumulative sum (CUSUM): it starts afresh whenever its share of failures
    falls back to what drift explains. `usual` is the baseline's rate of failures, and `longest`
    its longest unbroken row of them. A share of failures under `floor` is never an alarm.
    """

    def __init__(
        self, check: Check, usual: Rate, longest: int, *, sensitivity: float, floor: float = 0.0
    ) -> None:
        self.check, self.usual = check, usual
        self.found = Rate()
        #: The item at which the first alarming stretch began, counting from 0.
        self.onset: int | None = None
        self._sensitivity = sensitivity
        self._threshold = max(floor**sensitivity, check.threshold(usual, sensitivity))
        self._longest = longest
        #: As `found`, but without the repeats of values that count once.
        self._counted = Rate()
        self._seen: set[int] = set()
        self._stretch, self._stretch_start = Rate(), 0
        self._batches = 0
        self._worst_batch: Sequence[Failure] = ()

    def add(self, failures: Sequence[Failure], total: int, *, position: int) -> None:
        """Count a batch of `total` values, whose first item is at `position` in the run."""
        self.found = self.found.plus(len(failures), total)
        self._batches += 1
        if len(failures) > len(self._worst_batch):
            self._worst_batch = failures
        repeats = self._count_repeats(failures) if self.check in _COUNTED_ONCE else 0
        batch = Rate(len(failures) - repeats, total - repeats)
        self._counted = self._counted.plus(*batch)
        if not self._stretch.total:
            self._stretch_start = position
        self._stretch = self._stretch.plus(*batch)
        if self._stretch.share < self._threshold:
            self._stretch = Rate()
        elif self.onset is None and self._is_stretch_alarming():
            self.onset = self._stretch_start

    def is_alarming(self) -> bool:
        """Return whether the run, taken as finished, is damaged in whole or in part."""
        return self.onset is not None or (
            self.found.hits >= TIMES_LONGER * self._longest
            and self._counted.share >= self._threshold
            and self.check.is_alarming(self._counted, self.usual, self._sensitivity)
        )

    def fails_throughout(self, *, was_damaged: bool) -> bool:
        """Return whether a run too small for `is_alarming` is plainly damaged in every value.

        If the field `was_damaged` in the run before, even one value is enough.
        """
        # A joined label shows only from the second value on.
        tested = self.found.total - (self.check is Check.LABEL_JOINED)
        if self.check not in _PLAIN_IN_SMALL_RUNS or not 0 < self.found.hits >= tested:
            return False
        if was_damaged and not self.usual.hits:
            return True
        is_enough = self._counted.hits >= _MIN_SMALL_RUN
        return is_enough and is_beyond_chance(Rate(tested, tested), self.usual, self._sensitivity)

    def is_one_failure_suspect(self) -> bool:
        """Return whether failing the check is now enough to make a single item suspect."""
        never_failed = not (self.usual.hits or self._longest)
        return self.onset is not None or (never_failed and self.check in _CONCLUSIVE)

    def examples(self, count: int) -> tuple[str, tuple[Example, ...]]:
        """Return the failures' commonest detail, and up to `count` values that have it."""
        # In the worst batch, a failure is least likely to be a healthy but unusual value.
        failures = self._worst_batch
        [(detail, _)] = Counter(failure.detail for failure in failures).most_common(1)
        typical = [Example(one.value, one.url) for one in failures if one.detail == detail]
        return detail, tuple(typical[:count])

    def _is_stretch_alarming(self) -> bool:
        stretch, threshold, sensitivity = self._stretch, self._threshold, self._sensitivity
        shortest = max(_MIN_STRETCH, _MIN_STRETCH_SHARE * self.found.total)
        if (
            threshold >= 1
            or stretch.total * sensitivity < shortest
            or stretch.hits < TIMES_LONGER * self._longest
            or not self.check.is_alarming(stretch, self.usual, sensitivity)
        ):
            return False
        # Some stretch of a long run reaches any share near the usual one. So this one has to be
        # surely past the threshold, and the more surely the more batches have been tested.
        passes = stretch.total - stretch.hits
        by_drift = stretch.hits * math.log(threshold) + passes * math.log(1 - threshold)
        needed = _evidence_needed(sensitivity) + math.log(self._batches)
        return _log_likelihood(stretch) - by_drift >= needed

    def _count_repeats(self, failures: Sequence[Failure]) -> int:
        """Return how many of `failures` are of a value that has been counted already."""
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        new = {hash(failure.value) for failure in failures} - self._seen
        self._seen |= new
        return len(failures) - len(new)


def validate_sensitivity(sensitivity: float) -> float:
    """Return `sensitivity`, or raise `VidasError` if it is not a number above 0."""
    if not (isinstance(sensitivity, int | float) and 0 < sensitivity < math.inf):
        raise VidasError(
            f"The sensitivity is {sensitivity!r}; "
            "use a number above 0, such as 0.5 (later) or 2 (sooner)"
        )
    return sensitivity


def is_beyond_chance(found: Rate, usual: Rate, sensitivity: float = 1.0) -> bool:
    """Return whether two rates differ by more than chance explains."""
    # The log-likelihood ratio of two rates against a single one, or half the G statistic.
    apart = _log_likelihood(found) + _log_likelihood(usual)
    is_all_or_none = found.hits == found.total and not usual.hits
    needed = _evidence_needed(sensitivity) * (_IF_ALL_OR_NONE if is_all_or_none else 1)
    return apart - _log_likelihood(found.plus(*usual)) >= needed


def _evidence_needed(sensitivity: float) -> float:
    return _EVIDENCE / math.sqrt(sensitivity)


def _log_likelihood(rate: Rate) -> float:
    counts = rate.hits, rate.total - rate.hits
    return sum(count * math.log(count / rate.total) for count in counts if count > 0)
