"""The stored forms that are most like a list of fields, in a time that does not grow with the store.

Each field leads to its nearest wordings and their clusters, and these to a bounded number of forms. The forms are
weighed roughly, by the ids of their wordings, and only the best are compared field by field.
"""

from __future__ import annotations

import heapq
from collections.abc import Sequence

import sqlalchemy as sa

from vidas.forms.matching import Pairing
from vidas.forms.similarity import Vector, Wording, cosine
from vidas.store.forms.clusters import Index
from vidas.store.forms.postings import Postings
from vidas.store.schema.forms import fields, forms, members

#: For each field: the wordings whose similarity is guessed and is computed, the clusters and the members of each that
#: are tried too, and the forms that are weighed.
_GUESSED, _COMPUTED, _CLUSTERS, _MEMBERS, _FORMS = 1000, 40, 2, 15, 400
#: The forms that are compared field by field, beyond those that were asked for.
_FINALISTS = 50

_HAVING = (
    sa.select(forms.c.id, forms.c.wordings)
    .join_from(fields, forms)
    .where(fields.c.wording_id == sa.bindparam("wording"), forms.c.gone_at.is_(None))
    .order_by(fields.c.form_id.desc())
    .limit(sa.bindparam("most"))
)
_MEMBERS_OF = (
    sa.select(members.c.wording_id)
    .where(
        members.c.clustering_id == sa.bindparam("clustering"),
        members.c.centroid_id == sa.bindparam("centroid"),
    )
    .order_by(members.c.wording_id)
    .limit(_MEMBERS)
)


def search(
    index: Index, query: Sequence[Wording], *, threshold: float, limit: int
) -> list[tuple[int, Pairing]]:
    """The ids of the best forms, each with how its fields match."""
    vectors = [index.geometry.space.vector(wording) for wording in query]
    stored = index.find(query)
    candidates: dict[int, str] = {}
    hopes: dict[int, list[tuple[int, float]]] = {}
    for place, (wording, vector) in enumerate(zip(query, vectors, strict=True)):
        guessed = Postings(index.connection, wording).neighbours(_GUESSED)
        nearest = [*list(guessed)[:_COMPUTED], *([stored[wording]] if wording in stored else [])]
        computed = _similarities(index, vector, nearest, threshold)
        matching = {
            id: similarity for id, similarity in computed.items() if similarity >= threshold
        }
        candidates |= _forms_with(index.connection, matching, _FORMS + limit)
        # Words share fewer keys than bigrams, so a guess falls short.
        chances = {
            id: min(1, guess / threshold) ** 2 * (1 + guess)
            for id, guess in guessed.items()
            if id not in computed
        }
        for id, hope in (
            chances | {id: 1 + similarity for id, similarity in matching.items()}
        ).items():
            hopes.setdefault(id, []).append((place, hope))

    def promise(form: int) -> tuple[float, int, int]:
        best: dict[int, float] = {}
        own = candidates[form].split()
        for id in own:
            for place, hope in hopes.get(int(id), ()):
                if hope > best.get(place, 0):
                    best[place] = hope
        return sum(sorted(best.values())[-len(own) :]), -len(own), form

    best = heapq.nlargest(limit + _FINALISTS, candidates, key=promise)
    finalists = {form: [int(id) for id in candidates[form].split()] for form in best}
    theirs = index.vectors({id for own in finalists.values() for id in own})
    columns = {id: [cosine(vector, other) for vector in vectors] for id, other in theirs.items()}
    paired = [
        (form, Pairing.best(list(zip(*(columns[id] for id in own), strict=True)), threshold))
        for form, own in finalists.items()
    ]
    return heapq.nlargest(limit, paired, key=lambda pair: (pair[1].rank, pair[0]))


def _similarities(
    index: Index, vector: Vector, nearest: list[int], threshold: float
) -> dict[int, float]:
    """To these wordings, to their centroids, and to the oldest members of the clusters that match best."""
    centroids = {
        id: cosine(vector, v)
        for id, v in index.vectors(set(index.centroids(nearest).values())).items()
    }
    others = set(nearest)
    for centroid in heapq.nlargest(_CLUSTERS, centroids, key=lambda id: (centroids[id], -id)):
        if centroids[centroid] >= threshold:
            others.update(
                index.connection.scalars(
                    _MEMBERS_OF, {"clustering": index.clustering, "centroid": centroid}
                )
            )
    return centroids | {id: cosine(vector, other) for id, other in index.vectors(others).items()}


def _forms_with(
    connection: sa.Connection, similarities: dict[int, float], most: int
) -> dict[int, str]:
    """By id, the wordings of the newest forms that have one of these, the most similar first."""
    found: dict[int, str] = {}
    for wording in sorted(similarities, key=lambda id: (-similarities[id], id)):
        if len(found) >= most:
            break
        found.update(
            connection.execute(_HAVING, {"wording": wording, "most": most - len(found)}).all()
        )
    return found
