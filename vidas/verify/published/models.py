"""RAPTURE, MAVE and FAVE, as the FAVE thesis describes them in sections 3.1, 3.5 and 4.1."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import OneClassSVM

from vidas.verify.checks import Check
from vidas.verify.features import FLAGS, MAX_LENGTH, Features, Table, feature_table
from vidas.verify.field_classifier import peer_groups
from vidas.verify.methods import TWO_CLASS
from vidas.verify.published import one_class
from vidas.verify.published.one_class import Boundary, Measure

#: The columns of a feature table.
CATEGORICAL, NUMERIC = slice(FLAGS), slice(FLAGS, None)

_NEIGHBOURS = 5
#: A two-class method has no wrong values for a field that stands alone, so this one judges it.
_WHEN_ALONE = "mave:gaussian"
_RAPTURE_COLUMNS = [
    column
    for column, name in enumerate(Features._fields)
    if name in {"characters", "words", "word_length"}
    or (name.endswith("_ratio") and name != "word_ratio")
]
_MAVE_MEASURES: dict[str, Measure] = {
    "gaussian": one_class.gaussian,
    "parzen": one_class.parzen,
    "kcentres": one_class.kcentres,
    "knn": one_class.knn,
    "kmeans": one_class.kmeans,
    "svm": one_class.svm,
    "pca": one_class.pca,
    "autoencoder": one_class.autoencoder,
}


class PublishedChecker:
    """Checks values by a published `method`, which accepts or rejects each one.

    It learns from the `texts` of each field. To a two-class method, the field's peers are the
    wrong values.
    """

    def __init__(self, texts: Mapping[str, Sequence[str]], method: str) -> None:
        self._models = {}
        for peers in peer_groups(list(texts)):
            for path in peers:
                wrong = [text for peer in peers if peer != path for text in texts[peer]]
                self._models[path] = _fit(method, texts[path], wrong)

    def check(self, path: str, texts: Sequence[str], previous: str = "") -> list[dict[Check, str]]:
        """Return the checks that each of a field's `texts` fails, as `ValueChecker` does."""
        votes = self._models[path].predict(texts) if texts else ()
        return [{} if vote == 1 else {Check.REJECTED: ""} for vote in votes]


def _fit(method: str, right: Sequence[str], wrong: Sequence[str]) -> Any:
    if method not in TWO_CLASS:
        return published_model(method, size=len(right), seed=0).fit(right)
    if not wrong:
        return _fit(_WHEN_ALONE, right, wrong)
    labels = [1] * len(right) + [-1] * len(wrong)
    return published_model(method, size=len(labels), seed=0).fit([*right, *wrong], labels)


def published_model(name: str, *, size: int, seed: int | None) -> Any:
    """Return the method `name`, ready to be fitted on `size` texts.

    A one-class model predicts 1 for right and -1 for wrong.
    """
    method, _, algorithm = name.partition(":")
    if method == "rapture":
        return Rapture(seed)
    if method == "mave":
        return Mave(_MAVE_MEASURES[algorithm], seed)
    return make_pipeline(
        FunctionTransformer(feature_table), fave_algorithm(algorithm, size=size, seed=seed)
    )


def fave_algorithm(name: str, *, size: int, seed: int | None) -> Any:
    """Return one of FAVE's algorithms, ready for `size` rows of unscaled features."""
    return {
        "knn": KNeighborsClassifier(min(_NEIGHBOURS, size)),
        "bayes": GaussianNB(),
        "svm": OneClassSVM(gamma="auto"),
        "forest": IsolationForest(contamination=0.1, random_state=seed),
    }[name]


class Rapture:
    """Takes nine numeric features as independent and normal, and rejects improbable values."""

    def __init__(self, seed: int | None) -> None:
        self._boundary = Boundary(one_class.normals, seed)

    def fit(self, texts: Sequence[str]) -> Self:
        """Learn from right values."""
        self._boundary.fit(self._table(texts))
        return self

    def predict(self, texts: Sequence[str]) -> NDArray[np.int_]:
        """Return 1 for each right value and -1 for each wrong one."""
        return self._boundary.predict(self._table(texts))

    @staticmethod
    def _table(texts: Sequence[str]) -> Table:
        heads = (text[:MAX_LENGTH] for text in texts)
        markup = [(head.count("<") + head.count(">")) / (len(head) or 1) for head in heads]
        return np.column_stack([feature_table(texts)[:, _RAPTURE_COLUMNS], markup])


class Mave:
    """Accepts the values that match a signature and lie within a boundary on the numeric features.

    The signature is the categorical features on which all the training values agree.
    """

    def __init__(self, measure: Measure, seed: int | None) -> None:
        self._boundary = Boundary(measure, seed)

    def fit(self, texts: Sequence[str]) -> Self:
        """Learn from right values."""
        table = feature_table(texts)
        flags = table[:, CATEGORICAL]
        self._agreed = np.flatnonzero((flags == flags[0]).all(axis=0))
        self._signature = flags[0, self._agreed]
        self._boundary.fit(table[:, NUMERIC])
        return self

    def predict(self, texts: Sequence[str]) -> NDArray[np.int_]:
        """Return 1 for each right value and -1 for each wrong one."""
        table = feature_table(texts)
        matches = (table[:, self._agreed] == self._signature).all(axis=1)
        return np.where(matches, self._boundary.predict(table[:, NUMERIC]), -1)
