"""Judging the size of a run by the sizes of the spider's earlier runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from math import exp, log, sqrt
from statistics import fmean, median

from vidas.monitor.baseline import RunSize
from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.profile import FieldProfile, Profile
from vidas.verify.record_sample import MAX_RECORDS
from vidas.verify.turnover import measure
from vidas.words import count

#: The sizes of the first runs are kept for good, so that a crawl cannot dwindle unnoticed.
_FIRST_RUNS, _LAST_RUNS = 3, 17
#: It takes this many runs to show that a size is steady, or that a smaller one has come to stay.
_SEVERAL = 3
#: Among fewer items than this, chance decides a run's size.
_FEW_ITEMS = 8
#: The share of its smallest run that a catalogue must give: at first, after several runs, and
#: however much its size swings.
_OF_NEW_CATALOGUE, _OF_CATALOGUE, _OF_SWINGING_CATALOGUE = 0.6, 0.8, 0.5
#: The share of its first runs that a catalogue must still give, and a feed of steady size.
_OF_FIRST_CATALOGUE, _OF_FIRST_FEED = 2 / 3, 0.5
#: A swing is the usual step from run to run, as the logarithm of the ratio of their sizes. A feed
#: is taken to have the first until its runs tell, and a size is steady under the second.
_FEED_SWING, _STEADY_SWING = 0.7, 0.25
#: A run may fall this many swings below the smallest one so far, or by the second number if it is
#: of a feed that is not known to be steady and nothing has failed.
_SWINGS, _WIDE_SWINGS = 1.5, 2.3
#: A catalogue's run consists of more than this share of records that were seen before.
_MOSTLY_KNOWN = 0.75
_MOSTLY_NEW = 0.5


def too_few(
    items: Mapping[str, int], runs: Sequence[RunSize], *, is_feed: bool, has_cause: bool = False
) -> Alarm | None:
    """Return an alarm if a run has too few `items`, in all or of one kind, after these `runs`.

    `is_feed` says that the spider's records turn over from run to run, and `has_cause` that a
    query or a request has failed, which makes a smaller loss certain.
    """
    runs = trusted(runs)
    totals = [run.total for run in runs]
    if not items:
        return _empty_run(totals)
    series = {"item": (sum(items.values()), totals)}
    for kind in dict.fromkeys(kind for run in runs for kind in run.items):
        series[f"{kind!r} item"] = (items.get(kind, 0), [run.items.get(kind, 0) for run in runs])
    for what, (now, before) in series.items():
        if before and now < _least(before, is_feed=is_feed, has_cause=has_cause):
            return _alarm(what, now, before)
        if before and now < _least_of_first(before, now, is_feed=is_feed):
            first = _first_size(before, now)
            reason = f"the run gave {count(now, what)}, down by small steps from {first} at first"
            return Alarm(symptom=Symptom.FEWER, reason=reason, share=1 - now / first)
    return None


def _empty_run(totals: Sequence[int]) -> Alarm | None:
    """Return an alarm for a run with no items, unless it is no longer a pause than is usual."""
    if not any(totals):
        return None
    if all(totals):
        return _alarm("item", 0, totals)
    runs = groupby([*totals, 0], bool)
    *pauses, pause = (len(list(its)) for has_items, its in runs if not has_items)
    if pause <= _SEVERAL * max(pauses, default=1):
        return None
    reason = f"the last {pause} runs gave no items, which is a far longer pause than before"
    return Alarm(symptom=Symptom.FEWER, reason=reason, share=1)


def empty_search(runs: Sequence[RunSize], *, says_empty: bool) -> Alarm | None:
    """Return an alarm for a run with new arguments and no items, if all other `runs` had some.

    `says_empty` is whether a page said that it has nothing to list.
    """
    totals = [run.total for run in trusted(runs)]
    if not (totals and all(totals)):
        return None
    # Another small search may well find nothing.
    is_chance = median(totals) < _FEW_ITEMS and (says_empty or len(totals) < _SEVERAL)
    return None if is_chance else _alarm("item", 0, totals)


def _least(before: Sequence[int], *, is_feed: bool, has_cause: bool) -> float:
    """Return the fewest items that are normal after runs of these sizes."""
    smallest, is_new = min(before), len(before) < _SEVERAL
    is_small = median(before) < _FEW_ITEMS
    if is_small and (is_new or is_feed or smallest < max(before)):
        return 0 if is_new else min(1, smallest)
    swing = _swing(before, is_feed=is_feed)
    is_steady = len(before) > 1 and _swing(before, is_feed=False) < _STEADY_SWING
    swings = _WIDE_SWINGS if is_feed and not (is_steady or has_cause) else _SWINGS
    share = max(exp(-swings * swing), 0 if is_feed else _OF_SWINGING_CATALOGUE)
    least = smallest * min(share, _OF_NEW_CATALOGUE if is_new else _OF_CATALOGUE)
    # Records that come and go by chance vary in number by about its square root. Any catalogue
    # may lose two.
    is_by_chance = is_feed or swing >= _STEADY_SWING
    least = least - sqrt(least) if is_by_chance else min(least, smallest - 2)
    return max(least, min(1, smallest))


def _least_of_first(before: Sequence[int], now: int, *, is_feed: bool) -> float:
    """Return how far a steady size may sink by small steps."""
    first = _first_size(before, now)
    is_steady = len(before) >= _SEVERAL and _swing(before, is_feed=False) < _STEADY_SWING
    # One slow day of a feed is no trend.
    is_sudden = is_feed and before[-1] > _OF_CATALOGUE * first
    if not is_steady or is_sudden or first < 2 * _FEW_ITEMS:
        return 0
    return first * (_OF_FIRST_FEED if is_feed else _OF_FIRST_CATALOGUE)


def _first_size(before: Sequence[int], now: int) -> int:
    """Return the size of the first runs, or of the very first if it has only ever fallen."""
    has_only_fallen = all(later <= earlier for earlier, later in pairwise([*before, now]))
    is_step = any(later < _OF_CATALOGUE * earlier - 1 for earlier, later in pairwise(before))
    return before[0] if has_only_fallen and not is_step else min(before[:_FIRST_RUNS])


def _swing(sizes: Sequence[int], *, is_feed: bool) -> float:
    steps = [log((later + 1) / (earlier + 1)) for earlier, later in pairwise(sizes)]
    if is_feed:
        steps.append(_FEED_SWING)
    return sqrt(fmean(step**2 for step in steps)) if steps else 0


def _alarm(what: str, now: int, before: Sequence[int]) -> Alarm:
    usual = median(filter(None, before))
    reason = f"the run gave {count(now, what)}, where {usual:.0f} are usual"
    return Alarm(symptom=Symptom.FEWER, reason=reason, share=1 - now / usual)


def trusted(runs: Sequence[RunSize]) -> list[RunSize]:
    """Return the runs whose sizes count as normal."""
    return [run for run in runs if not run.is_doubted]


def with_run(runs: Sequence[RunSize], new: RunSize, *, is_feed: bool) -> tuple[RunSize, ...]:
    """Return the sizes to keep after one more run.

    A feed's doubted sizes become normal when it grows back by itself, or when it goes on at
    several different small sizes. A lost pager, by contrast, gives the same size every time.
    """
    normal = trusted(runs)
    doubted = [run for run in (*runs, new) if run.is_doubted][-_SEVERAL:]
    totals = [run.total for run in doubted if run.total]
    is_stuck = len(set(totals)) < len(totals)
    is_small = all(run.total < _FEW_ITEMS for run in normal)
    # A small search has the same few results for days, but not always as many.
    is_feed |= is_small and len({run.total for run in (*normal, new) if run.total}) > 1
    if is_feed and not is_stuck and (len(totals) == _SEVERAL or not new.is_doubted):
        normal += [replace(run, is_doubted=False) for run in doubted if run.total or is_small]
        doubted = []
    if not new.is_doubted:
        normal, doubted = [*normal, new], []
    return (*normal[:_FIRST_RUNS], *normal[_FIRST_RUNS:][-_LAST_RUNS:], *doubted)


def has_new_records(old: Profile, run: Profile) -> bool:
    """Return whether most records are new in a usual run, or many are in this one."""
    runs = old.records.turnover
    # A sample of a large catalogue would not know the records of a run that is cut short.
    is_whole = len(old.sample.latest) < MAX_RECORDS
    if not runs and is_whole and (latest := measure(old.sample, run.sample)):
        runs = (latest,)
    if runs and median(one.new for one in runs) > _MOSTLY_NEW:
        return True
    shares = (
        _known_share(old.fields[path], own)
        for path, own in run.fields.items()
        if path in old.fields
    )
    return max((share for share in shares if share is not None), default=1) <= _MOSTLY_KNOWN


def _known_share(old: FieldProfile, run: FieldProfile) -> float | None:
    """Return the estimated share of a run's values that were seen before, if the field can tell."""
    values, first = run.origin.sample, old.origin
    if not (values and first.sample):
        return None
    per_run = first.filled / max(1, first.runs)
    was_distinct = len(set(first.sample)) >= 0.8 * min(per_run, len(first.sample))
    if not was_distinct or len(set(values)) < 0.8 * len(values):
        return None
    # The baseline holds only a sample, so it can recognise only a part of a large catalogue.
    known = {*first.sample, *old.recent.sample}
    coverage = min(1, len(known) / per_run)
    expected, found = coverage * len(values), sum(value in known for value in values)
    # The margin for the luck of the draw is on the side of the catalogue.
    return (found + 2 * sqrt(expected * (1 - coverage))) / expected
