"""The stored index from centroid to members: what is near to a field, and where a new one goes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import msgspec
import sqlalchemy as sa

from vidas.forms.clustering import RADIUS, nearest
from vidas.forms.similarity import Space, Vector, Wording
from vidas.store.database import dump, insert, now
from vidas.store.forms.postings import Postings
from vidas.store.forms.rows import batches, digest
from vidas.store.schema.forms import clusterings, members, wordings

#: The centroids of this many of a field's nearest wordings are the ones that it is compared with.
_NEIGHBOURS = 200

_IDS: sa.BindParameter[list[int]] = sa.bindparam("ids", expanding=True)
_OWN = members.c.clustering_id == sa.bindparam("clustering")
_WORDINGS = sa.select(wordings.c.id, wordings.c.label, wordings.c.options).where(
    wordings.c.id.in_(_IDS)
)
_CENTROIDS = sa.select(members.c.wording_id, members.c.centroid_id).where(
    _OWN, members.c.wording_id.in_(_IDS)
)
_BY_DIGEST = sa.select(wordings.c.digest, wordings.c.id).where(wordings.c.digest.in_(_IDS))
_CURRENT = sa.select(clusterings.c.id, clusterings.c.data).where(clusterings.c.ready)


@dataclass(frozen=True, slots=True)
class Geometry:
    """How a clustering measures. It stays as it was learned, so that a field's cluster stays its own."""

    space: Space
    radius: float = RADIUS


@lru_cache(maxsize=2)
def _geometry(data: str) -> Geometry:
    return msgspec.json.decode(data, type=Geometry)


def begin(connection: sa.Connection, geometry: Geometry, *, ready: bool) -> int:
    return insert(
        connection,
        clusterings,
        created_at=now(),
        ready=ready,
        size=0,
        inserted=0,
        data=dump(geometry),
    )


class Index:
    """One clustering, within one transaction."""

    def __init__(self, connection: sa.Connection, clustering: int, geometry: Geometry) -> None:
        self.connection, self.clustering, self.geometry = connection, clustering, geometry
        self._vectors: dict[int, Vector] = {}

    @classmethod
    def current(cls, connection: sa.Connection, *, create: bool = False) -> Index:
        if row := connection.execute(_CURRENT).first():
            return cls(connection, row.id, _geometry(row.data))
        geometry = Geometry(Space())
        return cls(connection, begin(connection, geometry, ready=True) if create else 0, geometry)

    def vectors(self, ids: Iterable[int]) -> dict[int, Vector]:
        ids = list(ids)
        for batch in batches(set(ids) - self._vectors.keys()):
            for id, label, values in self.connection.execute(_WORDINGS, {"ids": batch}):
                self._vectors[id] = self.geometry.space.vector(Wording(label, values))
        return {id: self._vectors[id] for id in ids if id in self._vectors}

    def centroids(self, ids: Iterable[int]) -> dict[int, int]:
        """By wording, its centroid."""
        found = (
            self.connection.execute(_CENTROIDS, {"clustering": self.clustering, "ids": b})
            for b in batches(ids)
        )
        return {wording: centroid for rows in found for wording, centroid in rows}

    def find(self, wanted: Iterable[Wording]) -> dict[Wording, int]:
        """The ids of those that are stored."""
        digests = {_digest(wording): wording for wording in wanted}
        found = (self.connection.execute(_BY_DIGEST, {"ids": batch}) for batch in batches(digests))
        return {digests[key]: id for rows in found for key, id in rows}

    def add(self, wanted: Iterable[Wording]) -> dict[Wording, int]:
        """The id of each, which is stored and in a cluster from now on."""
        wanted = list(dict.fromkeys(wanted))
        ids = self.find(wanted)
        placed = self.centroids(ids.values())
        for wording in wanted:
            if ids.get(wording) in placed:
                continue
            lists = Postings(self.connection, wording)
            if wording not in ids:
                ids[wording] = insert(self.connection, wordings, **row_of(wording))
                lists.add(ids[wording])
            self.place(ids[wording], wording, lists)
        return ids

    def nearest_centroid(self, wording: Wording, lists: Postings) -> int | None:
        centroids = self.vectors(
            sorted(set(self.centroids(lists.neighbours(_NEIGHBOURS)).values()))
        )
        return nearest(self.geometry.space.vector(wording), centroids, radius=self.geometry.radius)

    def place(self, id: int, wording: Wording, lists: Postings) -> None:
        """Put a wording in the nearest cluster, or start one with it."""
        row = {
            "wording_id": id,
            "centroid_id": self.nearest_centroid(wording, lists) or id,
            "inserted": True,
        }
        self.connection.execute(members.insert(), {"clustering_id": self.clustering, **row})
        counted = (
            clusterings.update()
            .filter_by(id=self.clustering)
            .values(inserted=clusterings.c.inserted + 1)
        )
        self.connection.execute(counted)


def row_of(wording: Wording) -> dict[str, str]:
    return {"digest": _digest(wording), "label": wording.label, "options": wording.values}


def _digest(wording: Wording) -> str:
    return digest("\n".join(wording))
