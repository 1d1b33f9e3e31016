"""Joins the checker's alarms on a run with those that the comparison raises."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from vidas.verify import turnover
from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.checks import Rate
from vidas.verify.comparison import exchanges, losses, rewrites, scales
from vidas.verify.comparison.evidence import LOSSES, MOST, SEVERAL, Evidence
from vidas.verify.items import is_doubled
from vidas.verify.model import MIN_VALUES
from vidas.verify.profile import Profile
from vidas.verify.units import unit_alarm

#: The checker's symptoms that say little more than that values look different.
_VAGUE = frozenset({Symptom.UNLIKE, Symptom.SHORTENED, Symptom.GLUED})
#: Doubling is an alarm in this much more of the values than in any earlier run.
_DOUBLED = 0.4
#: A text of this many characters does not repeat itself by chance.
_LONG = 16
#: If this share of the items were damaged, some of them would be known records.
_MANY = 0.4


def compare(
    old: Profile,
    new: Profile,
    alarms: Sequence[Alarm],
    *,
    sensitivity: float = 1.0,
    ignored: Iterable[str] = (),
) -> list[Alarm]:
    """Return the checker's `alarms` on the run `new`, and those that the baseline `old` adds.

    A field keeps one alarm, the one that says the most. Its examples are of known records, before
    and after, if there are any.
    """
    if not (old.items and new.items):
        return list(alarms)
    evidence = Evidence(old, new, sensitivity=sensitivity, ignored=ignored)
    confirmed = filter(None, (exchanges.confirmed(evidence, alarm, alarms) for alarm in alarms))
    standing = (alarm for alarm in confirmed if not _is_disproved(evidence, alarm))
    by_field = {alarm.field: _with_known_records(evidence, alarm) for alarm in standing}
    vague = {path for path, alarm in by_field.items() if alarm.symptom in _VAGUE}
    for alarm in chain(
        exchanges.in_known_records(evidence),
        _changed_units(evidence),
        scales.in_known_records(evidence),
        scales.in_another_unit(evidence),
        _doubled_fields(evidence),
        rewrites.in_known_records(evidence),
        rewrites.in_first_runs(evidence),
        exchanges.in_ranges(evidence),
        scales.in_ranges(evidence),
    ):
        if alarm.field in vague or alarm.field not in by_field:
            by_field[alarm.field] = alarm
            vague.discard(alarm.field)
    for alarm in losses.loss_alarms(evidence):
        by_field.setdefault(alarm.field, alarm)
    by_field |= {alarm.field: alarm for alarm in rewrites.shifted(evidence, list(by_field))}
    found = list(by_field.values()) or [*_repeated(evidence)] or [*_frozen(evidence)]
    # Beside plain damage, values that look different are likely to be part of it.
    is_drift = all(alarm.may_be_drift for alarm in found)
    return [replace(alarm, may_be_drift=is_drift) for alarm in found]


def _is_disproved(evidence: Evidence, alarm: Alarm) -> bool:
    """Return whether known records show that values which look different are sound."""
    known = evidence.pairs_with(alarm.field)
    if alarm.symptom is not Symptom.UNLIKE or len(known) < MIN_VALUES:
        return False
    texts = [(old.texts[alarm.field], new.texts[alarm.field]) for old, new in known]
    if all(old == new for old, new in texts):
        # Only new records differ, which is news unless they all say the same.
        values = evidence.new_texts(alarm.field)
        return alarm.share >= _MANY and len(set(values)) >= MOST * len(values)
    try:  # Prices may become round ones.
        return all(math.isclose(float(old), float(new), rel_tol=0.5) for old, new in texts)
    except ValueError:
        return False


def _with_known_records(evidence: Evidence, alarm: Alarm) -> Alarm:
    """Return `alarm` with the same records before and after, if any known record shows it."""
    path, is_loss = alarm.field, alarm.symptom in LOSSES
    damaged = [record for record in evidence.records if (path in record.texts) != is_loss]
    # Unless nearly all values are damaged, one that has changed may be a healthy one.
    if not is_loss and alarm.share < MOST:
        shown = {example.value for example in alarm.after}
        damaged = [record for record in damaged if record.texts[path] in shown]
    before, after = evidence.same_records(path, damaged)
    known = evidence.pairs_with(path)
    changed = sum(pair.old.texts[path] != pair.new.texts[path] for pair in known)
    return replace(
        alarm,
        before=before or alarm.before,
        after=after or alarm.after,
        may_be_drift=alarm.may_be_drift and changed <= len(known) / 2,
    )


def _changed_units(evidence: Evidence) -> Iterator[Alarm]:
    if evidence.has_other_arguments:  # They may ask for another country.
        return
    for path in evidence.fields:
        texts = evidence.new_texts(path)
        alarm = unit_alarm(evidence.old_texts(path), texts, len(texts))
        if alarm and not evidence.is_unchanged(path):
            yield _with_known_records(evidence, replace(alarm, field=path))


def _doubled_fields(evidence: Evidence) -> Iterator[Alarm]:
    for path, field in evidence.fields.items():
        run, earlier = evidence.run_of(path), [run for run in field.history if run.filled]
        if not earlier or run.doubled < _DOUBLED + max(run.doubled for run in earlier):
            continue
        found = Rate(round(run.doubled * run.filled), run.filled)
        usual = Rate(
            round(sum(run.doubled * run.filled for run in earlier)),
            sum(run.filled for run in earlier),
        )
        known = [
            new
            for old, new in evidence.pairs_with(path)
            if is_doubled((new.texts[path],)) and not is_doubled((old.texts[path],))
        ]
        is_common = found.hits >= SEVERAL and evidence.is_beyond_chance(found, usual)
        # A short text, or a list of small numbers, may repeat itself by chance.
        is_long = all(len(text) >= _LONG for text in evidence.new_texts(path))
        is_plain = is_long and SEVERAL <= found.hits == found.total and not usual.hits
        if is_common or is_plain or len(known) >= SEVERAL:
            reason = f"holds its content twice in {found} items"
            yield evidence.alarm(path, Symptom.DOUBLED, reason, found.share, known or None)


def _repeated(evidence: Evidence) -> Iterator[Alarm]:
    """Yield an alarm if each record of a small run comes more than once, as none did before."""
    copies = Counter(frozenset(record.texts.items()) for record in evidence.records)
    found = Rate(evidence.new.records.repeated, evidence.new.items)
    was_distinct = evidence.old.records.items >= SEVERAL and not evidence.old.records.repeated
    if was_distinct and found.hits and len(copies) >= SEVERAL and min(copies.values()) > 1:
        reason = f"the records repeat: {found} items are the same as an earlier one"
        yield Alarm(symptom=Symptom.REPEATED, reason=reason, share=found.share)


def _frozen(evidence: Evidence) -> Iterator[Alarm]:
    latest = turnover.measure(evidence.old.sample, evidence.new.sample)
    if latest and turnover.is_frozen(evidence.old.records.turnover, latest):
        reason = "the feed seems frozen: it used to change, and several runs brought nothing new"
        yield Alarm(symptom=Symptom.FROZEN, reason=reason, share=1.0)
