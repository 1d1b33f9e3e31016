"""The stored index of field texts: which are near to a field, and which cluster a new one joins.

A lookup takes a time that does not grow with the store. Bigrams are too common to look anything
up by, so texts are listed under trigrams and words. A list that is full takes no more: a key that
common tells little, and the texts that came first are the ones that most forms have.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import msgspec
import numpy as np
import sqlalchemy as sa

from vidas.forms.clustering import RADIUS, nearest_centroid
from vidas.forms.similarity import FieldText, Vector, VectorSpace, ngrams
from vidas.store.database import dump, insert, now
from vidas.store.forms.rows import batches, digest
from vidas.store.schema import clusterings, field_texts, members, postings

#: One entry of a posting list, as it is stored.
POSTING = np.dtype([("id", "<u4"), ("weight", "<f2")])
MAX_POSTINGS = 600
_MAX_VALUE_WORDS = 12
#: A new text is compared with the centroids of this many of its nearest texts.
_NEIGHBOURS = 200

# These statements run for every field, so they are built once.
_KEYS: sa.BindParameter[list[object]] = sa.bindparam("keys", expanding=True)
_CURRENT = sa.select(clusterings.c.id, clusterings.c.data).where(clusterings.c.ready)
_TEXTS_BY_ID = sa.select(field_texts).where(field_texts.c.id.in_(_KEYS))
_TEXTS_BY_DIGEST = sa.select(field_texts).where(field_texts.c.digest.in_(_KEYS))
_CENTROIDS = sa.select(members.c.text_id, members.c.centroid_id).where(
    members.c.clustering_id == sa.bindparam("clustering"), members.c.text_id.in_(_KEYS)
)
_READ_POSTINGS = sa.select(postings).where(postings.c.key.in_(_KEYS))
_UPDATE_POSTINGS = postings.update().where(postings.c.key == sa.bindparam("old"))


@dataclass(frozen=True, slots=True)
class ClusteringParameters:
    """How one clustering measures. They are stored with it, so a field stays in its cluster."""

    space: VectorSpace
    radius: float = RADIUS


@lru_cache(maxsize=2)
def _load_parameters(data: str) -> ClusteringParameters:
    return msgspec.json.decode(data, type=ClusteringParameters)


def start_clustering(
    connection: sa.Connection, parameters: ClusteringParameters, *, ready: bool
) -> int:
    """Add an empty clustering, and return its id."""
    data = dump(parameters)
    return insert(
        connection,
        clusterings,
        created_at=now(connection),
        ready=ready,
        size=0,
        inserted=0,
        data=data,
    )


class FieldIndex:
    """The field texts and one clustering of them, within one transaction."""

    def __init__(
        self, connection: sa.Connection, clustering_id: int, parameters: ClusteringParameters
    ) -> None:
        self.connection, self.clustering_id, self.parameters = connection, clustering_id, parameters
        self._vectors: dict[int, Vector] = {}

    @classmethod
    def current(cls, connection: sa.Connection, *, create: bool = False) -> FieldIndex:
        """Return the index with the clustering that is in use. To write to it, pass `create`."""
        if row := connection.execute(_CURRENT).first():
            return cls(connection, row.id, _load_parameters(row.data))
        parameters = ClusteringParameters(VectorSpace())
        id = start_clustering(connection, parameters, ready=True) if create else 0
        return cls(connection, id, parameters)

    def vectors(self, ids: Iterable[int]) -> dict[int, Vector]:
        """Return the vector of each of these texts that is stored, in their order."""
        ids = list(ids)
        for batch in batches(set(ids) - self._vectors.keys()):
            for id, _, label, values in self.connection.execute(_TEXTS_BY_ID, {"keys": batch}):
                self._vectors[id] = self.parameters.space.vector(FieldText(label, values))
        return {id: self._vectors[id] for id in ids if id in self._vectors}

    def centroids(self, ids: Iterable[int]) -> dict[int, int]:
        """Return the id of the centroid of each of these texts that is in a cluster."""
        found: dict[int, int] = {}
        for batch in batches(ids):
            parameters = {"clustering": self.clustering_id, "keys": batch}
            found.update(self.connection.execute(_CENTROIDS, parameters).all())
        return found

    def find(self, texts: Iterable[FieldText]) -> dict[FieldText, int]:
        """Return the id of each of these texts that is stored."""
        by_digest = {text_row(text)["digest"]: text for text in texts}
        return {
            by_digest[row.digest]: row.id
            for batch in batches(by_digest)
            for row in self.connection.execute(_TEXTS_BY_DIGEST, {"keys": batch})
        }

    def add(self, texts: list[FieldText]) -> list[int]:
        """Store and cluster those of the texts that are new, and return the ids of them all."""
        ids = self.find(texts)
        clustered = self.centroids(ids.values())
        for text in dict.fromkeys(texts):
            if ids.get(text) not in clustered:
                lists = PostingLists(self.connection, text)
                if text not in ids:
                    ids[text] = insert(self.connection, field_texts, **text_row(text))
                    lists.add(ids[text])
                self.join_cluster(ids[text], lists)
        return [ids[text] for text in texts]

    def nearest_centroid(self, lists: PostingLists) -> int | None:
        """Return the id of the centroid that a text would join, if any is near enough."""
        centroids = sorted(set(self.centroids(lists.neighbours(_NEIGHBOURS)).values()))
        vector = self.parameters.space.vector(lists.text)
        return nearest_centroid(vector, self.vectors(centroids), self.parameters.radius)

    def join_cluster(self, id: int, lists: PostingLists) -> None:
        """Put a stored text in the nearest cluster, or start one with it."""
        row = {"text_id": id, "centroid_id": self.nearest_centroid(lists) or id, "inserted": True}
        self.connection.execute(members.insert(), {"clustering_id": self.clustering_id, **row})
        own = clusterings.update().filter_by(id=self.clustering_id)
        self.connection.execute(own.values(inserted=clusterings.c.inserted + 1))


def text_row(text: FieldText) -> dict[str, str]:
    """Return the row that stores a field text."""
    return {"digest": digest("\n".join(text)), "label": text.label, "options": text.values}


def posting_keys(text: FieldText) -> dict[str, float]:
    """Return the keys that a text is listed under, with weights as in a vector of length 1."""
    words = [f"={word}" for word in (*text.label.split(), text.label)]
    label_keys = {*ngrams(text.label, 3), *words}
    value_keys = [f"+{word}" for word in dict.fromkeys(text.values.split())][:_MAX_VALUE_WORDS]
    keys = dict.fromkeys(label_keys, (0.8 if value_keys else 1) / math.sqrt(len(label_keys)))
    return keys | {key: 0.6 / math.sqrt(len(value_keys)) for key in value_keys}


class PostingLists:
    """The posting lists that one field text belongs in."""

    def __init__(self, connection: sa.Connection, text: FieldText) -> None:
        self._connection, self.text, self._weights = connection, text, posting_keys(text)
        rows = connection.execute(_READ_POSTINGS, {"keys": list(self._weights)})
        self._lists = {key: np.frombuffer(entries, POSTING) for key, entries in rows}

    def neighbours(self, limit: int) -> dict[int, float]:
        """Return the ids of the texts that share the most keys, each with a rough similarity."""
        if not self._lists:
            return {}
        entries = np.concatenate(list(self._lists.values()))
        lengths = [len(each) for each in self._lists.values()]
        weights = np.repeat([self._weights[key] for key in self._lists], lengths)
        ids, places = np.unique(entries["id"], return_inverse=True)
        scores = np.bincount(places, entries["weight"] * weights)
        best = np.argsort(-scores, kind="stable")[:limit]
        return dict(zip(ids[best].tolist(), scores[best].tolist(), strict=True))

    def add(self, id: int) -> None:
        """Add the text's id to each of its lists that has room."""
        new, longer = [], []
        for key, weight in self._weights.items():
            entry = np.array([(id, weight)], POSTING).tobytes()
            if key not in self._lists:
                new.append({"key": key, "entries": entry})
            elif len(self._lists[key]) < MAX_POSTINGS:
                longer.append({"old": key, "entries": self._lists[key].tobytes() + entry})
        if new:
            self._connection.execute(postings.insert(), new)
        if longer:
            self._connection.execute(_UPDATE_POSTINGS, longer)

    def remove(self, id: int) -> None:
        """Take the text's id out of its lists, and delete those that this empties."""
        left = {key: each[each["id"] != id].tobytes() for key, each in self._lists.items()}
        if shorter := [
            {"old": key, "entries": entries} for key, entries in left.items() if entries
        ]:
            self._connection.execute(_UPDATE_POSTINGS, shorter)
        empty = [key for key, entries in left.items() if not entries]
        self._connection.execute(postings.delete().where(postings.c.key.in_(empty)))
