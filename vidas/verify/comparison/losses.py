"""Finds losses of values that the share of empty values in one run does not show."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.checks import TIMES_LONGER, Rate
from vidas.verify.comparison.evidence import MOST, SETTLED_RUNS, SEVERAL, Evidence
from vidas.verify.items import MAX_FIELDS, MAX_WIDTH, parent_of
from vidas.verify.model import MIN_VALUES
from vidas.verify.profile import FieldProfile, FieldRun
from vidas.verify.turnover import is_live

#: A field that is empty in at most this share of the items counts as always filled.
_RARELY = 0.03
#: One that is empty in more than this share may vanish with no alarm.
_MOSTLY = 0.8
#: A loss is an alarm from this share of the items, if it crept in or takes several fields at once.
_CREPT, _TOGETHER = 0.25, 0.2
#: Of any two runs, the later one must have the larger loss this many times as often as not.
_RISES = 5
#: This many known records that have lost the same fields are no chance.
_KNOWN = 5
#: A mark, such as "New", has at most this many values.
_MARKS = 4
_OFFER_NAME = re.compile(
    r"sale|discount|promo|offer|deal|coupon|saving|special|badge|(?:old|was|list)_?price",
    re.IGNORECASE,
)


def loss_alarms(evidence: Evidence) -> Iterator[Alarm]:
    """Yield alarms for fields that vanished, are dwindling, or are empty in the same items."""
    paths = [path for path in evidence.fields if _was_looked_for(evidence, path)]
    for path in paths:
        if alarm := _vanished(evidence, path) or _dwindling(evidence, path):
            yield alarm
    yield from _emptied_together(evidence, paths)


def _was_looked_for(evidence: Evidence, path: str) -> bool:
    """Return False for a field that the run's items may have lacked for no fault of the site's."""
    seen = evidence.new.fields
    if len(seen) >= MAX_FIELDS - MAX_WIDTH or not evidence.records:
        return False
    # A mapping with keys never seen before is a table, whose keys differ from item to item.
    parent = parent_of(path)
    return not parent or all(key in evidence.old.fields for key in seen if parent_of(key) == parent)


def _vanished(evidence: Evidence, path: str) -> Alarm | None:
    field, run = evidence.fields[path], evidence.run_of(path)
    if run.filled:
        return None
    # Runs that were each too small to tell are judged together.
    pooled = list(takewhile(_is_small_and_empty, reversed(field.history)))
    pooled_items, missing = sum(earlier.items for earlier in pooled), _usually_missing(field)
    found = Rate(run.items + pooled_items, run.items + pooled_items)
    usual = Rate(max(0, missing.hits - pooled_items), max(0, missing.total - pooled_items))
    if usual.share > _MOSTLY or (usual.share > _RARELY and _may_end(evidence, path)):
        return None
    needed = SEVERAL if usual.share <= _RARELY else MIN_VALUES
    is_known = _known_losses(evidence, path) >= needed
    if not (is_known or (field.was_damaged and usual.share <= _RARELY)):
        if found.total < SEVERAL or _may_be_gap(field, run, pooled_items):
            return None
        if not evidence.is_beyond_chance(found, usual):
            return None
    runs = f" of the last {len(pooled) + 1} runs" if pooled else ""
    was = f"filled in {1 - usual.share:.0%} before" if usual.hits else "always filled"
    symptom = _symptom(evidence, path)
    return evidence.alarm(path, symptom, f"is {symptom} in {found} items{runs}; it was {was}")


def _may_be_gap(field: FieldProfile, run: FieldRun, pooled_items: int) -> bool:
    """Return whether the run may have covered only a part of the site that never had the field."""
    gap = max(field.origin.longest_gap, field.recent.longest_gap)
    is_whole = bool(field.history) and all(
        earlier.filled and run.items >= MOST * earlier.items for earlier in field.history
    )
    return not is_whole and gap > pooled_items and run.items + pooled_items < TIMES_LONGER * gap


def _known_losses(evidence: Evidence, path: str) -> int:
    return sum(path in old.texts and path not in new.texts for old, new in evidence.pairs)


def _may_end(evidence: Evidence, path: str) -> bool:
    """Return whether an optional field may be gone for a good reason, as a sale's price may."""
    is_mark = _is_mark(evidence.old_texts(path))
    if is_mark or _OFFER_NAME.search(path) or _is_second_price(evidence, path):
        return True
    # Other records may have no such field, unless a few runs have shown that they all do.
    is_settled = len(evidence.fields[path].history) >= SETTLED_RUNS
    is_usual_ground = is_settled and not evidence.has_other_arguments
    return _known_losses(evidence, path) < MIN_VALUES and not is_usual_ground


