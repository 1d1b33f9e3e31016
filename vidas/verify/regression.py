"""Multinomial logistic regression on sparse counts, by Newton's method with conjugate gradients.

It minimises what scikit-learn's ``LogisticRegression(class_weight="balanced")`` does, and a test holds it to that.
Nearly every crawl trains a verifier, and loading scikit-learn takes many times as long as the training.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Matrix: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.intp]

#: It stops once no weight's gradient, per example, is above this.
_TOLERANCE = 1e-3
#: A column is kept dense if more than this share of the examples have it.
_COMMON = 0.01
_MAX_STEPS, _MAX_DIRECTIONS, _MAX_HALVINGS = 50, 50, 20


def scores(weights: Matrix, columns: Indices, starts: Indices) -> Matrix:
    """For each class and example, the sum of the class's weights in ``columns[starts[i]:starts[i + 1]]``."""
    return np.add.reduceat(weights.take(columns, axis=1), starts[:-1], axis=1)


def softmax(table: Matrix) -> Matrix:
    odds: Matrix = np.exp(table - table.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def fit(
    columns: Indices, starts: Indices, labels: Indices, *, width: int, trust: float
) -> tuple[Matrix, Matrix]:
    """The weights, a row of `width` for each class, and a column of biases. `trust` is scikit-learn's C.

    Each example has at least one column, and each class from 0 up at least one example.
    """
    examples = np.repeat(np.arange(len(labels)), np.diff(starts))
    weights = _Problem(_Counts(examples, columns, width), labels, trust).solve()
    return weights[:, :-1].copy(), weights[:, -1:].copy()


class _Counts:
    """The examples' counts, and a last column of ones for the bias. Common columns are dense and the rest sparse."""

    def __init__(self, examples: Indices, columns: Indices, width: int) -> None:
        size, self.width = examples[-1] + 1, width + 1
        is_common = np.bincount(columns, minlength=width) > _COMMON * size
        self._common, is_dense = np.flatnonzero(is_common), is_common[columns]
        self._dense = np.zeros((size, len(self._common)), np.float32)
        np.add.at(
            self._dense, (examples[is_dense], np.searchsorted(self._common, columns[is_dense])), 1
        )
        examples = np.append(examples[~is_dense], np.arange(size))
        columns = np.append(columns[~is_dense], np.full(size, width))
        self._rare = np.unique(columns)
        self._by_example, self._by_column = (
            _grouped(columns, by=examples),
            _grouped(examples, by=columns),
        )

    def times(self, weights: Matrix) -> Matrix:
        return weights[:, self._common] @ self._dense.T + scores(weights, *self._by_example)

    def transposed_times(self, errors: Matrix) -> Matrix:
        sums = np.zeros((len(errors), self.width), np.float32)
        sums[:, self._common], sums[:, self._rare] = (
            errors @ self._dense,
            scores(errors, *self._by_column),
        )
        return sums


def _grouped(values: Indices, *, by: Indices) -> tuple[Indices, Indices]:
    return values[np.argsort(by, kind="stable")], np.append(
        0, np.cumsum(np.unique(by, return_counts=True)[1])
    )


class _Problem:
    def __init__(self, counts: _Counts, labels: Indices, trust: float) -> None:
        sizes = np.bincount(labels)
        self._counts = counts
        self._truth = np.eye(len(sizes), dtype=np.float32)[:, labels]
        self._shares = (1 / (len(sizes) * sizes[labels])).astype(np.float32)
        # Two classes share between them what scikit-learn gives to one, which would halve the penalty.
        penalty = (2 if len(sizes) == 2 else 1) / (trust * len(labels))
        self._penalties = np.append(np.full(counts.width - 1, penalty), 0).astype(np.float32)

    def solve(self) -> Matrix:
        weights = np.zeros((len(self._truth), len(self._penalties)), np.float32)
        loss, chances = self._loss(weights)
        for _ in range(_MAX_STEPS):
            gradient = self._backward(chances - self._truth, weights)
            if np.abs(gradient).max() <= _TOLERANCE:
                break
            step = self._newton_step(gradient, chances)
            for _ in range(_MAX_HALVINGS):
                if (trial := self._loss(weights + step))[0] < loss:
                    break
                step /= 2
            else:
                break
            weights, (loss, chances) = weights + step, trial
        return weights

    def _backward(self, errors: Matrix, weights: Matrix) -> Matrix:
        return self._counts.transposed_times(errors * self._shares) + self._penalties * weights

    def _loss(self, weights: Matrix) -> tuple[float, Matrix]:
        chances = softmax(self._counts.times(weights))
        surprise = -np.log((chances * self._truth).sum(axis=0) + 1e-30)
        return float(
            (surprise * self._shares).sum() + (self._penalties * weights**2).sum() / 2
        ), chances

    def _newton_step(self, gradient: Matrix, chances: Matrix) -> Matrix:
        """The step to the minimum of the local quadratic, found the more exactly the nearer that is."""
        size = float(np.abs(gradient).sum())
        step, residual, direction = np.zeros_like(gradient), -gradient, -gradient
        norm = float((residual**2).sum())
        for _ in range(_MAX_DIRECTIONS):
            change = self._counts.times(direction)
            bent = self._backward(chances * (change - (chances * change).sum(axis=0)), direction)
            if (curvature := float((direction * bent).sum())) <= 0:
                break
            step += norm / curvature * direction
            residual = residual - norm / curvature * bent
            if np.abs(residual).sum() <= min(0.5, size**0.5) * size:
                break
            before, norm = norm, float((residual**2).sum())
            direction = residual + norm / before * direction
        return step
