"""When a spider's next run is due, by a stated schedule or by the one that its runs show.

Times are in seconds, and moments count from the epoch.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from vidas.times import DAY, HOUR, MINUTE, WEEK

_LEAST_GRACE = 5 * MINUTE
#: This many starts at even steps are no accident.
_CHAIN = 4
#: This many earlier weeks, or days, are asked how long the pause was at this time.
_PERIODS = 4
#: The usual interval comes from this many of the last gaps between runs.
_GAPS = 50
#: A weekend anywhere lies, in UTC, within these days: Friday to Monday.
_WEEKEND = frozenset({4, 5, 6, 0})

Times = NDArray[np.int64]


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """The schedule that the operator has stated. It is stored, so its fields are a file format."""

    #: None leaves it to vidas to infer the schedule from the runs.
    every: int | None = None
    #: The days that it runs on, Monday being 0. Empty means all days.
    days: tuple[int, ...] = ()
    #: How far the time zone of those days is ahead of UTC.
    offset: int = 0
    #: It is run by hand, and so is never due.
    is_manual: bool = False


@dataclass(frozen=True, slots=True)
class Due:
    """When the next run should start."""

    #: The usual time between two starts.
    every: int
    at: int
    #: With no start by then, the spider is overdue.
    deadline: int


def due(schedule: Schedule, starts: Sequence[int], stated_at: int = 0) -> Due | None:
    """Return when the next run is due, or None for a spider that keeps no schedule.

    `starts` are in order. A stated schedule with no start yet counts from `stated_at`.
    """
    if schedule.is_manual:
        return None
    if schedule.every is None:
        return _inferred(np.asarray(starts, dtype=np.int64))
    every, days = schedule.every, schedule.days or range(7)
    grace = max(_LEAST_GRACE, every // 10)

    def is_on(time: int) -> bool:
        return _weekday(time + schedule.offset) in days

    def following(start: int) -> int:
        at = start + every
        # After a start that came a little early, a run at midnight seems due on the day before.
        while not is_on(at + (_LEAST_GRACE if every < DAY else 0)):
            at += min(max(every, _LEAST_GRACE), DAY)
        return at

    # A run by hand on a day off says nothing of the hour of the next.
    last = starts[-1] if starts else stated_at
    last_scheduled = next(filter(is_on, reversed(starts)), last)
    at = max(following(last), following(last_scheduled))
    return Due(every, at, at + grace)


def _weekday(time: int) -> int:
    # The epoch was a Thursday.
    return (time // DAY + 3) % 7


def _inferred(starts: Times) -> Due | None:
    """Return when the next run is due by the schedule that the runs show, if they show one."""
    if len(starts) < _CHAIN:
        return None
    last = int(starts[-1])
    # One job may start a spider several times, with different arguments.
    starts = starts[np.diff(starts, prepend=0) > MINUTE / 2]
    scheduled = _scheduled(starts)
    if scheduled is None:
        return None
    every = _median(np.diff(scheduled)[-_GAPS:])
    # Two long pauses in a row mean that the schedule has slowed down.
    recent_pause = int(np.diff(starts[-3:]).min())
    usual_pause = _usual_pause(scheduled, last, WEEK) or _usual_pause(scheduled, last, DAY)
    pause = max(every, recent_pause, usual_pause)
    if last - scheduled[0] < WEEK:
        pause += _unseen_weekend(last + pause, set(map(_weekday, scheduled.tolist())))
    return Due(every, last + pause, last + pause + max(_LEAST_GRACE, every // 4, pause // 10))


def _scheduled(starts: Times) -> Times | None:
    """Return the starts that a scheduler made, or None unless they are most of the starts."""
    if len(starts) < _CHAIN:
        return None
    gaps = np.sort(np.diff(starts)[-_GAPS:])
    # A few trials by hand may outnumber the scheduled runs, but they take up little of the time.
    median_by_time = int(gaps[np.searchsorted(gaps.cumsum(), gaps.sum() / 2)])
    slack_by_step = {DAY: HOUR / 2, WEEK: HOUR / 2}
    slack_by_step |= {gap: gap / 10 for gap in (_median(gaps), median_by_time)}
    is_chained = np.zeros(len(starts), dtype=np.bool_)
    for step, slack in slack_by_step.items():
        if not is_chained.all():
            is_chained |= _chained(starts, step, slack)
    scheduled = starts[is_chained]
    # Neither one burst of runs nor two make a schedule.
    if not len(scheduled) or np.ptp(scheduled) < max(DAY - HOUR, 2 * np.diff(scheduled).max()):
        return None
    by_hand = starts[~is_chained & (starts > scheduled[0])]
    # An afternoon of trials counts once against a daily schedule.
    occasions = np.unique(by_hand // min(DAY, _median(np.diff(scheduled))))
    return scheduled if len(scheduled) > 2 * len(occasions) else None


def _chained(starts: Times, step: int, slack: float) -> NDArray[np.bool_]:
    """Return which starts are links in a chain, each `step` after the one before."""
    following = np.searchsorted(starts, starts + step - slack).clip(max=len(starts) - 1)
    is_followed = abs(starts[following] - starts - step) <= slack
    chains = np.arange(len(starts))[np.newaxis]
    for _ in range(_CHAIN - 1):
        chains = chains[:, is_followed[chains[-1]]]
        chains = np.vstack([chains, following[chains[-1]]])
    is_chained = np.zeros(len(starts), dtype=np.bool_)
    is_chained[chains] = True
    return is_chained


def _usual_pause(scheduled: Times, last: int, period: int) -> int:
    """Return the usual pause from this time of the week or day, or 0 if none is on record."""
    pauses = []
    for periods_ago in range(1, _PERIODS + 1):
        then = last - periods_ago * period
        # The same hour by the scheduler's clock may have been one later in UTC, and its run may
        # have started late.
        moments = np.array([then, then + HOUR])
        following = np.searchsorted(scheduled, moments + HOUR / 2)
        if following[0] > 0 and following[1] < len(scheduled):
            since = np.maximum(moments, scheduled[following - 1])
            pauses.append(int((scheduled[following] - since).max()))
    return median_high(pauses) if pauses else 0


def _unseen_weekend(at: int, days_seen: Collection[int]) -> int:
    """Return how long a spider in its first week may turn out to rest from `at`."""
    rest = 0
    while rest < 2 * DAY and _weekday(at + rest) in _WEEKEND.difference(days_seen):
        rest += DAY
    return rest


def _median(gaps: Times) -> int:
    return int(np.sort(gaps)[len(gaps) // 2])
