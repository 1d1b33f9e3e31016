"""Finding the wordings that may be near to one, in a time that does not grow with the store.

Bigrams are too common to look anything up by. So wordings are listed under rarer keys, and a list that is full takes
no more: a key that common tells little, and the wordings that came first are the ones that most forms have.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

import numpy as np
import sqlalchemy as sa

from vidas.forms.similarity import Wording, grams
from vidas.store.schema.forms import postings

ENTRY = np.dtype([("id", "<u4"), ("weight", "<f2")])
MAX_ENTRIES = 600
_MAX_VALUE_WORDS = 12

_READ = sa.select(postings).where(postings.c.key.in_(sa.bindparam("keys", expanding=True)))
_UPDATE = postings.update().where(postings.c.key == sa.bindparam("old"))


def keys(wording: Wording) -> dict[str, float]:
    """Each with its share of the wording, as in a vector of length 1."""
    label = {
        *grams(wording.label, 3),
        *(f"={word}" for word in wording.label.split()),
        f"={wording.label}",
    }
    values = [f"+{word}" for word in dict.fromkeys(wording.values.split())][:_MAX_VALUE_WORDS]
    found = dict.fromkeys(label, (0.8 if values else 1) / math.sqrt(len(label)))
    return found | {key: 0.6 / math.sqrt(len(values)) for key in values}


class Postings:
    """The lists that one wording belongs in."""

    def __init__(self, connection: sa.Connection, wording: Wording) -> None:
        self._connection = connection
        self._keys = keys(wording)
        rows = connection.execute(_READ, {"keys": list(self._keys)})
        self._lists = {key: np.frombuffer(entries, ENTRY) for key, entries in rows}

    def neighbours(self, most: int) -> dict[int, float]:
        """By id, the wordings that share the most with it and roughly their similarity, the nearest first."""
        if not self._lists:
            return {}
        entries = np.concatenate(list(self._lists.values()))
        shares = np.repeat(
            [self._keys[key] for key in self._lists], [len(each) for each in self._lists.values()]
        )
        ids, places = np.unique(entries["id"], return_inverse=True)
        scores = np.bincount(places, entries["weight"] * shares)
        best = np.argsort(-scores, kind="stable")[:most]
        return dict(zip(ids[best].tolist(), scores[best].tolist(), strict=True))

    def add(self, wording: int) -> None:
        new: list[dict[str, Any]] = []
        longer: list[dict[str, Any]] = []
        for key, weight in self._keys.items():
            entry = np.array([(wording, weight)], ENTRY).tobytes()
            if key not in self._lists:
                new.append({"key": key, "entries": entry})
            elif len(self._lists[key]) < MAX_ENTRIES:
                longer.append({"old": key, "entries": self._lists[key].tobytes() + entry})
        if new:
            self._connection.execute(postings.insert(), new)
        if longer:
            self._connection.execute(_UPDATE, longer)

    def remove(self, wordings: Collection[int]) -> None:
        left = {
            key: entries[~np.isin(entries["id"], list(wordings))]
            for key, entries in self._lists.items()
        }
        if shorter := [
            {"old": key, "entries": entries.tobytes()}
            for key, entries in left.items()
            if len(entries)
        ]:
            self._connection.execute(_UPDATE, shorter)
        self._connection.execute(
            postings.delete().where(postings.c.key.in_([k for k in left if not len(left[k])]))
        )
