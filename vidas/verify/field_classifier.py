"""Tells which field a value looks like, by logistic regression on its features and words.

scikit-learn fits the weights, and only they are kept. Loading it takes longer than a small crawl's
whole verification, so a run that merely applies the weights does without it.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from vidas.verify.features import Features, feature_table

#: A field is compared with at most this many that stand near it in the item, so that the cost
#: grows only linearly with the number of fields.
_MAX_PEERS = 24
#: A value looks like another field's if its own field has less than this probability.
_UNLIKELY = 0.1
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
_IS_RATIO = np.array([name.endswith("_ratio") for name in Features._fields])
#: Fields mostly differ plainly, so little regularisation is needed. Weighing each example by this
#: does what scikit-learn's C does, which has another name from its version 1.10 on.
_EXAMPLE_WEIGHT = 3.0


class FieldClassifier:
    """Tells a few fields apart, having learned from at least one of the `texts` of each."""

    def __init__(self, texts: Mapping[str, Sequence[str]]) -> None:
        self.fields = tuple(texts)
        if len(texts) > 1:  # A field that stands alone has no other to look like.
            self._fit(texts)

    def guess(self, path: str, texts: Sequence[str]) -> list[str]:
        """Return the field that each text looks like, which is `path` unless that is unlikely."""
        if len(self.fields) == 1 or not texts:
            return [path] * len(texts)
        columns, starts = self._encode(texts)
        scores = np.add.reduceat(self._weights[columns], starts[:-1]) + self._bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        own = self.fields.index(path)
        is_unlikely = odds[:, own] / odds.sum(axis=1) < _UNLIKELY
        guesses = np.where(is_unlikely, odds.argmax(axis=1), own)
        return [self.fields[guess] for guess in guesses.tolist()]

    def _fit(self, texts: Mapping[str, Sequence[str]]) -> None:
        from scipy.sparse import csr_array
        from sklearn.linear_model import LogisticRegression

        examples = [*chain.from_iterable(texts.values())]
        labels = [label for label, own in enumerate(texts.values()) for _ in own]
        common = Counter(chain.from_iterable(map(_words, examples))).most_common(_MAX_WORDS)
        # The columns of the features' bins come first, and then one for each word.
        self._columns = {word: column for column, (word, _) in enumerate(common, _FEATURES * _BINS)}
        columns, starts = self._encode(examples)
        shape = len(examples), _FEATURES * _BINS + len(common)
        counts = csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
        counts.sum_duplicates()
        regression = LogisticRegression(class_weight="balanced", solver="newton-cg", tol=1e-3)
        regression.fit(counts, labels, sample_weight=np.full(len(labels), _EXAMPLE_WEIGHT))
        weights, bias = regression.coef_, regression.intercept_
        if len(texts) == 2:  # scikit-learn then gives only the second field's lead over the first.
            weights, bias = np.vstack([np.zeros_like(weights), weights]), np.pad(bias, (1, 0))
        self._weights, self._bias = np.ascontiguousarray(weights.T), bias

    def _encode(self, texts: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the columns that the texts count in, end to end, and where each text's start."""
        table = feature_table(texts)
        scaled = np.where(_IS_RATIO, 8 * np.sqrt(table), 2.5 * np.log2(1 + table))
        bins = scaled.round().astype(int).clip(max=_BINS - 1) + _BINS * np.arange(_FEATURES)
        columns, starts = [], [0]
        for text, own_bins in zip(texts, bins.tolist(), strict=True):
            columns += own_bins
            columns += [self._columns[word] for word in _words(text) if word in self._columns]
            starts.append(len(columns))
        return np.array(columns, np.int32), np.array(starts, np.int32)


def fit_classifiers(texts: Mapping[str, Sequence[str]]) -> dict[str, FieldClassifier]:
    """Return, for each field, the classifier that tells it from its peers."""
    classifiers: dict[str, FieldClassifier] = {}
    for peers in peer_groups(list(texts)):
        classifiers |= dict.fromkeys(peers, FieldClassifier({path: texts[path] for path in peers}))
    return classifiers


def peer_groups(paths: Sequence[str]) -> list[Sequence[str]]:
    """Return `paths` in groups of even size. A field is told apart from the others of its group."""
    groups = math.ceil(len(paths) / _MAX_PEERS)
    starts = [len(paths) * group // groups for group in range(groups)]
    return [paths[start:end] for start, end in pairwise([*starts, len(paths)])]


def _words(text: str) -> list[str]:
    return _TOKEN.findall(_DIGIT.sub("0", text[:_HEAD].lower()))
