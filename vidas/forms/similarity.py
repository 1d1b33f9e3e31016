"""Measures how alike two fields are, and matches the fields of two forms.

The similarity is the TF-IDF cosine of the character n-grams of labels and values (WFIT, 3.3.2).
"""

from __future__ import annotations

import math
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from vidas.forms.form import Field
from vidas.words import squeeze

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from scipy.sparse import csr_array

#: The thesis's best length of an n-gram, and the similarity from which two fields match.
N, THRESHOLD = 2, 0.5

_MAX_LABEL, _MAX_VALUE, _MAX_VALUES = 100, 30, 12
#: What all of a field's values weigh beside its label, so that a long list does not drown it.
_VALUES_WEIGHT = 0.75
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
#: Accents, and the vowel points of Hebrew and Arabic. Other scripts' marks are part of a spelling.
_OPTIONAL_MARK = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u200c\u200d]"
)
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}

#: A sparse vector: the weight of each n-gram or other feature.
Vector = dict[str, float]


def normalize(text: str) -> str:
    """Return the words of a text, without case, accents or punctuation.

    >>> normalize("Endereço de E-Mail: *")
    'endereco de e mail'
    """
    letters = "".join(map(_plain_letter, unicodedata.normalize("NFKD", text).casefold()))
    return unicodedata.normalize("NFC", squeeze(letters))


@cache
def _plain_letter(character: str) -> str:
    if _OPTIONAL_MARK.match(character):
        return ""
    is_in_word = unicodedata.category(character)[0] in "LMN"
    return _PLAIN_LETTERS.get(character, character) if is_in_word else " "


class FieldText(NamedTuple):
    """The normalized text by which a field is compared. Many fields have the same."""

    label: str
    #: The first few values, with spaces between.
    values: str = ""

    @classmethod
    def of(cls, field: Field) -> FieldText:
        """Return a field's text. One without a label goes by its name, or else by its kind."""
        for text in (field.label or "", _CAMEL_CASE.sub(" ", field.name), field.kind):
            # Normalizing can make a text longer, so it is cut again.
            if label := normalize(text[:_MAX_LABEL])[:_MAX_LABEL].strip():
                break
        values = dict.fromkeys(normalize(v[:_MAX_VALUE]) for v in field.values[:_MAX_VALUES])
        return cls(label, " ".join(value for value in values if value not in ("", label)))


def ngrams(text: str, n: int = N) -> list[str]:
    """Return the n-grams of a text with a space at each end. A short text is its own n-gram.

    >>> ngrams("to")
    [' t', 'to', 'o ']
    """
    padded = f" {text} "
    count = max(len(padded) - n + 1, 1) if text else 0
    return [padded[start : start + n] for start in range(count)]


def cosine(one: Vector, other: Vector) -> float:
    """Return the similarity of two unit vectors: from 0 to 1, and exactly 1 if they are equal."""
    return round(sum(one[gram] * other[gram] for gram in one.keys() & other.keys()), 9)


@dataclass(frozen=True, slots=True)
class VectorSpace:
    """Turns field texts into unit vectors. Once it has learned, rare n-grams weigh more.

    >>> space = VectorSpace.learn([FieldText("password"), FieldText("user name")])
    >>> cosine(space.vector(FieldText("pasword")), space.vector(FieldText("password"))) > THRESHOLD
    True
    """

    n: int = N
    #: The inverse document frequency of each n-gram that it has seen, and of any other.
    weights: Mapping[str, float] | None = None
    unseen: float = 1.0

    @classmethod
    def learn(
        cls, texts: Sequence[FieldText], *, n: int = N, max_ngrams: int | None = None
    ) -> VectorSpace:
        """Return a space with the weights of the commonest n-grams in these texts."""
        counts: Counter[str] = Counter()
        for text in texts:
            counts.update({*ngrams(text.label, n), *ngrams(text.values, n)})
        common = sorted(counts, key=lambda gram: (-counts[gram], gram))[:max_ngrams]
        weights = {g: round(1 + math.log((1 + len(texts)) / (1 + counts[g])), 3) for g in common}
        # An unseen n-gram is most often a typo, so it gets the mean weight and not the highest.
        total = sum(counts[gram] for gram in common)
        mean = sum(weights[gram] * counts[gram] for gram in common) / total if common else 1.0
        return cls(n, weights, round(mean, 3))

    def vector(self, text: FieldText) -> Vector:
        """Return a text's vector, which is empty if the text is."""
        vector = self._weigh(text.label)
        if not text.values:
            return vector
        for gram, weight in self._weigh(text.values).items():
            vector[gram] = vector.get(gram, 0.0) + _VALUES_WEIGHT * weight
        return _unit(vector)

    def matrix(self, texts: Iterable[FieldText]) -> csr_array:
        """Return a row for each text. The columns mean the same only within one matrix."""
        from scipy.sparse import csr_array

        columns: dict[str, int] = {}
        data, indices, ends = array("f"), array("i"), array("i", [0])
        for vector in map(self.vector, texts):
            data.extend(vector.values())
            indices.extend(columns.setdefault(gram, len(columns)) for gram in vector)
            ends.append(len(data))
        return csr_array((data, indices, ends), shape=(len(ends) - 1, max(len(columns), 1)))

    def _weigh(self, text: str) -> Vector:
        weights = self.weights or {}
        vector: Vector = {}
        for gram in ngrams(text, self.n):
            vector[gram] = vector.get(gram, 0.0) + weights.get(gram, self.unseen)
        return _unit(vector)


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values())
    return {gram: weight / length for gram, weight in vector.items()}


@dataclass(frozen=True, slots=True)
class Matching:
    """Which fields of a query match which fields of a form. No field is used twice."""

    #: The index of a query's field, that of the form's field, and their similarity.
    pairs: Sequence[tuple[int, int, float]]
    form_size: int

    @classmethod
    def best(cls, similarities: ArrayLike, threshold: float) -> Matching:
        """Return the best matching, given a row for each query field and a column for each other.

        >>> Matching.best([[1.0, 0.8], [0.9, 0.2]], 0.5).pairs
        [(0, 1, 0.8), (1, 0, 0.9)]
        """
        import numpy as np
        from scipy.optimize import linear_sum_assignment

        table = np.asarray(similarities, dtype=float).round(4)
        # One more pair outweighs any similarity.
        gains = np.where(table >= threshold, min(table.shape) + table, 0)
        chosen = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
        pairs = [(int(i), int(j), float(table[i, j])) for i, j in chosen if gains[i, j]]
        return cls(pairs, table.shape[1])

    @property
    def total(self) -> float:
        """The sum of the pairs' similarities."""
        return round(sum(similarity for _, _, similarity in self.pairs), 3)

    @property
    def rank(self) -> tuple[int, float, int]:
        """Higher is better: more fields matched, then closer matches, then fewer left over."""
        return len(self.pairs), self.total, -self.form_size
