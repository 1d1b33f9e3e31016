"""Finds values whose unit or currency has changed."""

from __future__ import annotations

from collections.abc import Sequence

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.model import EXAMPLES
from vidas.verify.quantities import unit_of

_MIN_VALUES = 3
#: Values have a unit if this share of them have it.
_USUAL = 0.8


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
