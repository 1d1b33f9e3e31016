"""Reads the clusters of the stored fields."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from vidas.forms.similarity import normalize
from vidas.store.forms.records import Cluster
from vidas.store.forms.rows import Row, clean
from vidas.store.schema import clusterings, field_texts, fields, forms, members

_CURRENT_CLUSTERING = sa.select(clusterings.c.id).where(clusterings.c.ready).scalar_subquery()
_IS_CURRENT = members.c.clustering_id == _CURRENT_CLUSTERING
_SIZE = sa.func.count().label("size")
_LABELS_SHOWN, _SITES_SHOWN = 8, 20


class Clusters:
    """A field is in the cluster of its text. With `by_meaning`, that of its meaning comes first."""

    #: The fields, with what `id` needs.
    fields = fields.outerjoin(members, _IS_CURRENT & (members.c.text_id == fields.c.text_id))

    def __init__(self, *, by_meaning: bool) -> None:
        by_text = members.c.centroid_id
        #: The id of a field's cluster.
        self.id = sa.func.coalesce(fields.c.meaning_id, by_text) if by_meaning else by_text

    def count(self, connection: sa.Connection) -> int:
        """Return how many clusters have a field."""
        return connection.scalar(self._select(sa.func.count(self.id.distinct()))) or 0

    def largest(
        self, connection: sa.Connection, *, offset: int, limit: int, text: str | None = None
    ) -> list[Cluster]:
        """Return the clusters with the most fields. `text` must be in a label or the meaning."""
        query = self._select(self.id, _SIZE).group_by(self.id).order_by(_SIZE.desc(), self.id)
        if text and text.strip():
            has_text = field_texts.c.label.contains(normalize(text) or clean(text), autoescape=True)
            # A meaning, such as "check-in date", is stored with its punctuation.
            as_typed = clean(text).strip().lower()
            named = sa.func.lower(field_texts.c.label).contains(as_typed, autoescape=True)
            texts = sa.select(field_texts.c.id).where(has_text | named)
            matches = fields.c.text_id.in_(texts) | self.id.in_(texts)
            query = query.having(sa.func.max(sa.case((matches, 1), else_=0)) == 1)
        sizes = dict(connection.execute(query.offset(offset).limit(limit)).all())
        return self._describe(connection, sizes)

    def find(self, connection: sa.Connection, id: int) -> Cluster | None:
        """Return a cluster, or None if no field is in it."""
        size = connection.scalar(self._select(_SIZE).where(self.id == id))
        return self._describe(connection, {id: size})[0] if size else None

    def members(
        self, connection: sa.Connection, id: int, *, offset: int, limit: int
    ) -> Sequence[Row]:
        """Return the form id and the number of some of a cluster's fields."""
        key = fields.c.form_id, fields.c.number
        query = self._select(*key).where(self.id == id).order_by(*key)
        return connection.execute(query.offset(offset).limit(limit)).all()

    def sites(self, connection: sa.Connection, id: int) -> tuple[list[tuple[str, int]], int]:
        """Return the sites with the most of a cluster's fields, and how many sites have any."""
        site, is_member = forms.c.site, self.id == id
        sizes = self._select(site, _SIZE).where(is_member).group_by(site)
        rows = connection.execute(sizes.order_by(_SIZE.desc(), site).limit(_SITES_SHOWN))
        count = connection.scalar(self._select(sa.func.count(site.distinct())).where(is_member))
        return [(name, size) for name, size in rows], count or 0

    def _select(self, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
        """Return a query of the clustered fields of the forms that are not gone."""
        query = sa.select(*columns).select_from(self.fields.join(forms))
        return query.where(forms.c.gone_at.is_(None), self.id.is_not(None))

    def _describe(self, connection: sa.Connection, sizes: Mapping[int, int]) -> list[Cluster]:
        ids, label = list(sizes), field_texts.c.label
        label_counts: dict[int, Counter[str]] = defaultdict(Counter)
        type_counts: dict[int, Counter[str]] = defaultdict(Counter)
        modified = set()
        groups = self.id, label, fields.c.type, members.c.inserted
        breakdown = self._select(*groups, _SIZE).where(self.id.in_(ids))
        breakdown = breakdown.join(field_texts, field_texts.c.id == fields.c.text_id)
        for id, text, type, is_inserted, count in connection.execute(
            breakdown.group_by(*groups).order_by(label)
        ):
            label_counts[id][text] += count
            if type:
                type_counts[id][type] += count
            if is_inserted:
                modified.add(id)
        centroids = sa.select(field_texts.c.id, label).where(field_texts.c.id.in_(ids))
        labels = dict(connection.execute(centroids).all())
        return [
            Cluster(
                id=id,
                label=labels[id],
                size=sizes[id],
                members=tuple(text for text, _ in label_counts[id].most_common(_LABELS_SHOWN)),
                type=max(sorted(type_counts[id]), key=type_counts[id].__getitem__, default=None),
                modified=id in modified,
            )
            for id in ids
        ]
