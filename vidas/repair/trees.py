"""How alike two subtrees are: Simple Tree Matching and Clustered Tree Matching (the FAVE thesis, 2.3.1 and 3.3)."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from vidas.documents.page import Element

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
