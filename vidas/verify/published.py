"""RAPTURE, MAVE and FAVE, as the FAVE thesis describes them in sections 3.1, 3.5 and 4.1."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import OneClassSVM

from vidas.verify import boundaries
from vidas.verify.boundaries import Boundary, Measure, Table
from vidas.verify.features import FLAGS, MAX_LENGTH, Features, features

#: The columns of a feature table.
CATEGORICAL, NUMERIC = slice(FLAGS), slice(FLAGS, None)

_NEIGHBOURS = 5
_RAPTURE_COLUMNS = [
    column
    for column, name in enumerate(Features._fields)
    if name in {"characters", "words", "word_length"}
    or (name.endswith("_ratio") and name != "word_ratio")
]
_MAVE_MEASURES: dict[str, Measure] = {
    "gaussian": boundaries.gaussian,
    "parzen": boundaries.parzen,
    "kcentres": boundaries.kcentres,
    "knn": boundaries.knn,
    "kmeans": boundaries.kmeans,
    "svm": boundaries.svm,
    "pca": boundaries.pca,
    "autoencoder": boundaries.autoencoder,
}


def published_model(name: str, *, size: int, seed: int | None) -> Any:
    """The method `name`, to be fitted on `size` texts. A one-class model predicts 1 for right and -1 for wrong."""
    method, _, algorithm = name.partition(":")
    if method == "rapture":
        return Rapture(seed)
    if method == "mave":
        return Mave(_MAVE_MEASURES[algorithm], seed)
    return make_pipeline(
        FunctionTransformer(feature_table), fave_algorithm(algorithm, size=size, seed=seed)
    )


def feature_table(texts: Sequence[str]) -> Table:
    return np.array([features(text) for text in texts], dtype=float)


def fave_algorithm(name: str, *, size: int, seed: int | None) -> Any:
    """An algorithm of the thesis, for `size` rows of unscaled features."""
    return {
        "knn": KNeighborsClassifier(min(_NEIGHBOURS, size)),
        "bayes": GaussianNB(),
        "svm": OneClassSVM(gamma="auto"),
        "forest": IsolationForest(contamination=0.1, random_state=seed),
    }[name]


class Rapture:
    """Takes nine numeric features as independent and normal, and rejects the values that are improbable."""

    def __init__(self, seed: int | None) -> None:
        self._boundary = Boundary(boundaries.normals, seed)

    def fit(self, texts: Sequence[str]) -> Self:
        self._boundary.fit(self._table(texts))
        return self

    def predict(self, texts: Sequence[str]) -> NDArray[np.int_]:
        return self._boundary.predict(self._table(texts))

    @staticmethod
    def _table(texts: Sequence[str]) -> Table:
        heads = (text[:MAX_LENGTH] for text in texts)
        markup = [(head.count("<") + head.count(">")) / (len(head) or 1) for head in heads]
        return np.column_stack([feature_table(texts)[:, _RAPTURE_COLUMNS], markup])


class Mave:
    """A value must match the signature, and then lie within a boundary on the numeric features.

    The signature is the categorical features on which all the training values agree.
    """

    def __init__(self, measure: Measure, seed: int | None) -> None:
        self._boundary = Boundary(measure, seed)

    def fit(self, texts: Sequence[str]) -> Self:
        table = feature_table(texts)
        flags = table[:, CATEGORICAL]
        self._agreed = np.flatnonzero((flags == flags[0]).all(axis=0))
        self._signature = flags[0, self._agreed]
        self._boundary.fit(table[:, NUMERIC])
        return self

    def predict(self, texts: Sequence[str]) -> NDArray[np.int_]:
        table = feature_table(texts)
        matches = (table[:, self._agreed] == self._signature).all(axis=1)
        return np.where(matches, self._boundary.predict(table[:, NUMERIC]), -1)
