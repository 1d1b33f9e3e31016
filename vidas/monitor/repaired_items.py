"""Checking the items of a repaired run that is too small for the verifier's statistics.

A redesign that broke one query is a cause, and makes a small loss beside it certain.
"""

from __future__ import annotations

from collections.abc import Iterator

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.profile import FieldProfile, FieldStats, Profile

#: A field is lost if this share of the items lack it.
_LOST = 0.5
#: A text is fixed if this many items, which are all that there were, had it.
_FIXED_AFTER = 3
#: Shorter texts lie in one another by chance.
_MIN_LENGTH = 12


def damage_beside_repair(old: Profile, run: Profile) -> Iterator[Alarm]:
    """Yield an alarm for each field that is lost, or whose fixed text is cut in another place."""
    for path, usual in old.fields.items() if run.items else ():
        now = run.fields[path].origin if path in run.fields else FieldStats()
        if _was_always_filled(usual) and (share := 1 - now.filled / run.items) >= _LOST:
            reason = f"is empty in {share:.0%} of the repaired run's items; it was always filled"
            before = tuple(dict.fromkeys(values[0] for values in usual.origin.sample))[:3]
            yield Alarm(
                field=path, symptom=Symptom.EMPTY, reason=reason, share=share, before=before
            )
            continue
        was, text = _fixed_text(usual.origin), _fixed_text(now)
        is_unvaried = not usual.recent.sample or {v[0] for v in usual.recent.sample} == {was}
        if was and text and was != text and is_unvaried and (was in text or text in was):
            yield Alarm(
                field=path,
                symptom=Symptom.UNLIKE,
                reason="always had one text, which now begins or ends in another place",
                share=1.0,
                before=(was,),
                after=(Example(text),),
            )


def _was_always_filled(field: FieldProfile) -> bool:
    every = all(stats.filled == stats.items for stats in (field.origin, field.recent))
    return every and field.origin.filled > 0


def _fixed_text(stats: FieldStats) -> str:
    texts = {values[0] for values in stats.sample}
    text = texts.pop() if len(texts) == 1 and stats.filled >= _FIXED_AFTER else ""
    return text if len(text) >= _MIN_LENGTH else ""
