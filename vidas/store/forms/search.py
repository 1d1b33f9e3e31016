"""Finds the stored forms that are most like a query.

Each field leads to its meaning, to its nearest texts and to their clusters. These and the query's
subject lead to a bounded number of forms, so the time does not grow with the store. The forms are
ranked roughly, by their meanings and the ids of their texts, and only the best are compared field
by field.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import sqlalchemy as sa

from vidas.forms.matching import SAME_MEANING, field_similarity
from vidas.forms.similarity import FieldText, Matching, Vector, cosine
from vidas.store.forms.index import FieldIndex, PostingLists
from vidas.store.forms.meanings import find_meanings, unpack_meanings
from vidas.store.forms.rows import Row
from vidas.store.schema import fields, forms, members

#: For each field: how many texts have their similarity estimated, and how many have it computed.
_ESTIMATED, _COMPUTED = 1000, 40
#: For each field: how many clusters are tried too, and how many members of each.
_CLUSTERS, _MEMBERS = 2, 15
#: Beyond the forms asked for: how many each field leads to, and how many are compared in full.
_FORMS, _FINALISTS = 400, 50
#: Having the query's subject counts as much as matching this share of its fields.
_SUBJECT_SHARE = 0.5

_CANDIDATES = (
    sa.select(forms.c.id, forms.c.text_ids, forms.c.meanings, forms.c.subject)
    .where(forms.c.gone_at.is_(None))
    .limit(sa.bindparam("limit"))
)
_BY_FIELD = _CANDIDATES.join_from(fields, forms).order_by(fields.c.form_id.desc())
_FORMS_WITH_TEXT = _BY_FIELD.where(fields.c.text_id == sa.bindparam("key"))
_FORMS_WITH_MEANING = _BY_FIELD.where(fields.c.meaning_id == sa.bindparam("key"))
_FORMS_WITH_SUBJECT = _CANDIDATES.filter_by(subject=sa.bindparam("key")).order_by(forms.c.id.desc())
_OLDEST_MEMBERS = (
    sa.select(members.c.text_id)
    .filter_by(clustering_id=sa.bindparam("clustering"), centroid_id=sa.bindparam("centroid"))
    .order_by(members.c.text_id)
    .limit(_MEMBERS)
)


@dataclass(frozen=True, slots=True)
class Query:
    """What to search for. Without meanings and subjects, the search goes by spelling alone."""

    texts: Sequence[FieldText]
    #: For each field, the names that the store may have for its meaning.
    meanings: Sequence[frozenset[str]]
    subjects: frozenset[str] = frozenset()

    @classmethod
    def by_spelling(cls, texts: Sequence[FieldText]) -> Query:
        """Return a query for the thesis's method."""
        return cls(texts, [frozenset()] * len(texts))

    def bonus(self, form: Row) -> float:
        """Return how many matching fields a form's subject is worth."""
        return _SUBJECT_SHARE * len(self.texts) if form.subject in self.subjects else 0


def search(index: FieldIndex, query: Query, *, threshold: float, limit: int) -> dict[int, Matching]:
    """Return the ids of the best forms, the best first, each with how its fields match."""
    vectors = [index.parameters.space.vector(text) for text in query.texts]
    finalists = _finalists(index, query, vectors, threshold, limit)
    stored = index.vectors({id for form in finalists for id, _ in _fields(form)})
    spellings = [{id: cosine(vector, other) for id, other in stored.items()} for vector in vectors]
    ranked = []
    for form in finalists:
        own = _fields(form)
        table = [
            [field_similarity(meanings, meaning, spelling[id]) for id, meaning in own]
            for meanings, spelling in zip(query.meanings, spellings, strict=True)
        ]
        if (matching := Matching.best(table, threshold)).pairs:
            matched, *closeness = matching.rank
            ranked.append(((matched + query.bonus(form), *closeness, form.id), matching))
    return {int(rank[-1]): matching for rank, matching in heapq.nlargest(limit, ranked)}


def _fields(form: Row) -> list[tuple[int, str | None]]:
    """Return the id of the text, and the meaning, of each of a candidate's fields."""
    text_ids = form.text_ids.split()
    meanings = unpack_meanings(form.meanings, len(text_ids))
    return list(zip(map(int, text_ids), meanings, strict=True))


