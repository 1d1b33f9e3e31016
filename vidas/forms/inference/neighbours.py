"""Correcting a built-in guess by the typed examples that are most like the case in hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from vidas.forms.inference.answers import Chances
from vidas.forms.inference.features import Vector

#: Features are hashed into this many columns.
_COLUMNS = 2**16
_NEAREST = 80
#: How far one example is doubted. More makes a correction weaker.
_NOISE = 0.1
#: The share of an example's weight that reaches cases which are only somewhat like it.
_BROAD = 0.4


@dataclass(frozen=True, slots=True)
class Case:
    """A form or a field."""

    columns: NDArray[np.int32]
    values: NDArray[np.float32]
    #: Where it stands, as a vector of length 1. A correction says little of the same field in another kind of form.
    setting: NDArray[np.float64]
    #: What built-in knowledge makes of it.
    guessed: Chances

    @classmethod
    def of(cls, vector: Vector, guessed: Chances, setting: Sequence[float] = (1.0,)) -> Case:
        columns = [crc32(name.encode(errors="replace")) % _COLUMNS for name in vector]
        roots = np.sqrt(np.add(setting, 1e-9))
        likely = {name: chance for name, chance in guessed.items() if chance > 0.002}
        values = np.fromiter(vector.values(), np.float32)
        return cls(np.array(columns, np.int32), values, roots / np.linalg.norm(roots), likely)


class Neighbours:
    """A Gaussian process whose mean is the built-in guess, solved among each case's nearest examples.

    One example moves the cases that are much like it. It takes several to move those that are only somewhat like them.
    """

    def __init__(self, examples: Sequence[tuple[Case, str]], built_in: Container[str]) -> None:
        """There must be at least one example. `built_in` holds the names that can be guessed."""
        self._examples = examples
        self._types = {name for _, name in examples}
        self._new_names = np.array([name not in built_in for _, name in examples])
        # People mostly type what was guessed wrong. If those exceptions reached far, they would undo the rule.
        agree = [
            case.guessed.get(name) == max(case.guessed.values(), default=1)
            for case, name in examples
        ]
        self._general = self._new_names | agree
        self._settings = np.array([case.setting for case, _ in examples])
        self._rows = _matrix([case for case, _ in examples])

    def correct(self, case: Case) -> Chances:
        likeness = self._rows @ np.bincount(case.columns, case.values, _COLUMNS).astype(np.float32)
        nearest = np.argpartition(likeness, max(len(likeness) - _NEAREST, 0))[-_NEAREST:]
        rows, settings, general = (
            _dense(self._rows[nearest]),
            self._settings[nearest],
            self._general[nearest],
        )
        among = _kernel(rows @ rows.T, settings @ settings.T, np.outer(general, general))
        towards = _kernel(likeness[nearest], settings @ case.setting, general)
        weights = np.linalg.solve(among + _NOISE * np.eye(len(nearest)), towards)

        scores = defaultdict(float, case.guessed)
        for index, weight in zip(nearest.tolist(), weights.tolist(), strict=True):
            example, truth = self._examples[index]
            scores[truth] += weight
            for name, chance in example.guessed.items():
                scores[name] -= weight * chance
        # Where many examples with new names explain a case, a built-in name that no example uses gives way.
        unexplained = max(0.0, 1 - float(weights @ towards))
        for name in scores.keys() - self._types:
            scores[name] *= unexplained ** (4 * int(self._new_names[nearest].sum()) / _NEAREST)
        total = max(1.0, sum(score for score in scores.values() if score > 0))
        return {name: score / total for name, score in scores.items() if score > 0}


def _matrix(cases: Sequence[Case]) -> csr_array:
    ends = np.cumsum([0, *(len(case.columns) for case in cases)], dtype=np.int32)
    values, columns = (
        np.concatenate([c.values for c in cases]),
        np.concatenate([c.columns for c in cases]),
    )
    return csr_array((values, columns, ends), shape=(len(cases), _COLUMNS))


def _dense(rows: csr_array) -> NDArray[np.float32]:
    """Without the columns that are empty."""
    used = np.zeros(_COLUMNS, bool)
    used[rows.indices] = True
    columns = np.empty(_COLUMNS, np.int32)
    columns[used] = np.arange(width := np.count_nonzero(used))
    narrow = csr_array(
        (rows.data, columns[rows.indices], rows.indptr), shape=(rows.shape[0], width)
    )
    return np.asarray(narrow.toarray())


def _kernel(
    likeness: NDArray[np.float32], same_setting: NDArray[np.float64], general: NDArray[np.bool_]
) -> NDArray[np.float64]:
    return _BROAD * general * likeness + (1 - _BROAD) * same_setting * likeness**3
