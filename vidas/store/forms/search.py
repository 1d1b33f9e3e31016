"""Finds the stored forms that are most like a list of fields.

Each field leads to its nearest texts and their clusters, and these to a bounded number of forms,
so the time does not grow with the store. The forms are ranked roughly, by the ids of their texts,
and only the best are compared field by field.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from vidas.forms.similarity import FieldText, Matching, Vector, cosine
from vidas.store.forms.index import FieldIndex, PostingLists
from vidas.store.schema import fields, forms, members

#: For each field: how many texts have their similarity estimated, and how many have it computed.
_ESTIMATED, _COMPUTED = 1000, 40
#: For each field: how many clusters are tried too, and how many members of each.
_CLUSTERS, _MEMBERS = 2, 15
#: Beyond the forms asked for: how many each field leads to, and how many are compared in full.
_FORMS, _FINALISTS = 400, 50

_FORMS_WITH_TEXT = (
    sa.select(forms.c.id, forms.c.text_ids)
    .join_from(fields, forms)
    .where(fields.c.text_id == sa.bindparam("text"), forms.c.gone_at.is_(None))
    .order_by(fields.c.form_id.desc())
    .limit(sa.bindparam("limit"))
)
_OLDEST_MEMBERS = (
    sa.select(members.c.text_id)
    .filter_by(clustering_id=sa.bindparam("clustering"), centroid_id=sa.bindparam("centroid"))
    .order_by(members.c.text_id)
    .limit(_MEMBERS)
)


def search(
    index: FieldIndex, query: Sequence[FieldText], *, threshold: float, limit: int
) -> dict[int, Matching]:
    """Return the ids of the best forms, the best first, each with how its fields match."""
    vectors = [index.parameters.space.vector(text) for text in query]
    finalists = _finalists(index, query, vectors, threshold, limit)
    stored = index.vectors({id for text_ids in finalists.values() for id in text_ids})
    rows = [{id: cosine(vector, other) for id, other in stored.items()} for vector in vectors]
    matchings = {
        form: Matching.best([[row[id] for id in text_ids] for row in rows], threshold)
        for form, text_ids in finalists.items()
    }
    best = heapq.nlargest(limit, matchings, key=lambda form: (matchings[form].rank, form))
    return {form: matchings[form] for form in best}


def _finalists(
    index: FieldIndex,
    query: Sequence[FieldText],
    vectors: Sequence[Vector],
    threshold: float,
    limit: int,
) -> dict[int, list[int]]:
    """Return the forms that are worth comparing in full, each with the ids of its texts."""
    stored = index.find(query)
    candidates: dict[int, str] = {}
    # For each stored text, what it is worth as a match for each of the query's fields.
    worth: dict[int, dict[int, float]] = defaultdict(dict)
    for field, (text, vector) in enumerate(zip(query, vectors, strict=True)):
        estimates = PostingLists(index.connection, text).neighbours(_ESTIMATED)
        nearest = list(estimates)[:_COMPUTED] + ([stored[text]] if text in stored else [])
        computed = _similarities(index, vector, nearest, threshold)
        matching = {id: value for id, value in computed.items() if value >= threshold}
        candidates |= _forms_with(index.connection, matching, _FORMS + limit)
        for id, similarity in matching.items():
            worth[id][field] = 1 + similarity
        for id in estimates.keys() - computed.keys():
            # Words share fewer keys than bigrams, so a low estimate may still be a match.
            worth[id][field] = min(1, estimates[id] / threshold) ** 2 * (1 + estimates[id])

    def rough_rank(form: int) -> tuple[float, int, int]:
        """Return what a form's texts are worth. Of equal forms, a smaller or newer one wins."""
        text_ids = candidates[form].split()
        best: dict[int, float] = {}
        for id in text_ids:
            for field, value in worth[int(id)].items():
                if value > best.get(field, 0):
                    best[field] = value
        # A form cannot match more fields than it has.
        return sum(sorted(best.values())[-len(text_ids) :]), -len(text_ids), form

    chosen = heapq.nlargest(limit + _FINALISTS, candidates, key=rough_rank)
    return {form: [int(id) for id in candidates[form].split()] for form in chosen}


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


def _forms_with(
    connection: sa.Connection, similarities: dict[int, float], limit: int
) -> dict[int, str]:
    """Return the newest forms that have the most similar of these texts, with their `text_ids`."""
    found: dict[int, str] = {}
    for text in sorted(similarities, key=lambda id: (-similarities[id], id)):
        if (room := limit - len(found)) <= 0:
            break
        found.update(connection.execute(_FORMS_WITH_TEXT, {"text": text, "limit": room}).all())
    return found
