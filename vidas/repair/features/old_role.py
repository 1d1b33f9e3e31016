"""What such elements held on the old pages: the query's values, or something else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from vidas.documents.labels import key_of, label_of
from vidas.documents.page import Element, Hit, Scope, attribute_hit, element_hit, lineage, text_hits
from vidas.documents.query import Expression
from vidas.documents.tokens import TokenSet
from vidas.repair.features import Evidence
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.page_index import Kind, index_of
from vidas.repair.weights import OLD_ROLE

#: Elements of one kind beyond these add cost and no evidence.
_MAX_ELEMENTS = 60


def measure(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    """Yield the evidence of what the hits' commonest kind of element held on the old pages."""
    target = context.target
    if target.usual.is_link:
        return
    scope, hits = context.new.filled(column, 1)[0]
    kinds = _kinds(scope, hits)
    kind, count = Counter(kinds).most_common(1)[0]
    example, share = hits[kinds.index(kind)], count / len(hits)
    likenesses, is_shared = [], False
    for old_scope, old_hits in target.filled[:5]:
        held = (hit for e in _elements_of(kind, old_scope) for hit in _hits_like(example, e))
        if values := [hit.value for hit in held if hit.value]:
            old = TokenSet(hit.value for hit in old_hits)
            likenesses.append(old.likeness(TokenSet(values)))
            is_shared |= any(old.covers(value) >= OLD_ROLE["shared"] for value in values)
    if likenesses and fmean(likenesses) >= OLD_ROLE["same"]:
        is_proven = len(likenesses) > 1 or kind == target.index.kinds.get(target.hits[0].element)
        yield Evidence(
            {"same_role": share} if is_proven else {"same_role_once": share},
            "on the old pages such elements held the same values",
            identifies=True,
        )
    elif likenesses and not is_shared:
        yield Evidence({"other_role": share}, "on the old pages such elements held something else")


def measure_selector(
    context: ScoringContext, expression: Expression, column: Column
) -> Iterator[Evidence]:
    """Yield the evidence of what `expression` itself reads on the old pages.

    This is slower than `measure`, but works where kinds have changed or other fields share them.
    """
    target = context.target
    if expression == target.query.expression or target.usual.is_link:
        return
    cells = [
        (scope, old_hits, hits)
        for scope, old_hits in target.cells[:14]
        if (hits := target.usual.read(expression, scope))
    ]
    if not cells:
        return
    overlaps = [_overlap(old_hits, hits) for _, old_hits, hits in cells if old_hits]
    if not overlaps:
        note = "the old pages had it too, wherever the query found nothing"
        yield Evidence({"was_alternative": 1.0}, note)
    elif len(overlaps) > 1 and fmean(overlaps) >= OLD_ROLE["same"]:
        note = "on the old pages it gives the same values as the query"
        yield Evidence({"same_role": 1.0}, note, identifies=True)
    elif not any(overlaps) and _reads_the_same(context, [(s, h) for s, _, h in cells], column):
        yield Evidence({"other_role": 1.0}, "on the old pages it reads something else")


def _reads_the_same(
    context: ScoringContext, old_cells: Sequence[tuple[Scope, Sequence[Hit]]], column: Column
) -> bool:
    """Return whether a selector's hits on the old pages are the same thing as those on the new."""
    old_kinds, kinds = _kinds(*old_cells[0]), _kinds(*context.new.filled(column, 1)[0])
    if len(old_cells) < OLD_ROLE["min_scopes"] and set(old_kinds).isdisjoint(kinds):
        return False
    old_labels = {key_of(label_of(hits[0], scope.element)) for scope, hits in old_cells}
    label = context.new.common_label(column)
    return label is None or label.key in old_labels


def _overlap(first: Sequence[Hit], second: Sequence[Hit]) -> float:
    ours, theirs = {hit.value for hit in first}, {hit.value for hit in second}
    return len(ours & theirs) / len(ours | theirs)


def _kinds(scope: Scope, hits: Sequence[Hit]) -> list[Kind]:
    return [index_of(scope.page).kinds.get(hit.element, ()) for hit in hits]


def _elements_of(kind: Kind, scope: Scope) -> list[Element]:
    elements = index_of(scope.page).members.get(kind, [])
    return [e for e in elements if scope.is_page or scope.element in lineage(e)][:_MAX_ELEMENTS]


def _hits_like(example: Hit, element: Element) -> list[Hit]:
    """Return the same part of `element` as `example` is of its own."""
    if example.attribute:
        return [attribute_hit(element, example.attribute)]
    return list(text_hits(element)) if example.is_text else [element_hit(element)]