def _finalists(
    index: FieldIndex, query: Query, vectors: Sequence[Vector], threshold: float, limit: int
) -> list[Row]:
    """Return the forms that are worth comparing in full."""
    connection, room, stored = index.connection, _FORMS + limit, index.find(query.texts)
    meaning_ids = find_meanings(connection, (name for names in query.meanings for name in names))
    candidates = _forms(connection, _FORMS_WITH_SUBJECT, sorted(query.subjects), room)
    for id in meaning_ids.values():
        candidates |= _forms(connection, _FORMS_WITH_MEANING, [id], room)
    # For each stored text, how like each of the query's fields it is spelt.
    spellings: dict[int, dict[int, float]] = defaultdict(dict)
    with_meaning: dict[str | None, list[int]] = defaultdict(list)
    for field, (text, vector) in enumerate(zip(query.texts, vectors, strict=True)):
        estimates = PostingLists(connection, text).neighbours(_ESTIMATED)
        nearest = list(estimates)[:_COMPUTED] + ([stored[text]] if text in stored else [])
        computed = _similarities(index, vector, nearest, threshold)
        matching = [id for id, value in computed.items() if value >= threshold]
        matching.sort(key=lambda id: (-computed[id], id))
        candidates |= _forms(connection, _FORMS_WITH_TEXT, matching, room)
        for id in matching:
            spellings[id][field] = computed[id]
        for id in estimates.keys() - computed.keys():
            spellings[id][field] = estimates[id]
        for meaning in query.meanings[field]:
            with_meaning[meaning].append(field)

    @cache
    def worth(id: int, meaning: str | None) -> list[tuple[int, float]]:
        """Return what a stored field is worth as a match for each of the query's fields."""
        spelt = dict.fromkeys(with_meaning[meaning], 0.0) | spellings[id]
        alike = ((n, field_similarity(query.meanings[n], meaning, s)) for n, s in spelt.items())
        # Words share fewer keys than bigrams, so a low estimate may still be a match.
        return [(n, min(1, value / threshold) ** 2 * (1 + value)) for n, value in alike]

    def rough_rank(form: Row) -> tuple[float, int, int]:
        """Return what a form's fields are worth. Of equal forms, a smaller or newer one wins."""
        own = _fields(form)
        best: dict[int, float] = {}
        for id, meaning in own:
            for field, value in worth(id, meaning):
                if value > best.get(field, 0):
                    best[field] = value
        # A form cannot match more fields than it has.
        total = sum(sorted(best.values())[-len(own) :])
        return total and total + (1 + SAME_MEANING) * query.bonus(form), -len(own), form.id

    with_fields = (form for form in candidates.values() if form.text_ids)
    return heapq.nlargest(limit + _FINALISTS, with_fields, key=rough_rank)


def _similarities(
    index: FieldIndex, vector: Vector, nearest: list[int], threshold: float
) -> dict[int, float]:
    """Return the similarity to some texts, their centroids and the best clusters' members."""

    def compare(ids: set[int]) -> dict[int, float]:
        return {id: cosine(vector, other) for id, other in index.vectors(ids).items()}

    centroids, others = compare(set(index.centroids(nearest).values())), set(nearest)
    for centroid in heapq.nlargest(_CLUSTERS, centroids, key=lambda id: (centroids[id], -id)):
        if centroids[centroid] >= threshold:
            cluster = {"clustering": index.clustering_id, "centroid": centroid}
            others.update(index.connection.scalars(_OLDEST_MEMBERS, cluster))
    return centroids | compare(others)


def _forms(
    connection: sa.Connection, query: sa.Executable, keys: Sequence[object], limit: int
) -> dict[int, Row]:
    """Return the newest forms that a query finds for each key in turn, up to `limit` in all."""
    found: dict[int, Row] = {}
    for key in keys:
        if (room := limit - len(found)) <= 0:
            break
        found.update((r.id, r) for r in connection.execute(query, {"key": key, "limit": room}))
    return found
