"""Evidence from what the hits' kind of element held on the old pages: the query's values, or something else."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from vidas.documents.labels import label_of
from vidas.documents.page import (
    Element,
    Hit,
    Scope,
    element_hit,
    lineage,
    normalize_text,
    text_hits,
)
from vidas.documents.query import Expression
from vidas.documents.tokens import TokenSet
from vidas.repair.evidence.judge import Evidence, Sign
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.page_index import Kind, index_of

#: Elements that held the query's values on several pages. On one, two fields may well have been equal by chance.
TWIN, _CHANCE_TWIN = 3.5, 0.5
#: Elements that held something else, and are taken to hold it still.
_RIVAL = 5.0
#: From this share on, what was held counts as the same values.
_ALIKE = 0.7
#: Elements of one kind beyond these add cost and no evidence.
_FORERUNNERS = 60


def weigh(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    scope, hits = judge.scene.filled(column, 1)[0]
    kinds = [index_of(scope.page).kinds.get(hit.element, ()) for hit in hits]
    kind, count = Counter(kinds).most_common(1)[0]
    model = hits[kinds.index(kind)]
    likenesses, is_shared = [], False
    for old_scope, old in judge.target.filled[:5]:
        members = index_of(old_scope.page).members.get(kind, [])
        members = [element for element in members if _is_within(element, old_scope)][:_FORERUNNERS]
        if values := [
            value for element in members for value in _read_like(model, element) if value
        ]:
            wording = TokenSet(hit.value for hit in old)
            likenesses.append(wording.likeness(TokenSet(values)))
            is_shared |= any(wording.covers(value) >= 0.5 for value in values)
    if likenesses and fmean(likenesses) >= _ALIKE:
        is_proven = len(likenesses) > 1 or kind == judge.target.survey.kinds.get(
            judge.target.hits[0].element
        )
        weight = (TWIN if is_proven else _CHANCE_TWIN) * count / len(hits)
        yield Evidence(
            Sign.TWIN, weight, "on the old pages such elements held the same values", True
        )
    elif likenesses and not is_shared:
        yield Evidence(
            Sign.RIVAL,
            -_RIVAL * count / len(hits),
            "on the old pages such elements held something else",
        )


def try_on_old_pages(
    judge: ScoringContext, expression: Expression, column: Column
) -> Iterator[Evidence]:
    """Where kinds have changed, or are shared with other fields, see whose values the selector itself read before."""
    target = judge.target
    if expression == target.query.expression or target.usual.is_link:
        return
    cells = [
        (scope, old, hits)
        for scope, old in target.cells[:14]
        if (hits := target.usual.read(expression, scope))
    ]
    if cells and not any(old for _, old, _ in cells):
        yield Evidence(
            Sign.RIVAL, -math.inf, "the old pages had it too, wherever the query found nothing"
        )
        return
    shares = [_overlap(old, hits) for _, old, hits in cells if old]
    if len(shares) > 1 and fmean(shares) >= _ALIKE:
        yield Evidence(
            Sign.TWIN, TWIN, "on the old pages it gives the same values as the query", True
        )
    elif shares and not any(shares):
        # A loose selector may find anything on one page of another design.
        if len(cells) < 3 and _kinds(cells[0][0], cells[0][2]).isdisjoint(
            _kinds(*judge.scene.filled(column, 1)[0])
        ):
            return
        labels = {
            label.key if (label := label_of(hits[0], scope.element)) else ""
            for scope, _, hits in cells
        }
        if not (now := judge.scene.label_of(column)) or now.key in labels:
            yield Evidence(Sign.RIVAL, -_RIVAL, "on the old pages it reads something else")


def _overlap(first: Sequence[Hit], second: Sequence[Hit]) -> float:
    ours, theirs = {hit.value for hit in first}, {hit.value for hit in second}
    return len(ours & theirs) / len(ours | theirs)


def _kinds(scope: Scope, hits: Sequence[Hit]) -> set[Kind | None]:
    return {index_of(scope.page).kinds.get(hit.element) for hit in hits}


def _is_within(element: Element, scope: Scope) -> bool:
    return scope.is_page or scope.element in lineage(element)


def _read_like(model: Hit, element: Element) -> list[str]:
    """The same part of `element` as `model` is of its own."""
    if model.attribute:
        return [normalize_text(element.get(model.attribute, ""))]
    return [hit.value for hit in (text_hits(element) if model.is_text else [element_hit(element)])]
