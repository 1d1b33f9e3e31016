"""The one-class models of RAPTURE and MAVE. Each learns how far out a point is."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity, NearestNeighbors
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

from vidas.verify.features import Table

#: How far out each row of a table is. It can be pickled.
Distance = Callable[[Table], Table]
#: Learns a distance from a table, given a seed.
Measure = Callable[[Table, int | None], Distance]

#: The share of the training points that fall outside the line.
_OUTSIDE = 0.05
_CENTRES = 5
#: The width of PCA's and the auto-encoder's bottleneck.
_BOTTLENECK = 4


class Boundary:
    """Accepts the points that are as near, by `measure`, as all but the farthest few it learned.

    Features are standardised first: otherwise a length in characters would drown every ratio.
    """

    def __init__(self, measure: Measure, seed: int | None) -> None:
        self._measure, self._seed = measure, seed

    def fit(self, table: Table) -> Self:
        """Learn the distance, and where the line lies."""
        self._scaler = StandardScaler().fit(table)
        scaled = self._scaler.transform(table)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._distance = self._measure(scaled, self._seed)
        self._limit = np.quantile(self._distance(scaled), 1 - _OUTSIDE, method="higher")
        return self

    def predict(self, table: Table) -> NDArray[np.int_]:
        """Return 1 for each row inside and -1 outside, as scikit-learn's outlier detectors do."""
        distances = self._distance(self._scaler.transform(table))
        is_on_the_line = np.isclose(distances, self._limit, atol=1e-6)
        return np.where((distances <= self._limit) | is_on_the_line, 1, -1)


def normals(table: Table, seed: int | None) -> Distance:
    """Return the rarity under an independent normal distribution for each feature."""
    return partial(_rarity, GaussianMixture(covariance_type="diag", random_state=seed).fit(table))


def gaussian(table: Table, seed: int | None) -> Distance:
    """Return the rarity under one multivariate normal distribution."""
    return partial(_rarity, GaussianMixture(random_state=seed).fit(table))


def parzen(table: Table, seed: int | None) -> Distance:
    """Return the rarity under a Parzen window, or kernel density estimate."""
    return partial(_rarity, KernelDensity().fit(table))


def svm(table: Table, seed: int | None) -> Distance:
    """Return the negated score of a one-class SVM."""
    return partial(_rarity, OneClassSVM(nu=_OUTSIDE, gamma="auto").fit(table))


def kcentres(table: Table, seed: int | None) -> Distance:
    """Return the distance to the nearest of a few centres, chosen by farthest-first traversal."""
    # scikit-learn does not offer this. It starts from the most central point.
    centres = [np.linalg.norm(table, axis=1).argmin()]
    while len(centres) < _CENTRES:
        centres.append(_to_nearest(table[centres], table).argmax())
    return partial(_to_nearest, table[centres])


def kmeans(table: Table, seed: int | None) -> Distance:
    """Return the distance to the nearest of a few means."""
    means = KMeans(min(_CENTRES, len(table)), random_state=seed).fit(table)
    return partial(_to_nearest, means.cluster_centers_)


def knn(table: Table, seed: int | None) -> Distance:
    """Return the distance to the second-nearest point, as a training point is its own nearest."""
    return partial(_to_neighbour, NearestNeighbors(n_neighbors=2).fit(table))


def pca(table: Table, seed: int | None) -> Distance:
    """Return the error of projecting onto the principal components."""
    with np.errstate(invalid="ignore"):  # Equal points have no variance to share out.
        model = PCA(min(_BOTTLENECK, len(table) - 1), random_state=seed).fit(table)
    return partial(_projection_error, model)


def autoencoder(table: Table, seed: int | None) -> Distance:
    """Return the error of a network that learns to reproduce its input."""
    network = MLPRegressor(
        hidden_layer_sizes=(_BOTTLENECK,), activation="tanh", solver="lbfgs", random_state=seed
    )
    return partial(_prediction_error, network.fit(table, table))


def _rarity(model: Any, table: Table) -> Table:
    return -np.asarray(model.score_samples(table))


def _to_nearest(centres: Table, table: Table) -> Table:
    return np.asarray(pairwise_distances_argmin_min(table, centres)[1])


def _to_neighbour(model: NearestNeighbors, table: Table) -> Table:
    return np.asarray(model.kneighbors(table)[0][:, -1])


def _projection_error(model: PCA, table: Table) -> Table:
    projected = model.inverse_transform(model.transform(table))
    return np.asarray(np.linalg.norm(table - projected, axis=1))


def _prediction_error(model: MLPRegressor, table: Table) -> Table:
    return np.asarray(np.linalg.norm(table - model.predict(table), axis=1))
