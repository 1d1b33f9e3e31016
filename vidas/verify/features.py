"""FAVE's 24 features of a value (the thesis's table 4.1), and a field's histograms of them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from operator import contains
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: A row for each value, and a column for each feature.
Table = NDArray[np.float64]

#: Features are taken from this many characters, which bounds the cost of a huge value.
MAX_LENGTH = 2000
#: The features that are true or false come first, and are this many.
FLAGS = 12
_MARKS = ".,;:?!"
#: The weight that a bin never seen is given, as if it had been seen this often.
_UNSEEN = 0.1
#: A value does not fit a shape when this many of its features fall outside everything seen.
_MISFIT = 5


class Features(NamedTuple):
    """The thesis's C1 to C12, then N1 to N12. Ratios are per character, spaces included."""

    has_punctuation: bool
    starts_upper: bool
    all_words_capitalised: bool
    has_full_stop: bool
    has_comma: bool
    has_semicolon: bool
    has_colon: bool
    has_question_mark: bool
    has_exclamation_mark: bool
    has_upper: bool
    has_digit: bool
    has_non_digit: bool
    digits: int
    non_digits: int
    characters: int
    words: int
    capitalised_words: int
    word_ratio: float
    digit_ratio: float
    punctuation_ratio: float
    letter_ratio: float
    upper_ratio: float
    lower_ratio: float
    word_length: float


class _Kinds(dict[int, str]):
    """Maps each character to one that stands for its kind.

    It is for `str.translate`, which is much faster than asking each character.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_letter = character.isalpha()  # Some have a case but are not, such as Roman numerals.
        if character.isupper():
            kind = "A" if is_letter else "U"
        elif character.islower():
            kind = "a" if is_letter else "u"
        elif character in _MARKS:
            kind = character
        elif character.isdigit():
            kind = "0"
        elif is_letter:
            kind = "L"
        else:
            kind = " " if character.isspace() else "-"
        self[code] = kind
        return kind


_KINDS = _Kinds()


def _outline(value: str) -> str:
    """Return all of `value` that its features depend on. Many values, such as prices, share one.

    >>> _outline("Vol 1.")
    'Aaa 0.'
    """
    return value[:MAX_LENGTH].translate(_KINDS)


def features(value: str) -> Features:
    """Return the features of `value`. The empty string gives all zeros.

    >>> features("Vol 1.").digit_ratio
    0.16666666666666666
    """
    return _features_of_outline(_outline(value))


def feature_table(values: Sequence[str]) -> Table:
    """Return the features of `values`, a row for each."""
    cells = np.fromiter(chain.from_iterable(map(features, values)), float)
    return cells.reshape(-1, len(Features._fields))


@lru_cache(maxsize=1024)
def _features_of_outline(text: str) -> Features:
    words = text.split()
    stop, comma, semicolon, colon, question, exclamation = marks = [*map(text.count, _MARKS)]
    digits, punctuation = text.count("0"), sum(marks)
    upper, lower = text.count("A") + text.count("U"), text.count("a") + text.count("u")
    letters = text.count("A") + text.count("a") + text.count("L")
    capitalised = sum([word[0] in "AU" for word in words])
    length = len(text) or 1
    return Features(
        has_punctuation=punctuation > 0,
        starts_upper=text.startswith(("A", "U")),
        all_words_capitalised=0 < capitalised == len(words),
        has_full_stop=stop > 0,
        has_comma=comma > 0,
        has_semicolon=semicolon > 0,
        has_colon=colon > 0,
        has_question_mark=question > 0,
        has_exclamation_mark=exclamation > 0,
        has_upper=upper > 0,
        has_digit=digits > 0,
        has_non_digit=digits < len(text),
        digits=digits,
        non_digits=len(text) - digits,
        characters=len(text),
        words=len(words),
        capitalised_words=capitalised,
        word_ratio=len(words) / length,
        digit_ratio=digits / length,
        punctuation_ratio=punctuation / length,
        letter_ratio=letters / length,
        upper_ratio=upper / length,
        lower_ratio=lower / length,
        word_length=sum(map(len, words)) / (len(words) or 1),
    )


def _bins(value: str) -> tuple[int, ...]:
    return _bins_of_outline(_outline(value))


@lru_cache(maxsize=4096)
def _bins_of_outline(text: str) -> tuple[int, ...]:
    found = _features_of_outline(text)
    # After the flags come five counts, six ratios, and the mean length of a word.
    flags, counts, ratios = found[:FLAGS], (*found[FLAGS:17], found.word_length), found[17:23]
    return (*map(int, flags), *map(_count_bin, counts), *map(_ratio_bin, ratios))


@lru_cache(maxsize=4096)
def _count_bin(count: float) -> int:
    return round(3 * math.log2(1 + count))


@lru_cache(maxsize=4096)
def _ratio_bin(ratio: float) -> int:
    return round(8 * math.sqrt(ratio))


class Shape:
    """What one field's values look like: a histogram for each feature.

    It is a one-class model that is cheap to build, and lenient when built from few values.
    """

    def __init__(self, values: Iterable[str]) -> None:
        rows = [_bins(value) for value in values]
        self.size = len(rows)
        self._weights: list[dict[int, float]] = []
        for index, column in enumerate(zip(*rows, strict=True)):
            weights: dict[int, float] = {}
            # A number also lends weight to the bins on either side of its own.
            spread = {0: 1.0} if index < FLAGS else {-1: 0.2, 0: 0.6, 1: 0.2}
            for centre, count in Counter(column).items():
                for offset, share in spread.items():
                    weights[centre + offset] = weights.get(centre + offset, 0.0) + share * count
            self._weights.append(weights)

    def novelty(self, value: str) -> int:
        """Return how many of the 24 features fall outside everything seen; 0 if nothing was."""
        return len(self._weights) - sum(map(contains, self._weights, _bins(value)))

    def fits(self, value: str) -> bool:
        """Return whether `value` looks like the values seen."""
        return self.novelty(value) < _MISFIT

    def log_likelihood(self, value: str) -> float:
        """Return naive Bayes' log-probability of `value`. Only differences of two mean much."""
        return sum(
            math.log((weights.get(found, 0.0) + _UNSEEN) / (self.size + 1))
            for found, weights in zip(_bins(value), self._weights, strict=False)
        )
