"""`vidas.ValueClassifier`, which offers every method as one scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from vidas.errors import VidasError
from vidas.verify.features import MAX_LENGTH
from vidas.verify.methods import DEFAULT, TWO_CLASS, check_method
from vidas.verify.published.models import published_model


class InputError(VidasError, ValueError):
    """Values or labels that cannot be used. scikit-learn's users expect a ValueError."""


class ValueClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Tells kinds of scraped value apart, one string at a time.

    With no arguments, it is a linear SVM on character and word n-grams. `method` may instead be
    ``"fave"``, ``"mave"`` or ``"rapture"``; `algorithm` then picks among that method's models.
    `random_state` seeds them.

    The default and FAVE's ``"knn"`` and ``"bayes"`` learn from two or more classes. The rest are
    one-class: they learn from the values with the greater of two labels, such as 1 or True, and
    ignore the others. Given no labels, they learn from every value and predict 1 for right and 0
    for wrong.

    >>> values = ["$4.99", "$12.50", "Ada Quill", "Bo Marsh"]
    >>> classifier = ValueClassifier().fit(values, ["price", "price", "name", "name"])
    >>> classifier.predict(["$7.25"]).tolist()
    ['price']
    """

    def __init__(
        self, method: str = DEFAULT, algorithm: str | None = None, *, random_state: int | None = 0
    ) -> None:
        self.method = method
        self.algorithm = algorithm
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: ArrayLike | None = None) -> Self:
        """Learn from the values `X` and their labels `y`, in place of anything learned before."""
        name = check_method(
            self.method if self.algorithm is None else f"{self.method}:{self.algorithm}"
        )
        texts = _texts(X)
        labels = _labels(y, len(texts))
        classes = np.unique(labels)
        if name in TWO_CLASS:
            if len(classes) < 2:
                raise InputError(
                    f"Method {name!r} needs values of two classes; "
                    "label some of each, or use 'mave'"
                )
            model = self._model(name, len(texts)).fit(texts, labels)
        else:
            if classes.tolist() == [1]:
                classes = np.array([0, 1], dtype=labels.dtype)
            if len(classes) != 2:
                raise InputError(
                    f"Method {name!r} is one-class; "
                    "label right values 1 and wrong ones 0, or give no y"
                )
            own = [text for text, label in zip(texts, labels, strict=True) if label == classes[1]]
            if len(own) < 2:
                raise InputError(
                    f"Method {name!r} needs at least two right values to learn from; "
                    f"it got {len(own)}"
                )
            model = self._model(name, len(own)).fit(own)
        self.method_, self.classes_, self.model_ = name, classes, model
        return self

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """Return the label of each value. No values give an empty array."""
        check_is_fitted(self)
        texts = _texts(X)
        if not texts:
            return self.classes_[:0]
        said = np.asarray(self.model_.predict(texts))
        return said if self.method_ in TWO_CLASS else self.classes_[(said == 1).astype(int)]

    def _model(self, name: str, size: int) -> Any:
        if name == DEFAULT:
            return _ngram_model(self.random_state)
        return published_model(name, size=size, seed=self.random_state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _ngram_model(seed: int | None) -> Pipeline:
    characters = TfidfVectorizer(
        preprocessor=_framed, analyzer="char", ngram_range=(1, 4), sublinear_tf=True
    )
    words = TfidfVectorizer(
        preprocessor=_folded, token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), sublinear_tf=True
    )
    return make_pipeline(
        make_union(characters, words), LinearSVC(class_weight="balanced", random_state=seed)
    )


def _framed(text: str) -> str:
    """Return `text` with its ends marked, so that n-grams can tell how it starts and stops."""
    return f"\x02{text[:MAX_LENGTH]}\x03"


def _folded(text: str) -> str:
    return _framed(text).lower()


def _texts(values: Iterable[str]) -> list[str]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"Expected a list of strings, and got one {type(values).__name__}")
    if getattr(values, "ndim", 1) != 1:  # A data frame would be read as the names of its columns.
        raise InputError("Expected a list of strings, and got a table; pass one column of it")
    texts = list(values)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(
                f"Value {index} is a {type(text).__name__}; "
                "pass strings, with '' for a missing value"
            )
    return texts


def _labels(y: ArrayLike | None, count: int) -> NDArray[Any]:
    if not count:
        raise InputError("There are no values to learn from")
    labels = np.ones(count, dtype=int) if y is None else np.asarray(y)
    if labels.shape != (count,):
        raise InputError(
            f"Expected one label for each of {count} values, and got labels of shape {labels.shape}"
        )
    if type_of_target(labels) not in ("binary", "multiclass"):
        raise InputError("The labels are not classes; use whole numbers, booleans or strings")
    return labels
