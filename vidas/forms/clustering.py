"""Clusters fields: all at once by median shift (WFSim, 2.2.2), or one by one (WFIT, 3.4)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from vidas.forms.similarity import THRESHOLD, FieldText, Vector, VectorSpace, cosine

K = TypeVar("K")

#: How far a member may be from its centroid. A distance is 1 less the similarity.
RADIUS = 1 - THRESHOLD

_MAX_SHIFTS = 10
#: Rounding must not put a field that is right on the radius outside it.
_TOLERANCE = 1e-6


def median_shift(
    texts: Sequence[FieldText],
    space: VectorSpace,
    *,
    counts: Sequence[int] | None = None,
    radius: float = RADIUS,
    progress: Callable[[int], None] = lambda done: None,
) -> list[int]:
    """Return the index of each text's centroid. `counts` says how many fields have each text.

    A centre starts at the commonest text that is in no cluster yet. It moves to the median of the
    free texts within `radius` (the one nearest to them all) until it stays. Each text ends up with
    its nearest centroid. `progress` is told how many more texts have a cluster.

    >>> texts = [FieldText(label) for label in ("email", "password", "your email", "e mail")]
    >>> median_shift(texts, VectorSpace())
    [0, 1, 0, 0]
    """
    import numpy as np

    rows = space.matrix(texts)
    columns = rows.tocsc()
    weights = np.ones(len(texts)) if counts is None else np.maximum(counts, 1).astype(float)
    centroids = np.full(len(texts), -1)
    best_similarity = np.full(len(texts), 1 - radius - _TOLERANCE, dtype=np.float32)

    for seed in np.argsort(-weights, kind="stable"):
        while centroids[seed] < 0:  # The centre may move away and leave its seed behind.
            median = seed
            for _ in range(_MAX_SHIFTS):
                # Memory stays linear, as only one centre's similarities exist at a time.
                centre, row = median, slice(rows.indptr[median], rows.indptr[median + 1])
                similarities = columns[:, rows.indices[row]] @ rows.data[row]
                similarities[centre] = 2  # No later centre can take it away.
                nearer = np.flatnonzero(similarities > best_similarity)
                free = nearer[centroids[nearer] < 0]
                if len(free) == 1:
                    break
                window = rows[free]
                centrality = window @ (weights[free] @ window)
                median = free[centrality.argmax()]
                if centrality.max() <= centrality[free.searchsorted(centre)] * (1 + _TOLERANCE):
                    break
            centroids[nearer], best_similarity[nearer] = centre, similarities[nearer]
            progress(len(free))
    return [int(centroid) for centroid in centroids]


def nearest_centroid(vector: Vector, centroids: Mapping[K, Vector], radius: float) -> K | None:
    """Return the centroid that a new field joins, or None if it starts a cluster."""
    key = max(centroids, key=lambda key: cosine(vector, centroids[key]), default=None)
    is_near = key is not None and cosine(vector, centroids[key]) > 1 - radius - _TOLERANCE
    return key if is_near else None


class Clusters:
    """Clusters of field texts in memory. Unlike the store's index, it tries every centroid."""

    def __init__(
        self, texts: Iterable[FieldText], space: VectorSpace, *, radius: float = RADIUS
    ) -> None:
        counts = Counter(texts)
        distinct = list(counts)
        found = median_shift(distinct, space, counts=list(counts.values()), radius=radius)
        self._centroid_of = {text: distinct[i] for text, i in zip(distinct, found, strict=True)}
        self._space, self._radius = space, radius
        self.centroids = {distinct[i]: space.vector(distinct[i]) for i in dict.fromkeys(found)}

    def insert(self, text: FieldText) -> FieldText:
        """Put a text in the nearest cluster, or in one of its own, and return the centroid."""
        if text not in self._centroid_of:
            vector = self._space.vector(text)
            centroid = nearest_centroid(vector, self.centroids, self._radius) or text
            self._centroid_of[text] = centroid
            self.centroids.setdefault(centroid, vector)
        return self._centroid_of[text]

    def search(self, text: FieldText) -> list[tuple[FieldText, float]]:
        """Return every centroid with its similarity to a text, the nearest first."""
        vector = self._space.vector(text)
        scored = ((centroid, cosine(vector, other)) for centroid, other in self.centroids.items())
        return sorted(scored, key=lambda pair: -pair[1])
