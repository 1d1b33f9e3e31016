"""The geometry of the charts, on a canvas of 100 by 100 that the page stretches to fit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from vidas.store.records import RunRecord

#: A field has dropped if it is filled this much less often than it usually is.
_DROP = 0.2


@dataclass(frozen=True, slots=True)
class Bar:
    """A rectangle of a bar chart."""

    x: float
    y: float
    width: float
    height: float


def ceiling(values: Sequence[int]) -> int:
    """Return a round number for the top of an axis, with a whole number halfway up.

    >>> [ceiling([value]) for value in (0, 36, 41, 1200, 8001)]
    [2, 40, 50, 1200, 10000]
    """
    most = max(values, default=0)
    unit = 10 ** max(0, len(str(most)) - 2)
    steps = (10, 12, 16, 20, 30, 40, 50, 60, 80, 100) if most >= 10 else (2, 4, 6, 8, 10)
    return int(next(step * unit for step in steps if step * unit >= most))


def bars(values: Sequence[int], top: int, slots: int, least: float) -> list[Bar]:
    """Return a bar for each value, the last one at the right edge.

    A bar is `least` high even for 0, so that its colour shows.
    """
    slots = max(slots, len(values))
    step = 100 / slots
    heights = [max(least, 100 * value / max(top, 1)) for value in values]
    return [
        Bar(
            x=round(step * (slot + 0.14), 2),
            y=round(100 - height, 2),
            width=round(step * 0.72, 2),
            height=round(height, 2),
        )
        for slot, height in enumerate(heights, slots - len(values))
    ]


@dataclass(frozen=True, slots=True)
class Fill:
    """How often one field had a value, run by run."""

    field: str
    last: float
    usual: float
    #: SVG paths.
    line: str
    area: str

    @property
    def has_dropped(self) -> bool:
        """Return whether the last run filled the field much less often than usual."""
        return self.last < self.usual - _DROP


def fills(runs: Sequence[RunRecord]) -> list[Fill]:
    """Return each field's chart, first those of the fields that have dropped.

    `runs` are oldest first. Those with no items leave a gap.
    """
    step, found = 100 / max(len(runs), 1), []
    for field in sorted({field for run in runs for field in run.fills}):
        shares = [run.fills.get(field, 0.0) if run.fills else None for run in runs]
        line = area = ""
        for is_known, stretch in groupby(enumerate(shares), lambda pair: pair[1] is not None):
            if is_known:
                steps = [(slot * step, 100 - 100 * (share or 0)) for slot, share in stretch]
                path = "".join(f"V{y:.1f}H{x + step:.2f}" for x, y in steps)
                line += f"M{steps[0][0]:.2f} {steps[0][1]:.1f}{path}"
                area += f"M{steps[0][0]:.2f} 100{path}V100Z"
        known = [share for share in shares if share is not None]
        found.append(Fill(field, known[-1], sorted(known)[len(known) // 2], line, area))
    return sorted(found, key=lambda fill: not fill.has_dropped)


@dataclass(frozen=True, slots=True)
class Circle:
    """A circle of the chart of clusters."""

    x: float
    y: float
    radius: float


def pack(sizes: Sequence[int], aspect: float) -> list[Circle]:
    """Return circles whose areas follow `sizes`, and that do not overlap.

    Each takes the first free place on a spiral that is `aspect` times as wide as it is high.
    """
    placed: list[Circle] = []
    largest, angle = max(sizes, default=1), 0.0
    for size in sizes:
        radius = max(16.0, 60 * math.sqrt(size / largest))
        angle *= 0.6  # A smaller circle may fit into a gap further in.
        while True:
            x, y = 1.2 * angle * math.cos(angle) * aspect, 1.2 * angle * math.sin(angle)
            if all(math.hypot(x - c.x, y - c.y) >= radius + c.radius + 3 for c in reversed(placed)):
                break
            angle += min(0.3, 6 / (1 + angle))
        placed.append(Circle(round(x, 1), round(y, 1), round(radius, 1)))
    return placed


def frame(circles: Sequence[Circle]) -> str:
    """Return a ``viewBox`` that holds the circles, wide enough for a few not to be blown up."""
    across = max([320.0, *(abs(circle.x) + circle.radius + 4 for circle in circles)])
    top = min((circle.y - circle.radius - 4 for circle in circles), default=0)
    bottom = max((circle.y + circle.radius + 4 for circle in circles), default=0)
    return f"{-across:.0f} {top:.0f} {2 * across:.0f} {bottom - top:.0f}"
