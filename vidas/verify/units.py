"""Finds values, and replies, whose unit or currency has changed."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.model import EXAMPLES
from vidas.verify.quantities import UNITS, unit_of

_MIN_VALUES = 3
#: Values have a unit if this share of them have it.
_USUAL = 0.8
#: Units are counted in this many replies, and in this many characters of each.
_REPLIES, _CHARACTERS = 4, 100_000
_ESCAPE = re.compile(r"\\u([\da-f]{4})|&#?\w{2,7};", re.IGNORECASE)
#: A short word or a sign. A dollar that starts a name or a call belongs to a script.
_WORD = re.compile(r"km/h|m/s|\b[a-z]{1,2}\$|\$(?![a-z({.])|°?[^\W\d_]{2,}|°[cf]|[^\x00-\x7f]")
#: A unit that a JSON key declares counts as much as one that is named this often.
_DECLARED, _OFTEN = re.compile(r'(?:units?|currency|currency_?code)": ?"([^"]{1,10})"'), 5


class UnitCounter:
    """Counts the units and currencies that the first few replies of a run name."""

    def __init__(self) -> None:
        self._replies = 0
        self._counts = Counter[str]()

    @property
    def is_full(self) -> bool:
        """Whether it has seen enough replies."""
        return self._replies >= _REPLIES

    def add(self, reply: str) -> None:
        """Count the units in the text of a page, or of any other reply."""
        self._replies += 1
        text = _ESCAPE.sub(_unescaped, reply[:_CHARACTERS]).lower()
        self._counts.update(word for word in _WORD.findall(text) if word in UNITS and word != "in")
        declared = (f"°{word}" if word in ("c", "f") else word for word in _DECLARED.findall(text))
        self._counts.update({word: _OFTEN for word in declared if word in UNITS})

    def means(self) -> dict[str, float]:
        """Return how often a reply names each unit, on average."""
        return {word: count / self._replies for word, count in self._counts.items()}


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else html.unescape(escape[0])


def replaced_unit(old: Mapping[str, float], new: Mapping[str, float]) -> tuple[str, str] | None:
    """Return a unit that replies name far less often now, and the one that has taken its place.

    >>> replaced_unit({"usd": 21, "eur": 1, "kg": 20}, {"usd": 1, "eur": 21, "kg": 20})
    ('usd', 'eur')
    """
    growth = {word: new.get(word, 0) - old.get(word, 0) for word in sorted({*old, *new})}
    for lost, gained in permutations((word for word in growth if word in UNITS), 2):
        one, other = UNITS[lost], UNITS[gained]
        is_other = one.measure == other.measure and one.system != other.system
        has_left = -growth[lost] >= max(1, old.get(lost, 0) / 3)
        has_come = growth[gained] >= max(-growth[lost], old.get(gained, 0)) / 2
        if is_other and has_left and has_come:
            return lost, gained
    return None


def has_vanished(unit: str, old: Mapping[str, float], new: Mapping[str, float]) -> bool:
    """Return whether replies used to name a unit often, and do not name it at all now."""
    return old.get(unit, 0) >= _OFTEN and unit not in new


def unit_alarm(old: Sequence[str], new: Sequence[str], total: int) -> Alarm | None:
    """Return an alarm if the `old` texts had one unit, and half of a run's values have another.

    The run has `total` values, of which `new` holds at least those that changed. Kilograms in
    place of grams are no change, and nor is a unit of something else.

    >>> unit_alarm(["$5", "$7", "$9"], ["4 €", "6 €", "8 €"], 3).reason
    'is in € in 3 of 3 values; it was in $'
    """
    units = [unit for text in old if (unit := unit_of(text))]
    if len(units) < max(_MIN_VALUES, _USUAL * len(old)) or len({u.system for u in units}) > 1:
        return None
    usual = units[0]
    changed = [
        (text, unit.word)
        for text in new
        if (unit := unit_of(text)) and unit.measure == usual.measure and unit.system != usual.system
    ]
    total = max(total, len(new))
    if len(changed) < max(_MIN_VALUES, total / 2):
        return None
    return Alarm(
        symptom=Symptom.UNIT,
        reason=f"is in {changed[0][1]} in {len(changed)} of {total} values; it was in {usual.word}",
        share=len(changed) / total,
        before=tuple(dict.fromkeys(old))[:EXAMPLES],
        after=tuple(Example(text) for text, _ in changed[:EXAMPLES]),
    )
