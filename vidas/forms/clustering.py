"""Grouping fields around centroids: median shift for all at once (WFSim, 2.2.2), insertion for one (WFIT, 3.4)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from vidas.forms.similarity import THRESHOLD, Space, Vector, Wording, cosine

K = TypeVar("K")

#: How far a member may be from its centroid. The distance between two fields is 1 less their similarity.
RADIUS = 1 - THRESHOLD

_MAX_SHIFTS = 10
#: Rounding must not put a field that is right on the radius outside it.
_SLACK = 1e-6


def median_shift(
    wordings: Sequence[Wording],
    space: Space,
    *,
    counts: Sequence[int] | None = None,
    radius: float = RADIUS,
    progress: Callable[[int], None] = lambda done: None,
) -> list[int]:
    """For each wording, the index of its centroid. `counts` says how many fields have each.

    From the commonest wording that is in no cluster yet, the centre moves to the median of the free wordings within
    `radius` (the one nearest to them all) until it stays. Each wording ends with the nearest of the centroids.
    Memory is linear: only one centre's distances exist at a time. `progress` is told how many more have a cluster.

    >>> wordings = [Wording("email"), Wording("password"), Wording("your email"), Wording("e mail")]
    >>> median_shift(wordings, Space())
    [0, 1, 0, 0]
    """
    import numpy as np

    rows = space.matrix(wordings)
    columns = rows.tocsc()
    weights = np.ones(len(wordings)) if counts is None else np.maximum(counts, 1).astype(float)
    centroids, closeness = (
        np.full(len(wordings), -1),
        np.full(len(wordings), 1 - radius - _SLACK, dtype=np.float32),
    )

    for seed in np.argsort(-weights, kind="stable"):
        while centroids[seed] < 0:  # The centre may move away and leave its seed behind.
            median = seed
            for _ in range(_MAX_SHIFTS):
                centre, own = median, slice(rows.indptr[median], rows.indptr[median + 1])
                similarities = columns[:, rows.indices[own]] @ rows.data[own]
                similarities[centre] = 2
                nearer = np.flatnonzero(similarities > closeness)
                free = nearer[centroids[nearer] < 0]
                if len(free) == 1:
                    break
                window = rows[free]
                pull = window @ (weights[free] @ window)
                median = free[pull.argmax()]
                if pull.max() <= pull[free.searchsorted(centre)] * (1 + _SLACK):
                    break
            centroids[nearer], closeness[nearer] = centre, similarities[nearer]
            progress(len(free))
    return [int(centroid) for centroid in centroids]


def nearest(vector: Vector, centroids: Mapping[K, Vector], *, radius: float = RADIUS) -> K | None:
    """The centroid that a new field joins, or None if it starts a cluster."""
    key = max(centroids, key=lambda key: cosine(vector, centroids[key]), default=None)
    return key if key is not None and cosine(vector, centroids[key]) > 1 - radius - _SLACK else None


class Clusters:
    """The inverted index from centroid to members, in memory. The store keeps one that need not try every centroid."""

    def __init__(
        self, wordings: Iterable[Wording], space: Space, *, radius: float = RADIUS
    ) -> None:
        counts = Counter(wordings)
        distinct = list(counts)
        found = median_shift(distinct, space, counts=list(counts.values()), radius=radius)
        self.centroid_of = {
            wording: distinct[index] for wording, index in zip(distinct, found, strict=True)
        }
        self.members: dict[Wording, list[Wording]] = {}
        for wording, centroid in self.centroid_of.items():
            self.members.setdefault(centroid, []).append(wording)
        self._space, self._radius = space, radius
        self._vectors = {centroid: space.vector(centroid) for centroid in self.members}

    def insert(self, wording: Wording) -> Wording:
        """Put a field in the nearest cluster, or in one of its own. Returns the centroid."""
        if wording not in self.centroid_of:
            vector = self._space.vector(wording)
            centroid = self.centroid_of[wording] = (
                nearest(vector, self._vectors, radius=self._radius) or wording
            )
            self._vectors.setdefault(centroid, vector)
            self.members.setdefault(centroid, []).append(wording)
        return self.centroid_of[wording]

    def search(self, wording: Wording) -> list[tuple[Wording, float]]:
        """Every centroid with its similarity, the best first."""
        vector = self._space.vector(wording)
        scored = ((centroid, cosine(vector, other)) for centroid, other in self._vectors.items())
        return sorted(scored, key=lambda pair: -pair[1])
