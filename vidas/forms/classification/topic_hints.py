"""Suggests topics for an unknown label, by the built-in phrases nearest to it in a model."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache

import numpy as np
from platformdirs import user_cache_path

from vidas.forms.classification.embedding import Encoder, Matrix
from vidas.forms.classification.vocabulary import subject_vocabulary

#: A topic's nearness is the mean cosine of this many of its phrases, and counts from this up.
_NEAREST, _MIN_NEARNESS = 2, 0.6
#: Shorter phrases are abbreviations, which a model does not know.
_MIN_LETTERS = 4


class TopicHints:
    """The built-in topics' phrases, as a model sees them."""

    def __init__(self, model: str) -> None:
        self._encoder = Encoder(model)
        clear = [
            pair for pair in subject_vocabulary().clear_phrases if len(pair[1]) >= _MIN_LETTERS
        ]
        topics = np.array([topic for topic, _ in clear])
        self._rows = {str(topic): np.flatnonzero(topics == topic) for topic in np.unique(topics)}
        self._vectors = self._encode_once([phrase for _, phrase in clear])
        self.strengths = lru_cache(maxsize=8192)(self._strengths)

    def _strengths(self, label: str) -> Mapping[str, float]:
        """Return how strongly a label suggests each topic, up to 1."""
        cosines = self._vectors @ self._encoder.encode([label.lower()])[0]
        nearness = {t: np.sort(cosines[rows])[-_NEAREST:].mean() for t, rows in self._rows.items()}
        return {
            topic: float(value - _MIN_NEARNESS) / (1 - _MIN_NEARNESS)
            for topic, value in nearness.items()
            if value > _MIN_NEARNESS
        }

    def _encode_once(self, phrases: list[str]) -> Matrix:
        """Return the phrases' vectors, which take long enough to be kept in the user's cache."""
        weights = self._encoder.file.resolve()
        source = repr((weights, weights.stat().st_mtime_ns, phrases)).encode()
        file = user_cache_path("vidas") / f"phrases-{hashlib.sha256(source).hexdigest()[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(file))
        vectors = self._encoder.encode(phrases)
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            np.save(unfinished := file.with_suffix(f".{os.getpid()}.npy"), vectors)
            unfinished.replace(file)
        return vectors


@cache
def load_hints(model: str) -> TopicHints:
    """Return a model's hints. A process loads each model once."""
    return TopicHints(model)
