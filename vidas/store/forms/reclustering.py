"""Clustering every field anew, while crawls go on writing.

The new clustering is computed with no transaction open, and written beside the old one a batch at a time. The
transaction that inserts the last of the fields which came meanwhile also puts it in use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import sqlalchemy as sa

from vidas.forms.clustering import median_shift
from vidas.forms.similarity import Space, Wording
from vidas.store.database import Database, dump, now
from vidas.store.forms.clusters import Geometry, Index, begin
from vidas.store.forms.postings import Postings
from vidas.store.forms.rows import batches, give_way
from vidas.store.schema.forms import clusterings, fields, members, wordings

#: Told how much is done, and of how much.
Progress = Callable[[int, int], None]

#: It is due when this many wordings have been inserted since the last, and this share of those it was made from.
_DUE_COUNT, _DUE_SHARE = 50, 0.25
#: After this long, one that is not ready is taken to have been killed.
_ABANDONED = timedelta(hours=1)
_GRAMS_KEPT = 5000
#: For one transaction: how many rows are read, written or deleted, and how many wordings are placed or forgotten.
_ROWS, _WORDINGS = 10_000, 50

_IN_USE = sa.exists().where(fields.c.wording_id == wordings.c.id)


class _Overtaken(Exception):
    """A reclustering that began later is already in use."""


def silent(done: int, total: int) -> None:
    pass


def is_due(connection: sa.Connection) -> bool:
    rows = connection.execute(sa.select(clusterings)).all()
    under_way = any(not row.ready and now() - row.created_at < _ABANDONED for row in rows)
    return not under_way and any(
        row.ready and row.inserted >= max(_DUE_COUNT, _DUE_SHARE * row.size) for row in rows
    )


class Reclustering:
    def __init__(
        self, database: Database, *, n: int | None = None, radius: float | None = None
    ) -> None:
        """`n` and `radius` stay as they were unless they are given."""
        self._database = database
        with database.writing() as connection:
            old = Index.current(connection, create=True).geometry
            self._geometry = Geometry(
                Space(n or old.space.n), old.radius if radius is None else radius
            )
            self._id = begin(connection, self._geometry, ready=False)

    def run(self, progress: Progress) -> None:
        try:
            self._write(self._compute(progress))
            while not self._catch_up():
                give_way()
        except _Overtaken:
            return
        except BaseException:
            with self._database.writing() as connection:
                connection.execute(clusterings.delete().filter_by(id=self._id, ready=False))
            raise
        while self._tidy():
            give_way()

    def _compute(self, progress: Progress) -> dict[int, int]:
        """By wording, its centroid."""
        uses = (
            sa.select(sa.func.count()).where(fields.c.wording_id == wordings.c.id).scalar_subquery()
        )
        query = sa.select(wordings.c.id, wordings.c.label, wordings.c.options, uses).order_by(
            wordings.c.id
        )
        ids, texts, counts, last, done = [], [], [], 0, 0
        while True:
            with self._database.reading() as connection:
                rows = connection.execute(query.where(wordings.c.id > last).limit(_ROWS)).all()
            if not rows:
                break
            for last, label, values, count in rows:
                if count:
                    ids.append(last)
                    texts.append(Wording(label, values))
                    counts.append(count)

        def advance(more: int) -> None:
            nonlocal done
            progress(done := done + more, len(ids))

        space, radius = (
            Space.learn(texts, n=self._geometry.space.n, most=_GRAMS_KEPT),
            self._geometry.radius,
        )
        self._geometry = Geometry(space, radius)
        found = median_shift(texts, space, counts=counts, radius=radius, progress=advance)
        return {id: ids[centroid] for id, centroid in zip(ids, found, strict=True)}

    def _write(self, centroids: dict[int, int]) -> None:
        with self._writing() as connection:
            learned = {"size": len(centroids), "data": dump(self._geometry)}
            connection.execute(clusterings.update().filter_by(id=self._id), learned)
        for batch in batches(centroids.items(), _ROWS):
            rows = [
                {"clustering_id": self._id, "wording_id": w, "centroid_id": c, "inserted": False}
                for w, c in batch
            ]
            with self._writing() as connection:
                connection.execute(members.insert(), rows)
            if len(batch) == _ROWS:
                give_way()

    def _catch_up(self) -> bool:
        """Place some of the wordings that came meanwhile. If they were the last, swap and return True."""
        with self._writing() as connection:
            index = Index(connection, self._id, self._geometry)
            rows = connection.execute(
                sa.select(wordings).where(~self._placed(), _IN_USE).limit(_WORDINGS)
            ).all()
            for row in rows:
                wording = Wording(row.label, row.options)
                index.place(row.id, wording, Postings(connection, wording))
            if len(rows) < _WORDINGS:
                connection.execute(clusterings.delete().where(clusterings.c.id < self._id))
                connection.execute(clusterings.update().filter_by(id=self._id), {"ready": True})
            return len(rows) < _WORDINGS

    def _tidy(self) -> bool:
        """Delete some of the older clusterings' rows, or of the wordings that no field has. False if that was all."""
        with self._database.writing() as connection:
            if connection.scalar(sa.select(sa.func.max(clusterings.c.id))) != self._id:
                return False  # A later one may have read those wordings. It will tidy up itself.
            key = (members.c.clustering_id, members.c.wording_id)
            old = (
                sa.select(*key)
                .where(members.c.clustering_id < self._id)
                .limit(_ROWS)
                .correlate(None)
            )
            if (
                connection.execute(members.delete().where(sa.tuple_(*key).in_(old))).rowcount
                == _ROWS
            ):
                return True
            rows = connection.execute(
                sa.select(wordings).where(~self._placed(), ~_IN_USE).limit(_WORDINGS)
            ).all()
            for row in rows:
                Postings(connection, Wording(row.label, row.options)).remove([row.id])
            connection.execute(wordings.delete().where(wordings.c.id.in_([row.id for row in rows])))
            return len(rows) == _WORDINGS

    def _placed(self) -> sa.Exists:
        return sa.exists().where(
            members.c.clustering_id == self._id, members.c.wording_id == wordings.c.id
        )

    @contextmanager
    def _writing(self) -> Iterator[sa.Connection]:
        with self._database.writing() as connection:
            if not connection.scalar(sa.select(clusterings.c.id).filter_by(id=self._id)):
                raise _Overtaken
            yield connection
