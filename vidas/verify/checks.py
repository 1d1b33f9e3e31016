"""The signs of damage, and how much more common than before one must be to raise an alarm.

Healthy values show every one of these signs now and then, so a single value proves nothing. A sign raises an alarm
when its share of the run is both too large for drift and too large for chance.
"""

from __future__ import annotations

import math
from enum import Enum
from typing import NamedTuple

from vidas.errors import VidasError
from vidas.verify.alarm import Symptom
from vidas.words import shorten

#: The log-likelihood ratio that rules out chance: about one in 50,000 for one look at one sign.
_EVIDENCE = 9.0
#: Fewer hits than this are oddities, however large and clean the baseline.
_MIN_HITS = 5
#: A reason quotes this many characters of a value.
_QUOTED = 60


class Rate(NamedTuple):
    hits: int = 0
    total: int = 0

    @property
    def share(self) -> float:
        return self.hits / self.total if self.total else 0.0

    def plus(self, hits: int, total: int) -> Rate:
        return Rate(self.hits + hits, self.total + total)

    def __str__(self) -> str:
        return f"{self.hits:,} of {self.total:,}"


class Check(Enum):
    """In order of precedence: a field's alarm is about the first sign that stands out.

    `least` is the share of a run that must show the sign if the baseline never did. The share needed rises with the
    baseline's, and reaches the whole run at `ceiling`: a sign more common than that is just how the field is.
    """

    MISSING = Symptom.EMPTY, 0.42, 0.3, "is empty"
    GARBLED = Symptom.GARBLED, 0.04, 0.25, "has garbled characters"
    MARKUP = Symptom.MARKUP, 0.2, 0.4, "holds markup"
    LABEL = Symptom.UNLIKE, 0.25, 0.3, "holds a label instead of a value"
    NEIGHBOUR = Symptom.GLUED, 0.3, 0.4, "has the value of {} joined to it"
    TAKEN = Symptom.SWAPPED, 0.18, 0.3, "holds values of {}"
    LABELLED = Symptom.GLUED, 0.6, 0.4, "has the label {!r} joined to it"
    STUCK = Symptom.STUCK, 0.96, 0.8, "is stuck on {!r}"
    AFFIX = Symptom.GLUED, 0.6, 0.4, "has {!r} joined to it"
    TAILLESS = Symptom.SHORTENED, 0.95, 0.55, "has one value instead of a list"
    ONE_WORD = Symptom.SHORTENED, 0.75, 0.6, "is cut to one word"
    SWAPPED = Symptom.SWAPPED, 0.18, 0.3, "holds what looks like {}"
    CLIPPED = Symptom.SHORTENED, 0.35, 0.3, "is cut off"
    SHORT = Symptom.SHORTENED, 0.7, 0.5, "is cut short"
    ALIEN = Symptom.UNLIKE, 0.5, 0.3, "is nothing like its earlier values"
    UNLIKE = Symptom.UNLIKE, 0.7, 0.4, "is unlike its earlier values"
    REPEATED = Symptom.REPEATED, 0.4, 0.45, "repeats"
    #: A published method's vote against a value. It takes more than half, whatever the baseline was like.
    REJECTED = Symptom.UNLIKE, 0.501, math.inf, "is rejected by the chosen method"

    __hash__ = object.__hash__  # Enum's own is slow, and signs are looked up for every value.

    def __init__(self, symptom: Symptom, least: float, ceiling: float, phrase: str) -> None:
        self.symptom, self.least, self.ceiling, self.phrase = symptom, least, ceiling, phrase

    def needed(self, usual: Rate, sensitivity: float = 1.0) -> float:
        """The share that is too large for drift; above 1 if there is none."""
        floor = self.least / (
            self.least + (1 - self.least) * sensitivity
        )  # Its odds, divided by the sensitivity.
        return floor + (1 - floor) * usual.share / self.ceiling

    def stands_out(self, found: Rate, usual: Rate, sensitivity: float = 1.0) -> bool:
        """Whether `found`, over a whole run, is damage."""
        if found.hits < _MIN_HITS or found.share < self.needed(usual, sensitivity):
            return False
        # Chance does not garble text that never was, however small the baseline.
        is_certain = self is Check.REJECTED or (self is Check.GARBLED and not usual.hits)
        return is_certain or _evidence(found, usual) >= _EVIDENCE / math.sqrt(sensitivity)

    def stands_out_in_part(
        self, found: Rate, usual: Rate, sensitivity: float = 1.0, *, looks: int
    ) -> bool:
        """Whether `found` is damage, although it is the worst stretch of a run after so many `looks`.

        Some stretch of a long run reaches any share near the usual one, so this one must be surely past it.
        """
        needed = self.needed(usual, sensitivity)
        if needed >= 1 or not self.stands_out(found, usual, sensitivity):
            return False
        by_drift = found.hits * math.log(needed) + (found.total - found.hits) * math.log(1 - needed)
        return _log_likelihood(found) - by_drift >= _EVIDENCE / math.sqrt(sensitivity) + math.log(
            looks
        )

    def describe(self, detail: str) -> str:
        return self.phrase.format(shorten(detail, _QUOTED))

    def contrast(self, usual: Rate) -> str:
        """The end of an alarm's reason."""
        if self is Check.GARBLED:
            return "the page's encoding is the likely fault"
        if self is Check.REJECTED:
            return "they are unlike the values that it learned"
        if self is Check.MISSING and not usual.hits:
            return "it was always filled"
        return (
            f"that was so in {max(usual.share, 0.01):.0%} before"
            if usual.hits
            else "that was not seen before"
        )


#: Signs that a sound value can show by being odd. One odd value, such as a big employer's name, can fill a run, so
#: for these a value counts once however often it comes.
CIRCUMSTANTIAL = frozenset(
    {Check.AFFIX, Check.ONE_WORD, Check.SWAPPED, Check.CLIPPED, Check.SHORT, Check.UNLIKE}
)
#: Signs that are reason to doubt a single item, in a field that never showed them before.
PLAIN = frozenset(
    {
        Check.MISSING,
        Check.GARBLED,
        Check.MARKUP,
        Check.LABEL,
        Check.NEIGHBOUR,
        Check.TAKEN,
        Check.SWAPPED,
        Check.ALIEN,
    }
)


def check_sensitivity(sensitivity: float) -> float:
    if not (isinstance(sensitivity, int | float) and 0 < sensitivity < math.inf):
        raise VidasError(
            f"The sensitivity is {sensitivity!r}; use a number above 0, such as 0.5 (later) or 2 (sooner)"
        )
    return sensitivity


def _evidence(one: Rate, other: Rate) -> float:
    """The log-likelihood ratio of two rates against a single one (half the G statistic)."""
    return _log_likelihood(one) + _log_likelihood(other) - _log_likelihood(one.plus(*other))


def _log_likelihood(rate: Rate) -> float:
    return sum(
        count * math.log(count / rate.total)
        for count in (rate.hits, rate.total - rate.hits)
        if count > 0
    )
