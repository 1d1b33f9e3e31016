"""How alike two subtrees are: Simple Tree Matching and Clustered Tree Matching (the FAVE thesis, 2.3.1 and 3.3)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from vidas.documents.page import Element, lineage

#: Subtrees are cut to this many levels and this many children, which bounds the cost on any page.
_DEPTH, _WIDTH = 3, 10


class Tree(NamedTuple):
    label: str
    children: tuple[Tree, ...] = ()
    size: int = 1


def tree_of(element: Element, depth: int = _DEPTH) -> Tree:
    below = (
        tuple(tree_of(child, depth - 1) for child in islice(element.iterchildren("*"), _WIDTH))
        if depth
        else ()
    )
    return Tree(str(element.tag), below, 1 + sum(child.size for child in below))


@lru_cache(maxsize=1 << 14)
def simple_tree_matching(first: Tree, second: Tree) -> float:
    """The number of nodes in the largest matching that keeps order and levels (Selkow, 1977)."""
    return 1 + _align(first, second, simple_tree_matching) if first.label == second.label else 0


@lru_cache(maxsize=1 << 14)
def clustered_tree_matching(first: Tree, second: Tree) -> float:
    """From 0 to 1. A node weighs less the more siblings it has (Ferrara and Baumgartner, 2011).

    The paper divides each child's result by its number of siblings. Here the parent divides their sum, which is equal.
    """
    if first.label != second.label:
        return 0
    if not first.children or not second.children:
        return 1
    return _align(first, second, clustered_tree_matching) / max(
        len(first.children), len(second.children)
    )


def _align(first: Tree, second: Tree, weigh: Callable[[Tree, Tree], float]) -> float:
    """The heaviest pairing of the two trees' children that keeps their order."""
    row = [0.0] * (len(second.children) + 1)
    for child in first.children:
        above = row.copy()
        for j, other in enumerate(second.children, 1):
            row[j] = max(row[j - 1], above[j], above[j - 1] + weigh(child, other))
    return row[-1]


#: At most so many subtrees are tried for each of so many steps, which bounds the cost on any page.
_CANDIDATES, _STEPS = 120, 40
#: A vertical shift may insert this many levels between two steps of the path.
_MAX_SHIFT = 3
#: A step with no match this good is taken to have been removed.
_MIN_SIMILARITY = 0.45


def subtree_similarity(old: Element, new: Element) -> float:
    """From 0 to 1: how alike two subtrees are, in form and in the classes and id of their roots."""
    return _similarity(old, tree_of(old), new, tree_of(new))


def _similarity(old: Element, first: Tree, new: Element, second: Tree) -> float:
    matched = (
        simple_tree_matching(first._replace(label=""), second._replace(label=""))
        - (old.tag != new.tag) * 0.6
    )
    names, others = _names(old), _names(new)
    named = len(names & others) / len(names | others) if names or others else 1.0
    return 0.75 * 2 * matched / (first.size + second.size) + 0.25 * named


def _names(element: Element) -> set[str]:
    return {*element.get("class", "").split(), *element.get("id", "").split()}


def follow_path(target: Element, old_root: Element, new_root: Element) -> Element | None:
    """The element under `new_root` that stands where `target` stood under `old_root`, if any does."""
    path = list(lineage(target, _STEPS, below=old_root))
    here, trees = new_root, cache(tree_of)
    for step in reversed(path):
        if (match := _best_match(step, here, trees)) is not None:
            here = match
        elif step is target:
            return None
    return here


def _best_match(step: Element, under: Element, trees: Callable[[Element], Tree]) -> Element | None:
    position = sum(1 for _ in step.itersiblings("*", preceding=True))
    best, best_score = None, _MIN_SIMILARITY
    for level, index, element in islice(_nearby(under), _CANDIDATES):
        # Among equals, the smallest vertical shift wins, and then the smallest horizontal one.
        shift = 0.03 * level + 0.002 * min(abs(index - position), 10)
        if 1 - shift <= best_score:
            continue
        if (score := _similarity(step, trees(step), element, trees(element)) - shift) > best_score:
            best, best_score = element, score
    return best


def _nearby(element: Element) -> Iterator[tuple[int, int, Element]]:
    parents = [element]
    for level in range(_MAX_SHIFT + 1):
        below = list(
            islice(
                (pair for parent in parents for pair in enumerate(parent.iterchildren("*"))),
                _CANDIDATES,
            )
        )
        yield from ((level, index, child) for index, child in below)
        parents = [child for _, child in below]
