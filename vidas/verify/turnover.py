"""How much a spider's records change from run to run, and when a live feed has frozen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

from vidas.verify.items import FETCH_DETAIL
from vidas.verify.quantities import time_of
from vidas.verify.record_sample import RecordSample, SampledRecord, pair_up

#: How many runs' turnover is remembered.
_RUNS_KEPT = 30
#: It takes this many runs that brought something to know a feed as live, and this many that
#: brought nothing to call it frozen.
_RUNS = 3
#: A fixed set of records must have changed in this many, as its prices may for a few days only.
_CHANGING_RUNS = 6
#: A feed is live if a run usually renews this share of its records.
_LIVE = 0.2
#: The share of a list of the latest records that may be new, and of readings that change.
_TRICKLE, _MOST = 0.08, 0.8


@dataclass(frozen=True, slots=True)
class Turnover:
    """The shares of a run's records that differed from the run before. This class is stored."""

    #: Were not in that run.
    new: float
    #: Were not in it, or had other values.
    changed: float


def measure(old: RecordSample, new: RecordSample) -> Turnover | None:
    """Return the turnover between two runs; None if they were not asked for the same thing."""
    if not (old.latest and new.latest) or old.arguments != new.arguments:
        return None
    contents = set(map(_content, old.latest))
    changed = sum(_content(record) not in contents for record in new.latest)
    unknown = len(new.latest) - len(pair_up(old.latest, new.latest))
    # Records with no key cannot be paired, but they are not new if they are just as before.
    return Turnover(min(unknown, changed) / len(new.latest), changed / len(new.latest))


def extended(history: Sequence[Turnover], latest: Turnover | None) -> tuple[Turnover, ...]:
    """Return `history` with one more run, unless the feed is frozen in that run."""
    if latest is None or is_frozen(history, latest):
        return tuple(history)
    return (*history, latest)[-_RUNS_KEPT:]


def is_live(history: Sequence[Turnover]) -> bool:
    """Return whether a run usually brings many new records."""
    return bool(history) and median(run.new for run in history) >= _LIVE


def is_frozen(history: Sequence[Turnover], latest: Turnover) -> bool:
    """Return whether a live feed has stood still for far longer than it ever did."""
    runs = (*history, latest)
    new, changed = (
        _before_pause([run.new for run in runs]),
        _before_pause([run.changed for run in runs]),
    )
    if _is_lively(new, _RUNS, _LIVE) or _is_lively(changed, _CHANGING_RUNS, _LIVE):
        return True
    # Fewer changes, or fewer runs, will do if there never was a run without any.
    if all(new) and _is_lively(new, _RUNS + 1, _TRICKLE):
        return True
    return all(changed) and _is_lively(changed, _RUNS + 1, _MOST)


def _before_pause(shares: Sequence[float]) -> Sequence[float]:
    """Return the shares before a last row of zeros that is far longer than any other, or none."""
    if shares[-1]:
        return ()
    *earlier_pauses, pause = (len(list(runs)) for moved, runs in groupby(shares, bool) if not moved)
    return shares[:-pause] if pause >= _RUNS * (max(earlier_pauses, default=0) + 1) else ()


def _is_lively(shares: Sequence[float], runs: int, usual: float) -> bool:
    return sum(map(bool, shares)) >= runs and median(shares) >= usual


def _content(record: SampledRecord) -> frozenset[tuple[str, str]]:
    """Return a record's values, less any that may only say when it was fetched."""
    texts = record.texts.items()
    own = (item for item in texts if not FETCH_DETAIL.match(item[1]) and time_of(item[1]) is None)
    return frozenset(own) or frozenset(texts)
