"""When a spider's next run is due: by a stated schedule, or by the rhythm of its runs. Times are in seconds."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86400, 604800
_LEAST_GRACE = 5 * MINUTE
#: This many starts at even steps are no accident.
_CHAIN = 4
#: How many earlier weeks, or days, are asked what followed at this time.
_ECHOES = 4

Times = NDArray[np.int64]


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """What the operator has said. This class is stored. With no `every`, the rhythm of the runs decides."""

    every: int | None = None
    #: The days that it runs on, Monday being 0, in a zone that is this many seconds ahead of UTC. None: all days.
    days: tuple[int, ...] = ()
    offset: int = 0
    #: It is run by hand, and so is never due.
    is_manual: bool = False


@dataclass(frozen=True, slots=True)
class Due:
    #: The usual time between two starts.
    every: int
    at: int
    #: With no start by then, the spider is overdue.
    deadline: int


def due(schedule: Schedule, starts: Sequence[int], stated_at: int = 0) -> Due | None:
    """None for a spider that keeps no rhythm. `starts` are in order; a spider with none counts from `stated_at`."""
    if schedule.is_manual:
        return None
    if schedule.every is None:
        return _by_rhythm(np.asarray(starts, dtype=np.int64))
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
    at = max(following(last), following(next(filter(is_on, reversed(starts)), last)))
    return Due(every, at, at + grace)


def _weekday(time: int) -> int:
    return (time // DAY + 3) % 7


def _by_rhythm(starts: Times) -> Due | None:
    if len(starts) < _CHAIN:
        return None
    last = int(starts[-1])
    starts = starts[
        np.diff(starts, prepend=0) > MINUTE / 2
    ]  # One job may start a spider with several arguments.
    beat = _on_the_beat(starts)
    if beat is None:
        return None
    every = _median(np.diff(beat)[-50:])
    # Two long pauses in a row mean that the schedule has slowed down.
    pause = max(
        every, int(np.diff(starts[-3:]).min()), _echo(beat, last, WEEK) or _echo(beat, last, DAY)
    )
    if last - beat[0] < WEEK:
        pause += _unseen_weekend(last + pause, set(map(_weekday, beat.tolist())))
    return Due(every, last + pause, last + pause + max(_LEAST_GRACE, every // 4, pause // 10))


def _on_the_beat(starts: Times) -> Times | None:
    """The starts that a scheduler made, as against those made by hand. None if that is not most of them."""
    if len(starts) < _CHAIN:
        return None
    gaps = np.diff(starts)[-50:]
    # A few trials by hand may outnumber the scheduled runs, but they take up little of the time.
    by_size = np.sort(gaps)
    longest = int(by_size[np.searchsorted(by_size.cumsum(), by_size.sum() / 2)])
    is_chained = np.zeros(len(starts), dtype=np.bool_)
    for step, slack in {
        DAY: HOUR / 2,
        WEEK: HOUR / 2,
        **{gap: gap / 10 for gap in (_median(gaps), longest)},
    }.items():
        if not is_chained.all():
            is_chained |= _chained(starts, step, slack)
    beat = starts[is_chained]
    if not len(beat) or beat[-1] - beat[0] < max(DAY - HOUR, 2 * np.diff(beat).max()):
        return None  # Neither one burst of runs nor two make a schedule.
    # An afternoon of trials counts once against a daily rhythm.
    by_hand = set(
        (starts[~is_chained & (starts > beat[0])] // min(DAY, _median(np.diff(beat)))).tolist()
    )
    return beat if len(beat) > 2 * len(by_hand) else None


def _chained(starts: Times, step: int, slack: float) -> NDArray[np.bool_]:
    """Which starts are links in a chain, each `step` after the one before."""
    following = np.searchsorted(starts, starts + step - slack).clip(max=len(starts) - 1)
    is_followed = abs(starts[following] - starts - step) <= slack
    chains = np.arange(len(starts))[np.newaxis]
    for _ in range(_CHAIN - 1):
        chains = chains[:, is_followed[chains[-1]]]
        chains = np.vstack([chains, following[chains[-1]]])
    is_chained = np.zeros(len(starts), dtype=np.bool_)
    is_chained[chains] = True
    return is_chained


def _echo(beat: Times, last: int, period: int) -> int:
    """How long the pause used to be from this time of the week, or of the day. 0 if the runs do not reach back."""
    pauses = []
    for then in range(last - period, last - (_ECHOES + 1) * period, -period):
        # The same hour by the scheduler's clock may have been one later in UTC, and its run may have started late.
        moments = np.array([then, then + HOUR])
        following = np.searchsorted(beat, moments + HOUR / 2)
        if following[0] > 0 and following[1] < len(beat):
            since = np.maximum(moments, beat[following - 1])
            pauses.append(int((beat[following] - since).max()))
    return median_high(pauses) if pauses else 0


def _unseen_weekend(at: int, seen: Collection[int]) -> int:
    """In its first week a spider may turn out to rest for two days. In UTC those lie between Friday and Monday."""
    rest = 0
    while rest < 2 * DAY and _weekday(at + rest) in {4, 5, 6, 0}.difference(seen):
        rest += DAY
    return rest


def _median(gaps: Times) -> int:
    return int(np.sort(gaps)[len(gaps) // 2])
