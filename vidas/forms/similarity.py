"""How alike two fields are: the TF-IDF cosine of the character n-grams of their labels and values (WFIT, 3.3.2)."""

from __future__ import annotations

import math
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from vidas.forms.form import Field
from vidas.words import squeeze

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: The thesis's best length of an n-gram, and the similarity from which two fields match.
N, THRESHOLD = 2, 0.5

_MAX_LABEL, _MAX_VALUE, _MAX_VALUES = 100, 30, 12
#: What all of a field's values weigh beside its label, so that a long list of them does not drown it.
_VALUES_WEIGHT = 0.75
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
#: Accents, and the vowel points of Hebrew and Arabic. The marks of other scripts are part of the spelling.
_OPTIONAL = re.compile(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u200c\u200d]"
)
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}

#: By n-gram, its weight. The length is 1, unless there is no text.
Vector = dict[str, float]


def fold(text: str) -> str:
    """The words of `text`, without case, accents or punctuation.

    >>> fold("Endereço de E-Mail: *")
    'endereco de e mail'
    """
    letters = "".join(map(_letter, unicodedata.normalize("NFKD", text).casefold()))
    return unicodedata.normalize("NFC", squeeze(letters))


@cache
def _letter(character: str) -> str:
    if _OPTIONAL.match(character):
        return ""
    return _PLAIN.get(character, character) if unicodedata.category(character)[0] in "LMN" else " "


class Wording(NamedTuple):
    """What fields are compared by, folded. Many fields have the same."""

    label: str
    #: The first few, with spaces between.
    values: str = ""

    @classmethod
    def of(cls, field: Field) -> Wording:
        """A field without a label goes by its name, or else by its kind."""
        texts = (field.label or "", _HUMP.sub(" ", field.name), field.kind)
        label = next(
            filter(None, (fold(text[:_MAX_LABEL])[:_MAX_LABEL].strip() for text in texts)), ""
        )
        values = dict.fromkeys(fold(value[:_MAX_VALUE]) for value in field.values[:_MAX_VALUES])
        return cls(label, " ".join(value for value in values if value not in ("", label)))


def grams(text: str, n: int = N) -> list[str]:
    """The n-grams of folded text, with a space at each end. A text that is too short is its own only n-gram.

    >>> grams("to")
    [' t', 'to', 'o ']
    """
    padded = f" {text} "
    return (
        [padded[start : start + n] for start in range(max(len(padded) - n, 0) + 1)] if text else []
    )


def cosine(one: Vector, other: Vector) -> float:
    """From 0 to 1, and exactly 1 for equal vectors."""
    return round(sum(one[gram] * other[gram] for gram in one.keys() & other.keys()), 9)


@dataclass(frozen=True, slots=True)
class Space:
    """Turns wordings into vectors, in which rare n-grams weigh more. Before it has learned, all weigh the same.

    >>> space = Space.learn([Wording("password"), Wording("user name")])
    >>> cosine(space.vector(Wording("pasword")), space.vector(Wording("password"))) > THRESHOLD
    True
    """

    n: int = N
    #: The inverse document frequency of each n-gram that it has seen, and of any other.
    weights: Mapping[str, float] | None = None
    unseen: float = 1.0

    @classmethod
    def learn(cls, wordings: Iterable[Wording], *, n: int = N, most: int | None = None) -> Space:
        """Only the `most` common n-grams are remembered."""
        counts: Counter[str] = Counter()
        total = 0
        for wording in wordings:
            counts.update({*grams(wording.label, n), *grams(wording.values, n)})
            total += 1
        common = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most]
        weights = {
            gram: round(1 + math.log((1 + total) / (1 + count)), 3) for gram, count in common
        }
        # An unseen n-gram is most often a slip of the pen, and must not outweigh the rest of its word.
        usual = (
            sum(weights[gram] * count for gram, count in common) / sum(c for _, c in common)
            if common
            else 1.0
        )
        return cls(n, weights, round(usual, 3))

    def vector(self, wording: Wording) -> Vector:
        vector = self._weigh(wording.label)
        if not wording.values:
            return vector
        for gram, weight in self._weigh(wording.values).items():
            vector[gram] = vector.get(gram, 0.0) + _VALUES_WEIGHT * weight
        return _unit(vector)

    def matrix(self, wordings: Iterable[Wording]) -> csr_array:
        """A row for each. The columns mean the same only within one matrix."""
        from scipy.sparse import csr_array

        columns: dict[str, int] = {}
        data, indices, ends = array("f"), array("i"), array("i", [0])
        for vector in map(self.vector, wordings):
            data.extend(vector.values())
            indices.extend(columns.setdefault(gram, len(columns)) for gram in vector)
            ends.append(len(data))
        return csr_array((data, indices, ends), shape=(len(ends) - 1, max(len(columns), 1)))

    def _weigh(self, text: str) -> Vector:
        weight, unseen = (self.weights or {}).get, self.unseen
        vector: Vector = {}
        for gram in grams(text, self.n):
            vector[gram] = vector.get(gram, 0.0) + weight(gram, unseen)
        return _unit(vector)


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values())
    return {gram: weight / length for gram, weight in vector.items()}
