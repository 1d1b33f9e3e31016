"""How alike two subtrees are, and following an element's tree path into a changed page.

These are Simple Tree Matching, Clustered Tree Matching and XTPath, as sections 2.3.1, 3.3 and 3.4
of the FAVE thesis give them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from vidas.documents.page import Element, lineage, position_of
from vidas.repair.weights import TREE_PATH

#: Subtrees are cut to this many levels and this many children, which bounds the cost on any page.
_MAX_DEPTH, _MAX_WIDTH = 3, 10
#: At most so many subtrees are tried for each of so many steps of a path.
_MAX_CANDIDATES, _MAX_STEPS = 120, 40
#: A vertical shift may insert this many levels between two steps of a path.
_MAX_SHIFT = 3


class Tree(NamedTuple):
    """The tags of a subtree, and its number of nodes."""

    label: str
    children: tuple[Tree, ...] = ()
    size: int = 1

    def unlabelled(self) -> Tree:
        """Return the tree without its root's tag, so that it matches under any other root."""
        return self._replace(label="")


def tree_of(element: Element, depth: int = _MAX_DEPTH) -> Tree:
    """Return the top of the element's subtree."""
    children = islice(element.iterchildren("*"), _MAX_WIDTH) if depth else ()
    below = tuple(tree_of(child, depth - 1) for child in children)
    return Tree(str(element.tag), below, 1 + sum(child.size for child in below))


@lru_cache(maxsize=1 << 14)
def simple_tree_matching(first: Tree, second: Tree) -> float:
    """Return the size of the largest matching that keeps order and levels (Selkow, 1977)."""
    return 1 + _align(first, second, simple_tree_matching) if first.label == second.label else 0


@lru_cache(maxsize=1 << 14)
def clustered_tree_matching(first: Tree, second: Tree) -> float:
    """Return a similarity from 0 to 1 (Ferrara and Baumgartner, 2011).

    A node weighs less the more siblings it has. The paper divides each child's result by its
    number of siblings. Here the parent divides their sum, which is equal.
    """
    if first.label != second.label:
        return 0
    if not first.children or not second.children:
        return 1
    siblings = max(len(first.children), len(second.children))
    return _align(first, second, clustered_tree_matching) / siblings


def _align(first: Tree, second: Tree, weigh: Callable[[Tree, Tree], float]) -> float:
    """Return the weight of the heaviest pairing of the trees' children that keeps their order."""
    row = [0.0] * (len(second.children) + 1)
    for child in first.children:
        above = row.copy()
        for j, other in enumerate(second.children, 1):
            row[j] = max(row[j - 1], above[j], above[j - 1] + weigh(child, other))
    return row[-1]


def subtree_similarity(
    old: Element, new: Element, trees: Callable[[Element], Tree] = tree_of
) -> float:
    """Return, from 0 to 1, how alike two subtrees are in form and in their roots' names."""
    first, second = trees(old), trees(new)
    matched = simple_tree_matching(first.unlabelled(), second.unlabelled())
    if old.tag != new.tag:
        matched -= TREE_PATH["other_tag"]
    names, others = _names(old), _names(new)
    named = len(names & others) / len(names | others) if names or others else 1.0
    return TREE_PATH["form"] * 2 * matched / (first.size + second.size) + TREE_PATH["names"] * named


def _names(element: Element) -> set[str]:
    return {*element.get("class", "").split(), *element.get("id", "").split()}


def follow_path(target: Element, old_root: Element, new_root: Element) -> Element | None:
    """Return the element under `new_root` that stands where `target` stood under `old_root`.

    This is XTPath (Cohen, Ding and Bagherjeiran, 2015). A tree path is the chain of subtrees from
    a root down to an element. Each is matched in turn, below the match of the one before.
    """
    path = list(lineage(target, _MAX_STEPS, below=old_root))
    here, trees = new_root, cache(tree_of)
    for step in reversed(path):
        if (match := _best_match(step, here, trees)) is not None:
            here = match
        elif step is target:
            return None
    return here


def _best_match(step: Element, under: Element, trees: Callable[[Element], Tree]) -> Element | None:
    old_position = position_of(step)
    best, best_score = None, TREE_PATH["min_similarity"]
    for level, position, element in islice(_nearby(under), _MAX_CANDIDATES):
        places = min(abs(position - old_position), TREE_PATH["places_max"])
        shift = TREE_PATH["level_shift"] * level + TREE_PATH["place_shift"] * places
        may_win = 1 - shift > best_score
        if may_win and (score := subtree_similarity(step, element, trees) - shift) > best_score:
            best, best_score = element, score
    return best


def _nearby(element: Element) -> Iterator[tuple[int, int, Element]]:
    """Yield the nearest descendants, each after its level and its position among its siblings."""
    parents = [element]
    for level in range(_MAX_SHIFT + 1):
        children = (pair for parent in parents for pair in enumerate(parent.iterchildren("*")))
        below = list(islice(children, _MAX_CANDIDATES))
        yield from ((level, position, child) for position, child in below)
        parents = [child for _, child in below]