def _is_mark(texts: Sequence[str]) -> bool:
    return len(set(texts)) <= _MARKS and not all(text.replace(".", "").isdigit() for text in texts)


def _is_second_price(evidence: Evidence, path: str) -> bool:
    others = (other for other in evidence.fields if evidence.run_of(other).filled)
    return any(evidence.are_prices(path, other) for other in others if other != path)


def _dwindling(evidence: Evidence, path: str) -> Alarm | None:
    field, now = evidence.fields[path], _missing(evidence.run_of(path))
    origin = Rate(field.origin.items - field.origin.filled, field.origin.items)
    earlier = [_missing(run) for run in field.history if run.items >= MIN_VALUES]
    # The loss may have begun within the origin's own runs.
    first = min([origin, *earlier[:1]], key=lambda rate: rate.share)
    if now.total < MIN_VALUES or now.share < first.share + _CREPT:
        return None
    shares = [rate.share for rate in (*earlier, now)]
    steps = [later - sooner for sooner, later in combinations(shares, 2)]
    rises, falls = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
    levels = {share for share in shares if share > first.share + _RARELY}
    is_trend = len(levels) >= SEVERAL and rises >= _RISES * falls and now.share == max(shares)
    if not (is_trend and evidence.is_beyond_chance(now, first)):
        return None
    is_optional = first.share > 2 * _RARELY
    if is_optional and (is_live(evidence.old.records.turnover) or _may_end(evidence, path)):
        return None
    course = ", ".join(f"{share:.0%}" for share in shares[:-1][-4:])
    symptom = _symptom(evidence, path)
    reason = f"is {symptom} in {now} items, and in more with each run; before, it was {course}"
    return evidence.alarm(path, symptom, reason, now.share)


def _emptied_together(evidence: Evidence, paths: Sequence[str]) -> Iterator[Alarm]:
    usual = {path: _usually_missing(evidence.fields[path]) for path in paths}
    required = [path for path in paths if usual[path].share <= _RARELY]
    # A field that is gone from every item is a finding of its own.
    required = [path for path in required if evidence.run_of(path).filled]
    whole = [record for record in evidence.records if len(record.texts) < MAX_WIDTH]
    gaps = [tuple(path for path in required if path not in record.texts) for record in whole]
    commonest = Counter(gap for gap in gaps if len(gap) > 1).most_common(1)
    if not commonest:
        return
    [(lost, _)] = commonest
    damaged = [record for record in whole if record.texts.keys().isdisjoint(lost)]
    found = Rate(len(damaged), len(evidence.records))
    # What is sold out loses its price and its stock, but it keeps its name.
    is_hollow = len(lost) >= max(3, len(required) - 1) or (
        len(lost) >= (len(required) - 1) / 2 and any(evidence.is_name(path) for path in lost)
    )
    is_common = found.hits >= SEVERAL and found.share >= _TOGETHER
    known = sum(
        old.texts.keys() >= set(lost) and new.texts.keys().isdisjoint(lost)
        for old, new in evidence.pairs
    )
    is_certain = known >= _KNOWN or evidence.is_beyond_chance(found, _joint(usual, lost))
    if is_hollow and is_common and is_certain:
        for path in lost:
            others = ", ".join([other for other in lost if other != path][:5])
            reason = f"is empty in {found.share:.0%} of the items, together with {others}"
            yield evidence.alarm(path, Symptom.EMPTY, reason, found.share, damaged)


def _joint(usual: dict[str, Rate], paths: Sequence[str]) -> Rate:
    """Return how often, at most, all of `paths` used to be empty at once."""
    return min((usual[path] for path in paths), key=lambda rate: rate.share)


def _symptom(evidence: Evidence, path: str) -> Symptom:
    holder = path
    while holder and holder not in evidence.new.fields:
        holder = parent_of(holder)
    return Symptom.EMPTY if holder else Symptom.ABSENT


def _usually_missing(field: FieldProfile) -> Rate:
    items = field.origin.items + field.recent.items
    return Rate(items - field.origin.filled - field.recent.filled, items)


def _missing(run: FieldRun) -> Rate:
    return Rate(run.items - run.filled, run.items)


def _is_small_and_empty(run: FieldRun) -> bool:
    return not run.filled and run.items < MIN_VALUES
