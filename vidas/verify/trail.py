"""One sign in one field, followed through a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from vidas.verify.alarm import Example
from vidas.verify.checks import CIRCUMSTANTIAL, Check, Rate

#: A stretch must be this long, and this share of the run so far: the longer a healthy crawl, the longer the odd
#: corners of the site that it passes through.
_MIN_STRETCH, _MIN_STRETCH_SHARE = 100, 0.05
#: An unbroken row of empty or equal values is no news until it is this many times the baseline's longest.
_TIMES_LONGER = 2.5
#: How many values are remembered so as to count them once.
_MEMORY = 200


class Hit(NamedTuple):
    """A value that shows a sign."""

    detail: str
    value: str
    url: str


class Trail:
    """Counts a sign over the whole run, and over the latest stretch in which it has been too common.

    The stretch is Page's cumulative sum: it starts afresh whenever its share falls back to what drift explains.
    """

    def __init__(
        self, sign: Check, usual: Rate, longest: int = 0, *, sensitivity: float = 1.0
    ) -> None:
        self.sign, self.usual = sign, usual
        self.found = Rate()
        #: The item at which the first stretch that stood out began, counting from 0.
        self.onset: int | None = None
        self._sensitivity = sensitivity
        self._needed = sign.needed(usual, sensitivity)
        self._longest = longest
        self._counted = Rate()
        self._seen: set[int] = set()
        self._stretch, self._start, self._looks = Rate(), 0, 0
        self._worst: Sequence[Hit] = ()

    def add(self, hits: Sequence[Hit], total: int, *, position: int) -> None:
        """Count a batch of `total` values, whose first item is at `position` in the run."""
        self.found = self.found.plus(len(hits), total)
        self._looks += 1
        if len(hits) > len(self._worst):
            self._worst = hits
        echoes = self._echoes(hits) if self.sign in CIRCUMSTANTIAL else 0
        batch = Rate(len(hits) - echoes, total - echoes)
        self._counted = self._counted.plus(*batch)
        if not self._stretch.total:
            self._start = position
        self._stretch = self._stretch.plus(*batch)
        if self._stretch.share < self._needed:
            self._stretch = Rate()
        elif (
            self.onset is None
            and self._stretch.total * self._sensitivity
            >= max(_MIN_STRETCH, _MIN_STRETCH_SHARE * self.found.total)
            and self._stretch.hits >= _TIMES_LONGER * self._longest
            and self.sign.stands_out_in_part(
                self._stretch, self.usual, self._sensitivity, looks=self._looks
            )
        ):
            self.onset = self._start

    def stands_out(self) -> bool:
        """Whether the run, taken as finished, is damaged in whole or in part."""
        return self.onset is not None or (
            self.found.hits >= _TIMES_LONGER * self._longest
            and self.sign.stands_out(self._counted, self.usual, self._sensitivity)
        )

    def _echoes(self, hits: Sequence[Hit]) -> int:
        """How many of `hits` are of a value that has been counted already."""
        if len(self._seen) > _MEMORY:
            self._seen.clear()
        known = len(self._seen)
        self._seen.update(hash(hit.value) for hit in hits)
        return len(hits) - (len(self._seen) - known)

    @property
    def is_unprecedented(self) -> bool:
        """Whether the baseline never showed the sign."""
        return not (self.usual.hits or self._longest)

    @property
    def detail(self) -> str:
        return Counter(hit.detail for hit in self._worst).most_common(1)[0][0]

    def examples(self, count: int) -> tuple[Example, ...]:
        """From the worst batch, where a hit is least likely to be a healthy oddity."""
        detail = self.detail
        return tuple(Example(hit.value, hit.url) for hit in self._worst if hit.detail == detail)[
            :count
        ]
