"""Turns forms and fields into sparse vectors, by which examples are compared with them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from vidas.forms.classification.vocabulary import words
from vidas.forms.similarity import Vector, ngrams

#: Features are hashed into this many columns. So to rename a feature moves the answers slightly.
COLUMNS = 2**16
_MAX_WORDS, _MAX_LETTERS = 12, 30
#: The scripts from here on are East Asian, and have short words.
_SHORT_WORD_SCRIPTS = "\u2e80"


class HashedVector:
    """A vector whose features are hashed into columns."""

    def __init__(self, vector: Vector) -> None:
        hashes = (crc32(name.encode(errors="replace")) % COLUMNS for name in vector)
        self.columns = np.fromiter(hashes, np.int32)
        self.values = np.fromiter(vector.values(), np.float32)

    def similarities(self, rows: csr_array) -> NDArray[np.float32]:
        """Return its dot product with each of the rows that `stack` gave."""
        return np.asarray(rows @ np.bincount(self.columns, self.values, COLUMNS).astype(np.float32))


def stack(vectors: Sequence[HashedVector]) -> csr_array:
    """Return a matrix with a row for each of one or more vectors."""
    values = np.concatenate([vector.values for vector in vectors])
    columns = np.concatenate([vector.columns for vector in vectors])
    row_ends = np.cumsum([0, *(len(vector.columns) for vector in vectors)], dtype=np.int32)
    return csr_array((values, columns, row_ends), shape=(len(vectors), COLUMNS))


def text_features(texts: Iterable[str | None]) -> Vector:
    """Return the words, and their n-grams for compounds, inflections and misspellings."""
    vector: Vector = {}
    for text in texts:
        for word in words(text)[:_MAX_WORDS]:
            if word.isdigit() and len(word) > 2:  # An id, which no other site shares.
                continue
            n = 2 if word >= _SHORT_WORD_SCRIPTS else 3
            vector.update(dict.fromkeys(ngrams(word[:_MAX_LETTERS], n), 1.0))
            vector[f"={word}"] = 1.5
    return vector


def combine(**groups: tuple[float, Mapping[str, float]]) -> Vector:
    """Return one vector of length 1, in which each group that is not empty has its share."""
    total = sum(share for share, group in groups.values() if group)
    vector: Vector = {}
    for prefix, (share, group) in groups.items():
        if group:
            scale = math.sqrt(share / total) / math.hypot(*group.values())
            vector.update((f"{prefix} {name}", value * scale) for name, value in group.items())
    return vector
