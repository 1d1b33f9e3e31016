"""Correcting a built-in guess by the typed examples that are most like the case in hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from vidas.forms.inference.answers import Chances
from vidas.forms.inference.features import Vector

P = dict(k=60, power=2.0, noise=0.15, sharp=1.5, rest=0.1)


class Example(NamedTuple):
    vector: Vector
    #: What built-in knowledge made of it.
    guessed: Chances
    type: str


class Neighbours:
    """Kernel ridge regression on the errors of the built-in guesses, solved among the nearest examples."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self._examples = list(examples)
        self._columns: dict[str, int] = {}
        data, indices, ends = list[float](), list[int](), [0]
        for example in self._examples:
            data.extend(example.vector.values())
            indices.extend(self._columns.setdefault(name, len(self._columns)) for name in example.vector)
            ends.append(len(data))
        self._rows = csr_array((data, indices, ends), shape=(len(ends) - 1, len(self._columns)), dtype=np.float32)
        self._by_column = self._rows.tocsc()

    def correct(self, vector: Vector, guessed: Chances) -> Chances:
        shared = [name for name in vector if name in self._columns]
        if not shared:
            return guessed
        likeness = self._by_column[:, [self._columns[name] for name in shared]] @ np.array(
            [vector[name] for name in shared]
        )
        nearest = np.argsort(-likeness, kind="stable")[: P["k"]]
        rows = self._rows[nearest]
        kernel = (rows @ rows.T).toarray() ** P["power"] + P["noise"] * np.eye(len(nearest))
        weights = np.linalg.solve(kernel, likeness[nearest] ** P["power"])
        scores = defaultdict(float, guessed)
        for index, weight in zip(nearest.tolist(), weights.tolist(), strict=True):
            example = self._examples[index]
            scores[example.type] += weight
            for name, chance in example.guessed.items():
                scores[name] -= weight * chance
        total = max(1.0, sum(score for score in scores.values() if score > 0))
        return {name: score / total for name, score in scores.items() if score > 0}
