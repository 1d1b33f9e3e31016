"""What one field's values look like: a histogram for each of FAVE's features."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from operator import contains

from vidas.verify.features import FLAGS, features_of_outline, outline

#: The weight that a bin never seen is given, as if it had been seen this often.
_UNSEEN = 0.1
#: A value does not fit when this many of its features fall outside everything seen.
_MISFIT = 5


def _bins(value: str) -> tuple[int, ...]:
    return _bins_of_outline(outline(value))


@lru_cache(maxsize=4096)
def _bins_of_outline(text: str) -> tuple[int, ...]:
    found = features_of_outline(text)
    counts, ratios = (*found[FLAGS:17], found.word_length), found[17:23]
    return (*map(int, found[:FLAGS]), *map(_count_bin, counts), *map(_ratio_bin, ratios))


@lru_cache(maxsize=4096)
def _count_bin(count: float) -> int:
    return round(3 * math.log2(1 + count))


@lru_cache(maxsize=4096)
def _ratio_bin(ratio: float) -> int:
    return round(8 * math.sqrt(ratio))


class Shape:
    """A one-class model of single values. It is cheap to build, and lenient when built from few."""

    def __init__(self, values: Iterable[str]) -> None:
        rows = [_bins(value) for value in values]
        self.size = len(rows)
        self._weights: list[dict[int, float]] = []
        for index, column in enumerate(zip(*rows, strict=True)):
            weights: dict[int, float] = {}
            spread = {0: 1.0} if index < FLAGS else {-1: 0.2, 0: 0.6, 1: 0.2}
            for centre, count in Counter(column).items():
                for offset, share in spread.items():
                    weights[centre + offset] = weights.get(centre + offset, 0.0) + share * count
            self._weights.append(weights)

    def novelty(self, value: str) -> int:
        """How many of the 24 features fall outside everything seen; 0 if nothing was seen."""
        return len(self._weights) - sum(map(contains, self._weights, _bins(value)))

    def fits(self, value: str) -> bool:
        return self.novelty(value) < _MISFIT

    def log_likelihood(self, value: str) -> float:
        """Naive Bayes' log-probability of `value`. Only differences between two shapes mean much."""
        return sum(
            math.log((weights.get(found, 0.0) + _UNSEEN) / (self.size + 1))
            for found, weights in zip(_bins(value), self._weights, strict=False)
        )
