"""Clusters every field anew, while crawls and searches go on with the old clusters.

The new clustering is computed with no transaction open, and written beside the old one a batch at
a time. The transaction that adds the last of the fields which came meanwhile also puts it in use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import sqlalchemy as sa

from vidas.forms.clustering import median_shift
from vidas.forms.similarity import FieldText, VectorSpace
from vidas.store.database import Database, dump, now
from vidas.store.forms.index import ClusteringParameters, FieldIndex, PostingLists, start_clustering
from vidas.store.forms.rows import Row, batches, let_others_write
from vidas.store.schema import clusterings, field_texts, fields, members

#: Is told how much is done, and of how much.
Progress = Callable[[int, int], None]

#: A reclustering is due when this many texts are new, and this share of those last clustered.
_DUE_COUNT, _DUE_SHARE = 50, 0.25
#: After this long, a clustering that is not ready is taken to have been killed.
_ABANDONED_AFTER = timedelta(hours=1)
_NGRAMS_KEPT = 5000
#: How many rows one transaction reads, writes or deletes, and how many texts it places or deletes.
_ROWS, _TEXTS = 10_000, 50

_IS_USED = sa.exists().where(fields.c.text_id == field_texts.c.id)
_IS_MEANING_IN_USE = sa.exists().where(fields.c.meaning_id == field_texts.c.id)


class _Overtaken(Exception):
    """A reclustering that began later is already in use."""


def no_progress(done: int, total: int) -> None:
    """Ignore a report of progress."""


def recluster_if_due(database: Database, progress: Progress = no_progress) -> bool:
    """Recluster if enough is new and no one else is at it. Return whether it did."""
    with database.reading() as connection:
        rows = connection.execute(sa.select(clusterings)).all()
        recently = now(connection) - _ABANDONED_AFTER
    is_due = any(r.ready and r.inserted >= max(_DUE_COUNT, _DUE_SHARE * r.size) for r in rows)
    if not is_due or any(not r.ready and r.created_at > recently for r in rows):
        return False
    Reclustering(database).run(progress)
    return True


class Reclustering:
    """One reclustering. `n` and `radius` stay as they were unless they are given."""

    def __init__(
        self, database: Database, *, n: int | None = None, radius: float | None = None
    ) -> None:
        self._database = database
        with database.writing() as connection:
            old = FieldIndex.current(connection, create=True).parameters
            radius = old.radius if radius is None else radius
            self._parameters = ClusteringParameters(VectorSpace(n or old.space.n), radius)
            self._id = start_clustering(connection, self._parameters, ready=False)
        self._is_clustered = sa.exists().where(
            members.c.clustering_id == self._id, members.c.text_id == field_texts.c.id
        )

    def run(self, progress: Progress = no_progress) -> None:
        """Compute the new clusters, put them in use, and delete the old ones."""
        try:
            self._write(self._compute(progress))
            while not self._catch_up():
                let_others_write()
        except _Overtaken:
            return
        except BaseException:
            with self._database.writing() as connection:
                connection.execute(clusterings.delete().filter_by(id=self._id, ready=False))
            raise
        while self._delete_leftovers():
            let_others_write()

    def _compute(self, progress: Progress) -> dict[int, int]:
        """Return the id of each text's centroid."""
        ids, texts, counts, done = [], [], [], 0
        for id, label, values, count in self._texts_in_use():
            ids.append(id)
            texts.append(FieldText(label, values))
            counts.append(count)

        def advance(more: int) -> None:
            nonlocal done
            done += more
            progress(done, len(ids))

        n, radius = self._parameters.space.n, self._parameters.radius
        space = VectorSpace.learn(texts, n=n, max_ngrams=_NGRAMS_KEPT)
        self._parameters = ClusteringParameters(space, radius)
        found = median_shift(texts, space, counts=counts, radius=radius, progress=advance)
        return {id: ids[centroid] for id, centroid in zip(ids, found, strict=True)}

    def _texts_in_use(self) -> Iterator[Row]:
        """Yield the id, label, values and number of fields of each text, in short transactions."""
        id, last_id = field_texts.c.id, 0
        uses = sa.select(sa.func.count()).where(fields.c.text_id == id).scalar_subquery()
        query = sa.select(id, field_texts.c.label, field_texts.c.options, uses.label("uses"))
        while True:
            with self._database.reading() as connection:
                rows = connection.execute(query.where(id > last_id).order_by(id).limit(_ROWS)).all()
            if not rows:
                return
            yield from (row for row in rows if row.uses)
            last_id = rows[-1].id

    def _write(self, centroids: dict[int, int]) -> None:
        with self._writing() as connection:
            learned = {"size": len(centroids), "data": dump(self._parameters)}
            connection.execute(clusterings.update().filter_by(id=self._id), learned)
        shared = {"clustering_id": self._id, "inserted": False}
        for batch in batches(centroids, _ROWS):
            rows = [{"text_id": id, "centroid_id": centroids[id], **shared} for id in batch]
            with self._writing() as connection:
                connection.execute(members.insert(), rows)
            if len(batch) == _ROWS:
                let_others_write()

    def _catch_up(self) -> bool:
        """Place some of the texts that came meanwhile. After the last, swap and return True."""
        with self._writing() as connection:
            index = FieldIndex(connection, self._id, self._parameters)
            texts = self._unclustered(connection, _IS_USED)
            for id, text in texts.items():
                index.join_cluster(id, PostingLists(connection, text))
            if len(texts) < _TEXTS:
                connection.execute(clusterings.delete().where(clusterings.c.id < self._id))
                connection.execute(clusterings.update().filter_by(id=self._id), {"ready": True})
            return len(texts) < _TEXTS

    def _delete_leftovers(self) -> bool:
        """Delete some old members, or texts that no field has. Return whether more may be left."""
        with self._database.writing() as connection:
            if connection.scalar(sa.select(sa.func.max(clusterings.c.id))) != self._id:
                return False  # A later one may have read those texts. It will clean up itself.
            key = (members.c.clustering_id, members.c.text_id)
            old = sa.select(*key).where(members.c.clustering_id < self._id).limit(_ROWS)
            deletion = members.delete().where(sa.tuple_(*key).in_(old.correlate(None)))
            if connection.execute(deletion).rowcount == _ROWS:
                return True
            texts = self._unclustered(connection, ~_IS_USED & ~_IS_MEANING_IN_USE)
            for id, text in texts.items():
                PostingLists(connection, text).remove(id)
            connection.execute(field_texts.delete().where(field_texts.c.id.in_(list(texts))))
            return len(texts) == _TEXTS

    def _unclustered(
        self, connection: sa.Connection, which: sa.ColumnElement[bool]
    ) -> dict[int, FieldText]:
        query = sa.select(field_texts).where(~self._is_clustered, which).limit(_TEXTS)
        return {row.id: FieldText(row.label, row.options) for row in connection.execute(query)}

    @contextmanager
    def _writing(self) -> Iterator[sa.Connection]:
        with self._database.writing() as connection:
            if not connection.scalar(sa.select(clusterings.c.id).filter_by(id=self._id)):
                raise _Overtaken
            yield connection
