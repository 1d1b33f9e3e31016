"""Which field a value looks like: logistic regression on FAVE's features and the value's words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from vidas.verify.features import Features, features

#: A word, a mark, or one character of a script that has no spaces.
_TOKEN = re.compile(r"[\u2e80-\u9fff]|\w+|[^\w\s]")
_DIGIT = re.compile(r"\d")
#: Words are read from this many characters.
_HEAD = 80
#: Only the commonest words are learned, which bounds a model's size.
_MAX_WORDS = 5000
#: Each feature is cut into this many bins, so that a linear model can learn a range.
_BINS = 24
_FEATURES = len(Features._fields)
_RATIOS = np.array([name.endswith("_ratio") for name in Features._fields])
#: scikit-learn's C. Fields mostly differ plainly, so little regularisation is needed.
_TRUST = 3.0


@dataclass(frozen=True, slots=True)
class Classifier:
    fields: tuple[str, ...]
    #: Each word's row of `weights`. The rows of the features' bins come first.
    words: dict[str, int]
    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text and a column for each field."""
        rows, starts = _encode(texts, self.words)
        scores = np.add.reduceat(self.weights[rows], starts[:-1]) + self.bias
        odds: NDArray[np.float32] = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


def fit_classifier(texts: Mapping[str, Sequence[str]]) -> Classifier:
    """Learn to tell the fields apart, given at least one text of each."""
    if len(texts) < 2:
        return Classifier(tuple(texts), {}, np.zeros((_FEATURES * _BINS, 1), np.float32), np.zeros(1, np.float32))

    # Only training needs these, and they take a second to load.
    from scipy.sparse import csr_array
    from sklearn.linear_model import LogisticRegression

    examples = list(chain.from_iterable(texts.values()))
    labels = np.repeat(np.arange(len(texts)), [len(own) for own in texts.values()])
    common = Counter(chain.from_iterable(map(_words, examples))).most_common(_MAX_WORDS)
    words = {word: row for row, (word, _) in enumerate(common, _FEATURES * _BINS)}
    rows, starts = _encode(examples, words)
    matrix = csr_array((np.ones(len(rows)), rows, starts), shape=(len(examples), _FEATURES * _BINS + len(words)))
    fitted = LogisticRegression(C=_TRUST, class_weight="balanced", solver="newton-cg", tol=1e-3).fit(matrix, labels)
    weights, bias = fitted.coef_.T, fitted.intercept_
    if len(texts) == 2:  # scikit-learn then gives the second class's score alone.
        weights, bias = np.hstack([np.zeros_like(weights), weights]), np.append(0, bias)
    return Classifier(tuple(texts), words, np.ascontiguousarray(weights, np.float32), bias.astype(np.float32))


def _words(text: str) -> list[str]:
    return _TOKEN.findall(_DIGIT.sub("0", text[:_HEAD].lower()))


def _encode(texts: Sequence[str], words: dict[str, int]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The rows of weights that the texts call for, end to end, and where each text's rows start."""
    table = np.fromiter(chain.from_iterable(map(features, texts)), float).reshape(-1, _FEATURES)
    bins = np.where(_RATIOS, 8 * np.sqrt(table), 2.5 * np.log2(1 + table)).round().astype(int)
    rows, starts = [], [0]
    for text, own in zip(texts, (bins.clip(max=_BINS - 1) + _BINS * np.arange(_FEATURES)).tolist(), strict=True):
        rows += own
        rows += [words[word] for word in _words(text) if word in words]
        starts.append(len(rows))
    return np.array(rows, np.int32), np.array(starts, np.int32)
