"""The signs that show in values alone, by each field's norm and by the likeness of the other fields."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from vidas.verify.checks import Check
from vidas.verify.classifier import Classifier, fit_classifier
from vidas.verify.norm import Norm, blemishes

#: A value may be another field's if the classifier gives its own field less than this.
_DOUBT = 0.1
#: A field is compared with at most this many that stand near it in the item, so that cost grows only linearly.
_MAX_PEERS = 24


class Judge(Protocol):
    """Whatever finds signs in a field's values: the `Reader`, or a published method."""

    def read(
        self, path: str, texts: Sequence[str], previous: str = ""
    ) -> list[dict[Check, str]]: ...


def peer_groups(paths: Sequence[str]) -> list[Sequence[str]]:
    """`paths` in groups of even size. A field is told apart from the others of its group."""
    groups = math.ceil(len(paths) / _MAX_PEERS)
    return [
        paths[len(paths) * group // groups : len(paths) * (group + 1) // groups]
        for group in range(groups)
    ]


def fit_classifiers(texts: Mapping[str, Sequence[str]]) -> dict[str, Classifier]:
    """For each field, the classifier of its group."""
    classifiers: dict[str, Classifier] = {}
    for peers in peer_groups(list(texts)):
        classifiers |= dict.fromkeys(peers, fit_classifier({path: texts[path] for path in peers}))
    return classifiers


class Reader:
    """Learns from the `texts` of each field, and from `later` ones how it has drifted."""

    def __init__(
        self,
        texts: Mapping[str, Sequence[str]],
        later: Mapping[str, Sequence[str]],
        classifiers: dict[str, Classifier],
    ) -> None:
        self.norms = {path: Norm(own, later.get(path, ())) for path, own in texts.items()}
        self._classifiers = classifiers

    def peers(self, path: str) -> tuple[str, ...]:
        """The fields that `path` is told apart from, and itself."""
        return self._classifiers[path].fields

    def read(self, path: str, texts: Sequence[str], previous: str = "") -> list[dict[Check, str]]:
        """The signs in each of `texts`, with their details. They came in this order, after `previous`."""
        norm, known = self.norms[path], [*map(self.norms[path].knows, texts)]
        guesses = iter(
            self._guess(
                path, [text for text, is_known in zip(texts, known, strict=True) if not is_known]
            )
        )
        found = []
        for text, is_known in zip(texts, known, strict=True):
            signs = dict(blemishes(text))
            is_near = is_known or norm.is_near(text)
            if not is_near:
                signs.update(norm.signs(text, previous))
            if not is_known and (guess := next(guesses)) != path:
                other = self.norms[guess]
                # A constant may take a new value that another field happens to know, as dates do.
                if other.knows(text) and not (norm.is_constant and text == previous):
                    signs[Check.TAKEN] = signs[Check.SWAPPED] = guess
                elif not is_near and other.shape.fits(text):
                    signs[Check.SWAPPED] = guess
            found.append(signs)
            previous = text
        return found

    def _guess(self, path: str, texts: Sequence[str]) -> list[str]:
        """For each text, the field that it looks like, which is `path` unless that is unlikely."""
        if not texts:
            return []
        fields, table = self.peers(path), self._classifiers[path].probabilities(texts)
        own = fields.index(path)
        return [
            fields[guess]
            for guess in np.where(table[:, own] < _DOUBT, table.argmax(axis=1), own).tolist()
        ]
