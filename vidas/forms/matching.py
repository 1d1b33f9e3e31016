"""Which field of one form is which of another's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment


@dataclass(frozen=True, slots=True)
class Pairing:
    #: The index of a field that was asked for, that of the form's field, and their similarity.
    pairs: Sequence[tuple[int, int, float]]
    #: How many fields the form has.
    size: int

    @classmethod
    def best(cls, similarities: ArrayLike, threshold: float) -> Pairing:
        """From a row for each field asked for and a column for each of the form's. No field is used twice.

        >>> Pairing.best([[1.0, 0.8], [0.9, 0.2]], 0.5).pairs
        [(0, 1, 0.8), (1, 0, 0.9)]
        """
        table = np.asarray(similarities, dtype=float).round(4)
        gains = np.where(
            table >= threshold, min(table.shape) + table, 0
        )  # One more pair outweighs any similarity.
        chosen = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
        return cls(
            [(int(i), int(j), float(table[i, j])) for i, j in chosen if gains[i, j]], table.shape[1]
        )

    @property
    def total(self) -> float:
        return round(sum(similarity for _, _, similarity in self.pairs), 3)

    @property
    def rank(self) -> tuple[int, float, int]:
        """Higher is better: more fields matched, then closer matches, then fewer fields left over."""
        return len(self.pairs), self.total, -self.size
