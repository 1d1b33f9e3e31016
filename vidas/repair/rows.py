"""Finding the elements that might replace a query's rows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from vidas.documents.page import Element, Scope, element_hit, lineage, texts_under
from vidas.documents.query import Expression, are_nested, rows_of, sample_evenly
from vidas.documents.tokens import own_words
from vidas.repair.new_pages import NewPages, ScoringContext
from vidas.repair.seeds import seeds
from vidas.repair.target import RepairTarget
from vidas.repair.tree_matching import (
    clustered_tree_matching,
    subtree_similarity,
    tree_of,
)
from vidas.repair.writer import SelectorWriter, cheapest_first, steadiest

#: The queries under this many sets of rows are tried.
_TRIALS = 6
#: Selectors that agree on one page may differ on the next, so each set is written in this many ways.
_WAYS = 6
#: A set of more rows than this is written in one way: some take XPath quadratic time.
_MANY = 1000


@dataclass(frozen=True, slots=True)
class Rows:
    expression: Expression
    scopes: tuple[Scope, ...]
    #: How like the old rows they are, before the queries under them are tried.
    likeness: float


def search_rows(target: RepairTarget, scene: NewPages) -> list[Rows]:
    """Sets of elements around the places where the rows' values seem to have gone, likeliest first."""
    written: dict[Expression, float] = {}
    writer = cache(
        lambda scope: SelectorWriter(scope.element, frozenset(target.words), positions=False)
    )
    drafts = (
        draft
        for scope, element in _enclosures(target, scene)
        for draft in writer(scope).drafts(element)
    )
    for elements, ways in steadiest(drafts, _WAYS).items():
        if len(elements) <= target.usual.most_plausible:
            written |= {
                draft.taking(""): draft.cost
                for draft in ways[: 1 if len(elements) > _MANY else None]
            }
    refused = {
        tuple(rows_of(expression, scene.scopes)) for expression in target.rejected if expression
    }
    found: dict[tuple[Scope, ...], Rows | None] = dict.fromkeys(refused)
    for expression in cheapest_first(written):
        scopes = tuple(rows_of(expression, scene.scopes))
        if scopes and scopes not in found:
            found[scopes] = (
                None
                if are_nested(scopes)
                else Rows(expression, scopes, _likeness(target, scene, scopes))
            )
    return sorted(filter(None, found.values()), key=lambda rows: -rows.likeness)[:_TRIALS]


def _enclosures(target: RepairTarget, scene: NewPages) -> list[tuple[Scope, Element]]:
    found: dict[Element, Scope] = {}
    few = NewPages(scene.scopes[:2])
    for leaf in [leaf for leaf in target.leaves if leaf.hits][:6]:
        for index, seed in seeds(ScoringContext(leaf, few))[:3]:
            scope = few.scopes[index]
            found |= dict.fromkeys(lineage(seed.element, 7, below=scope.element), scope)
    return [(scope, element) for element, scope in found.items()]


def _likeness(target: RepairTarget, scene: NewPages, scopes: tuple[Scope, ...]) -> float:
    old, new = (
        [hit.element for hit in target.hits[:10]],
        [scope.element for scope in sample_evenly(scopes)[:10]],
    )
    count = target.usual.disparity(len(scopes) / len(scene.scopes))
    size = abs(math.log(fmean(map(_size, new)) / fmean(map(_size, old))))
    # Clustered matching hardly minds a cell more or less, and minds a different make-up a lot.
    shape = tree_of(old[-1])._replace(label="")
    form = fmean(
        clustered_tree_matching(shape, tree_of(element)._replace(label="")) for element in new
    )
    form = (form + fmean(subtree_similarity(old[-1], element) for element in new)) / 2
    words = bool(own_words(old[-1]) & own_words(new[-1]))
    varied = len({element_hit(element).value for element in new}) / len(new)
    return 2 * form + words + 2 * varied - 1.2 * count - 1.5 * size


def _size(row: Element) -> int:
    return 1 + sum(1 for _ in texts_under(row, 500))
