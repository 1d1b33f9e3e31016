"""How many items the user's pipelines drop or fail on, against what is usual for them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vidas.monitor.baseline import RunSize
from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.words import count

_EXPORTED = ", as exported"
#: The first runs show what is usual for good, so that a loss cannot creep in.
_FIRST_RUNS = 3
#: A run with fewer items says little about the usual share.
_MIN_ITEMS = 8
#: Exceptions on this many more of the items than usual are an alarm, if they are on this many
#: items or on this share of them.
_FAILURE_MARGIN, _SEVERAL, _MOST = 0.05, 3, 0.5
#: It is an alarm to lose this share of what is usually kept. Pipelines that always drop many items
#: filter by something that varies, so they may lose up to the second share.
_TOLERANCE, _FILTER_TOLERANCE = 0.2, 0.5
#: Later runs may lower the usual share of kept items to this part of the first runs'.
_MAX_DRIFT = 0.75
#: The log-likelihood ratios that rule out chance: for a loss of some items, and of all.
_EVIDENCE, _EVIDENCE_FOR_ALL = 6.0, 4.0


def exported_kind(kind: str) -> str:
    """Return the name under which a kind of item is learned as it leaves the pipelines."""
    return kind + _EXPORTED


def is_exported(name: str) -> bool:
    """Return whether a kind of item, or the subject of a field, is of `exported_kind`."""
    return _EXPORTED in name


@dataclass(frozen=True, slots=True, kw_only=True)
class LostItems:
    """Items of one kind that one line of a pipeline dropped, or raised an exception on."""

    kind: str
    #: `Symptom.DROPPED` or `Symptom.FAILED`.
    symptom: Symptom
    #: The file and line.
    source: str
    #: The first one's exception, and its page.
    example: Example
    items: int = 1


@dataclass(slots=True)
class PipelineLosses:
    """The items of a site that did not come out of the pipelines."""

    by_place: dict[str, LostItems] = field(default_factory=dict)

    def note(self, lost: LostItems) -> None:
        """Count more lost items."""
        place = f"{lost.kind} {lost.symptom} {lost.source}"
        known = self.by_place.get(place)
        self.by_place[place] = replace(known, items=known.items + lost.items) if known else lost

    def counts(self, symptom: Symptom) -> dict[str, int]:
        """Return how many items of each kind were dropped, or failed."""
        counts: dict[str, int] = {}
        for lost in self.by_place.values():
            if lost.symptom is symptom:
                counts[lost.kind] = counts.get(lost.kind, 0) + lost.items
        return counts

    def __add__(self, other: PipelineLosses) -> PipelineLosses:
        total = PipelineLosses(dict(self.by_place))
        for lost in other.by_place.values():
            total.note(lost)
        return total


class _Rate(NamedTuple):
    lost: int
    items: int

    @property
    def share(self) -> float:
        return self.lost / self.items


def pipeline_alarms(
    losses: PipelineLosses,
    now: RunSize,
    earlier: Sequence[RunSize],
    *,
    check_drops: bool,
    is_comparable: bool,
    has_feed: bool,
) -> Iterator[tuple[Alarm, str]]:
    """Yield an alarm for each unusual loss, with the line that most of it comes from.

    Unless the run `is_comparable` with the `earlier` ones, drops are an alarm only if they take
    every item. With no earlier run, that also takes a feed: a last pipeline may drop all that it
    has stored.
    """
    if not now.total:
        return
    earlier = [run for run in earlier if run.dropped is not None and run.total]
    failed = _Rate(now.failed_items, now.total)
    failed_before = [_Rate(run.failed_items, run.total) for run in earlier]
    if _fails_too_often(failed, failed_before):
        yield _alarm(losses, Symptom.FAILED, "", failed, failed_before)
    if not (check_drops and now.dropped):
        return
    dropped = _Rate(sum(now.dropped.values()), now.total)
    before = [_Rate(sum((run.dropped or {}).values()), run.total) for run in earlier]
    if dropped.lost + failed.lost == now.total and (earlier or has_feed):
        usual = max((rate.share for rate in before), default=0)
        if _evidence(_Rate(now.total, now.total), usual) >= _EVIDENCE_FOR_ALL:
            yield _alarm(losses, Symptom.DROPPED, "", dropped, before)
            return
    for kind, lost in now.dropped.items() if is_comparable else ():
        dropped = _Rate(lost, now.items[kind])
        alike = (run for run in earlier if kind in run.items)
        before = [_Rate((run.dropped or {}).get(kind, 0), run.items[kind]) for run in alike]
        if before and _drops_too_many(dropped, before):
            yield _alarm(losses, Symptom.DROPPED, kind, dropped, before)


def _drops_too_many(now: _Rate, earlier: Sequence[_Rate]) -> bool:
    kept = [1 - share for share in _shares(earlier)]
    # A loss may have begun to creep in within the first runs.
    has_only_fallen = len(kept) >= _FIRST_RUNS and kept == sorted(kept, reverse=True)
    first = kept[0] if has_only_fallen else min(kept[:_FIRST_RUNS])
    usual = max(min(kept), _MAX_DRIFT * first)
    tolerance = min(_FILTER_TOLERANCE, _TOLERANCE + 1 - (first if has_only_fallen else usual))
    # Earlier runs that dropped nothing do not prove that the pipelines never do.
    by_chance = max(1 - usual, 1 / (sum(rate.items for rate in earlier) + 2))
    return 1 - now.share < (1 - tolerance) * usual and _evidence(now, by_chance) >= _EVIDENCE


def _fails_too_often(now: _Rate, earlier: Sequence[_Rate]) -> bool:
    if not earlier:
        return now.share >= _MOST
    shares = _shares(earlier)
    usual = min(max(shares), max(shares[:_FIRST_RUNS]) + _FAILURE_MARGIN)
    is_enough = now.lost >= _SEVERAL or now.share >= _MOST
    return is_enough and now.share - usual >= _FAILURE_MARGIN and _evidence(now, usual) >= _EVIDENCE


def _shares(rates: Sequence[_Rate]) -> list[float]:
    """Return the shares lost in the runs that are large enough to show one, or else in all."""
    large = [rate for rate in rates if rate.items >= _MIN_ITEMS]
    return [rate.share for rate in large or rates]


def _evidence(now: _Rate, usual: float) -> float:
    """Return the log-likelihood ratio of losing this many items against the `usual` share."""
    if now.share <= usual:
        return 0
    if not usual:
        return math.inf
    outcomes = ((now.lost, usual), (now.items - now.lost, 1 - usual))
    return sum(n * math.log(n / now.items / share) for n, share in outcomes if n)


def _alarm(
    losses: PipelineLosses, symptom: Symptom, kind: str, now: _Rate, earlier: Sequence[_Rate]
) -> tuple[Alarm, str]:
    """Return the alarm about one kind of item, or about all if `kind` is empty."""
    places = (lost for lost in losses.by_place.values() if lost.symptom is symptom)
    main = max((lost for lost in places if kind in ("", lost.kind)), key=lambda lost: lost.items)
    verb = "dropped" if symptom is Symptom.DROPPED else "raised an exception on"
    items = count(now.items, f"{kind!r} item" if kind else "item")
    reason = f"the pipelines {verb} {now.lost:,} of {items}"
    if earlier:
        usual = max(_shares(earlier))
        reason += f", where up to {usual:.0%} is usual" if usual else ", where none is usual"
    alarm = Alarm(symptom=symptom, reason=reason, share=now.share, after=(main.example,))
    return alarm, main.source
