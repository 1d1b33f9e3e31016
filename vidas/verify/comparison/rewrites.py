"""Finds known records whose values have all been spoiled in one way, in a run of any size."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import fmean

from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.checks import Check, Rate
from vidas.verify.comparison.evidence import MOST, SEVERAL, Evidence
from vidas.verify.model import MIN_VALUES
from vidas.verify.quantities import number_of, numbers_in, time_of
from vidas.verify.record_sample import Pair
from vidas.verify.value_checker import check_characters
from vidas.words import shorten

#: A number that loses less than this share of its size has only been rounded.
_ROUNDING = 0.001
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_DAY_FOR_MONTH = "has its day and its month exchanged"

#: The symptom, what is wrong, and the known records that show it.
_Found = tuple[Symptom, str, Sequence[Pair]]


def in_known_records(evidence: Evidence) -> Iterator[Alarm]:
    """Yield an alarm for each field that nearly all known records have had spoiled alike."""
    for path in evidence.fields:
        known = evidence.pairs_with(path)
        changed = [pair for pair in known if pair.old.texts[path] != pair.new.texts[path]]
        if len(changed) < SEVERAL:
            continue
        for symptom, phrase, pairs in _candidates(evidence, path, changed):
            found = Rate(len(pairs), len(known))
            # These two touch only the values that have an accent, or a day up to the twelfth.
            is_partial = symptom is Symptom.GARBLED or phrase == _DAY_FOR_MONTH
            if found.hits >= max(SEVERAL, MOST * len(changed if is_partial else known)):
                reason, damaged = f"{phrase} in {found} known records", [new for _, new in pairs]
                yield evidence.alarm(path, symptom, reason, found.share, damaged)
                break


def in_first_runs(evidence: Evidence) -> Iterator[Alarm]:
    """Yield an alarm for plain damage to every value of a field that is too new to have a model."""
    for path in evidence.fields:
        old, new = evidence.old_texts(path), evidence.new_texts(path)
        if not SEVERAL <= len(old) < MIN_VALUES or len(new) < SEVERAL:
            continue
        for check in Check.GARBLED, Check.MARKUP:
            fails = [check in check_characters(text) for text in (*old, *new)]
            if fails == [False] * len(old) + [True] * len(new):
                reason = f"{check.phrase} in all {len(new)} items; that was not seen before"
                yield evidence.alarm(path, check.symptom, reason)


def shifted(evidence: Evidence, damaged: Collection[str]) -> Iterator[Alarm]:
    """Yield an alarm for each field that holds what a `damaged` one held, as after a new column.

    Without that damage it may be meant to, as last week's position in a chart is.
    """
    sources = list(damaged)
    for other in sources:
        for path in [path for path in evidence.fields if path not in sources]:
            known = evidence.pairs_with(path)
            found = Rate(len(pairs := _holding(known, path, other)), len(known))
            if found.share >= MOST and not evidence.is_volatile(path):
                sources.append(path)
                reason = f"holds the value of {other} in {found} known records"
                records = [new for _, new in pairs]
                yield evidence.alarm(path, Symptom.SWAPPED, reason, found.share, records)


def _candidates(evidence: Evidence, path: str, changed: Sequence[Pair]) -> Iterator[_Found]:
    """Yield each way in which a field may have been spoiled, with the records that fit it."""

    def where(fits: Callable[[str, str], bool]) -> list[Pair]:
        return [pair for pair in changed if fits(pair.old.texts[path], pair.new.texts[path])]

    def gaining(check: Check) -> list[Pair]:
        return where(lambda old, new: check in {*check_characters(new)} - {*check_characters(old)})

    yield Symptom.GARBLED, Check.GARBLED.phrase, gaining(Check.GARBLED)
    yield Symptom.MARKUP, Check.MARKUP.phrase, gaining(Check.MARKUP)
    yield Symptom.DOUBLED, "holds its content twice", where(_is_said_twice)
    yield Symptom.GLUED, "has a label joined to it", where(_has_label)
    yield Symptom.UNLIKE, _DAY_FOR_MONTH, where(_has_day_for_month)
    cut = where(_is_cut)
    # When a sale ends, every name may lose the same word.
    if len({old.texts[path][len(_stem(new.texts[path])) :] for old, new in cut}) >= SEVERAL:
        yield Symptom.SHORTENED, "is cut short", cut
    if all(number_of(text) is not None for text in evidence.old_texts(path)):
        yield Symptom.UNLIKE, "holds words for a number", where(lambda _, new: _has_no_digit(new))
    longer = where(lambda old, new: old in new and number_of(old) is None)
    added = {re.sub(r"\d", "", new.texts[path].replace(old.texts[path], "")) for old, new in longer}
    if evidence.is_stable(path) and len(added) >= SEVERAL:
        yield Symptom.GLUED, "has other text joined to it", longer
    if not evidence.is_volatile(path):
        yield from _copied(evidence, path, changed)
        yield from _collapsed(evidence, path, changed)
        yield from _misaligned(evidence, path, changed)


def _is_said_twice(old: str, new: str) -> bool:
    return len(old) > 2 and new in (old + old, f"{old} {old}")


def _has_label(old: str, new: str) -> bool:
    return new.endswith(old) and re.search(r"[^\W\d] ?[:：] ?$", new[: -len(old)]) is not None


def _has_day_for_month(old: str, new: str) -> bool:
    return _DATE.sub(r"\1-\3-\2", old) == new


def _has_no_digit(text: str) -> bool:
    return not any(map(str.isdigit, text))


def _stem(text: str) -> str:
    """Return `text` without what marks its end: an ellipsis, or a fraction of nothing."""
    return re.sub(r"\.0+$", "", text).rstrip(". …")


def _is_cut(old: str, new: str) -> bool:
    if _stem(new) in ("", "0") or not old.startswith(_stem(new)) or time_of(old) is not None:
        return False
    before, after = number_of(old), number_of(new)
    return before is None or after is None or abs(before - after) > _ROUNDING * abs(before)


def _copied(evidence: Evidence, path: str, changed: Sequence[Pair]) -> Iterator[_Found]:
    """Yield the records in which the field now repeats another, which has kept its own value."""
    if time_of(changed[0].old.texts[path]) is not None:  # An estimate may become the actual time.
        return
    for other in (other for other in changed[0].old.texts if other != path):
        copies = _holding(changed, path, other)
        copies = [pair for pair in copies if pair.new.texts.get(other) == pair.new.texts[path]]
        # When a sale ends, the price becomes the list price.
        if copies and not evidence.are_prices(path, other):
            yield Symptom.SWAPPED, f"holds the value of {other}", copies


def _holding(pairs: Sequence[Pair], path: str, other: str) -> list[Pair]:
    """Return the records whose `path` took the old value of `other`, unless chance explains it."""
    found = [
        Pair(old, new)
        for old, new in pairs
        if old.texts[path] != new.texts[path] == old.texts.get(other)
    ]
    return found if len({new.texts[path] for _, new in found}) >= SEVERAL else []


def _collapsed(evidence: Evidence, path: str, changed: Sequence[Pair]) -> Iterator[_Found]:
    """Yield the records if each had a value of its own, and all have the same one now."""
    old, value = {pair.old.texts[path] for pair in changed}, changed[0].new.texts[path]
    if len(set(evidence.new_texts(path))) > 1 or len(old) < SEVERAL:
        return
    if numbers_in(old):
        # Counts and readings may all fall to zero, and a sale may have one price for everything.
        is_damage = number_of(value) == 0 and fmean(map(_is_amount, old)) >= MOST
    elif (time := time_of(value)) is not None:
        is_damage = time <= 0
    else:
        is_state = value in evidence.old_texts(path) or len(old) < MOST * len(changed)
        is_damage = not is_state and _has_no_digit(value) and evidence.is_name(path)
    if is_damage:
        yield Symptom.STUCK, f"is stuck on {shorten(value, 60)!r}", changed


def _is_amount(text: str) -> bool:
    return sum(map(str.isdigit, text.removesuffix(".0").lstrip("0."))) >= 3


def _misaligned(evidence: Evidence, path: str, changed: Sequence[Pair]) -> Iterator[_Found]:
    """Yield the records that hold another record's value, as after ``zip`` of uneven lists."""
    texts = [record.texts.get(path, "") for record in evidence.old.sample.records]
    values, numbers = set(evidence.old_texts(path)), numbers_in(texts)
    # Ranks are dealt out anew, and so are the times of a timetable.
    is_whole = numbers and all(number.is_integer() for number in numbers)
    is_rank = is_whole and max(numbers) - min(numbers) <= 2 * evidence.new.items
    is_varied = len(set(texts)) >= max(MIN_VALUES, MOST * len(texts))
    if is_varied and not is_rank and time_of(changed[0].old.texts[path]) is None:
        moved = [pair for pair in changed if pair.new.texts[path] in values]
        yield Symptom.UNLIKE, "holds the value of another record", moved
