"""Finding the elements that might replace a query's rows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from vidas.documents.page import Element, Scope, element_hit, lineage, texts_under
from vidas.documents.query import Expression, are_nested, rows_of, sample_evenly
from vidas.documents.tokens import own_words
from vidas.repair.edits import find_edits
from vidas.repair.new_pages import NewPages, ScoringContext
from vidas.repair.seeds import find_seeds
from vidas.repair.target import RepairTarget
from vidas.repair.time_limit import checkpoint
from vidas.repair.tree_matching import clustered_tree_matching, subtree_similarity, tree_of
from vidas.repair.weights import ROWS
from vidas.repair.writer import SelectorWriter, cheapest_by_elements, cheapest_first

#: The queries under this many sets of rows are tried.
_MAX_SETS = 6
#: Selectors that agree on one page may differ on the next, so a set is written in this many ways.
_MAX_WAYS = 6
#: A set of more rows than this is written in one way: some take XPath quadratic time.
_MANY_ROWS = 1000
#: So many texts of this length, kept from the old rows, tell where the rows are now.
_TEXTS_TO_TELL, _TELLING_LENGTH = 3, 8


@dataclass(frozen=True, slots=True)
class Rows:
    """An expression that may find a query's rows, with the rows that it finds."""

    expression: Expression
    scopes: tuple[Scope, ...]
    #: How like the old rows they are, before the queries under them are tried.
    likeness: float
    #: Whether the expression is the query with the names that surely replaced its own.
    is_rename: bool = False


def find_renamed_rows(target: RepairTarget, new: NewPages) -> Rows | None:
    """Return the rows that the query finds under its new names, if it is sure what those are."""
    refused = [rows_of(rejected, new.scopes) for rejected in target.rejected if rejected]
    for edit in find_edits(target, new.scopes):
        scopes = rows_of(edit.expression, new.scopes) if edit.is_sure else []
        if scopes and scopes not in refused and not _miss_old_texts(target, scopes, new):
            return Rows(edit.expression, tuple(scopes), edit.likeness, is_rename=True)
    return None


def _miss_old_texts(target: RepairTarget, rows: Sequence[Scope], new: NewPages) -> bool:
    """Return whether the pages still have texts of the old rows, and mostly not in these."""
    kept = {text for scope in new.scopes for text in _wording(scope) if text in target.own_texts}
    inside = {text for row in rows for text in _wording(row)}
    return len(kept) >= _TEXTS_TO_TELL and 2 * len(kept & inside) < len(kept)


def _wording(scope: Scope) -> list[str]:
    return [text.value for text in texts_under(scope.element) if len(text.value) >= _TELLING_LENGTH]


def is_stale(target: RepairTarget, row: Scope) -> bool:
    """Return whether all that a row says stood outside the rows on the old pages."""
    texts = [text.value for text in texts_under(row.element, 30)]
    return bool(texts) and target.other_texts.issuperset(texts)


def find_rows(target: RepairTarget, new: NewPages) -> list[Rows]:
    """Return sets of elements around where the rows' values seem to have gone, likeliest first."""
    seen = {tuple(rows_of(rejected, new.scopes)) for rejected in target.rejected if rejected}
    found = []
    for expression in _expressions(target, new):
        checkpoint()
        scopes = tuple(rows_of(expression, new.scopes))
        is_new = scopes and scopes not in seen and not are_nested(scopes)
        if is_new and not target.is_partly_outside([row.element for row in scopes]):
            found.append(Rows(expression, scopes, _likeness(target, scopes, len(new.scopes))))
        seen.add(scopes)
    return sorted(found, key=lambda rows: -rows.likeness)[:_MAX_SETS]


def _expressions(target: RepairTarget, new: NewPages) -> list[Expression]:
    """Return selectors for the elements around the seeds of the values, least brittle first."""
    words = frozenset(target.words)
    writer = cache(lambda scope: SelectorWriter(scope.element, words, positions=False))
    around = _elements_around_seeds(target, NewPages(new.scopes[:2]))
    drafts = (draft for element, scope in around.items() for draft in writer(scope).drafts(element))
    costs: dict[Expression, float] = {}
    for elements, ways in cheapest_by_elements(drafts, _MAX_WAYS).items():
        if len(elements) <= target.usual.most_plausible:
            limit = 1 if len(elements) > _MANY_ROWS else _MAX_WAYS
            costs |= {draft.taking(""): draft.cost for draft in ways[:limit]}
    costs |= {edit.expression: edit.cost for edit in find_edits(target, new.scopes)}
    return cheapest_first(costs)


def _elements_around_seeds(target: RepairTarget, new: NewPages) -> dict[Element, Scope]:
    found: dict[Element, Scope] = {}
    for leaf in [leaf for leaf in target.leaves if leaf.hits][:6]:
        for index, seed in find_seeds(ScoringContext(leaf, new))[:3]:
            scope = new.scopes[index]
            found |= dict.fromkeys(lineage(seed.element, 7, below=scope.element), scope)
    return found


def _likeness(target: RepairTarget, scopes: Sequence[Scope], pages: int) -> float:
    old = [hit.element for hit in target.hits[:10]]
    new = [scope.element for scope in sample_evenly(scopes)[:10]]
    # Clustered matching hardly minds a cell more or less, and minds a different make-up a lot.
    model = tree_of(old[-1]).unlabelled()
    clustered = fmean(clustered_tree_matching(model, tree_of(row).unlabelled()) for row in new)
    simple = fmean(subtree_similarity(old[-1], row) for row in new)
    features = {
        "subtree": (clustered + simple) / 2,
        "shared_word": bool(own_words(old[-1]) & own_words(new[-1])),
        "variety": len({element_hit(row).value for row in new}) / len(new),
        "count_differs": target.usual.disparity(len(scopes) / pages),
        "size_differs": abs(math.log(fmean(map(_size, new)) / fmean(map(_size, old)))),
    }
    return sum(ROWS[name] * value for name, value in features.items())


def _size(row: Element) -> int:
    return 1 + sum(1 for _ in texts_under(row, 500))
