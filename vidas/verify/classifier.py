"""Which field a value looks like: logistic regression on FAVE's features and the value's words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from vidas.verify.features import Features, features
from vidas.verify.regression import Indices, Matrix, fit, scores, softmax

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
#: Fields mostly differ plainly, so little regularisation is needed.
_TRUST = 3.0


@dataclass(frozen=True, slots=True)
class Classifier:
    fields: tuple[str, ...]
    #: Each word's column of `weights`. The columns of the features' bins come first.
    words: dict[str, int]
    weights: Matrix
    bias: Matrix

    def probabilities(self, texts: Sequence[str]) -> Matrix:
        """A row for each text and a column for each field."""
        return softmax(scores(self.weights, *_encode(texts, self.words)) + self.bias).T


def fit_classifier(texts: Mapping[str, Sequence[str]]) -> Classifier:
    """Learn to tell the fields apart, given at least one text of each."""
    examples = list(chain.from_iterable(texts.values()))
    labels = np.repeat(np.arange(len(texts)), [len(own) for own in texts.values()])
    common = Counter(chain.from_iterable(map(_words, examples))).most_common(
        _MAX_WORDS if len(texts) > 1 else 0
    )
    words = {word: column for column, (word, _) in enumerate(common, _FEATURES * _BINS)}
    weights, bias = fit(
        *_encode(examples, words), labels, width=_FEATURES * _BINS + len(words), trust=_TRUST
    )
    return Classifier(tuple(texts), words, weights, bias)


def _words(text: str) -> list[str]:
    return _TOKEN.findall(_DIGIT.sub("0", text[:_HEAD].lower()))


def _encode(texts: Sequence[str], words: dict[str, int]) -> tuple[Indices, Indices]:
    """The columns of weights that the texts call for, end to end, and where each text's columns start."""
    table = np.fromiter(chain.from_iterable(map(features, texts)), float).reshape(-1, _FEATURES)
    bins = np.where(_RATIOS, 8 * np.sqrt(table), 2.5 * np.log2(1 + table)).round().astype(int)
    columns, starts = [], [0]
    for text, own in zip(
        texts, (bins.clip(max=_BINS - 1) + _BINS * np.arange(_FEATURES)).tolist(), strict=True
    ):
        columns += own
        columns += [words[word] for word in _words(text) if word in words]
        starts.append(len(columns))
    return np.array(columns, np.intp), np.array(starts, np.intp)
