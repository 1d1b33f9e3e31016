"""The published repair methods, each by itself, for comparison with the engine that combines their evidence.

As in their papers, they act only when a query finds nothing, look at one old page and one new page, and answer with
an absolute path.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import islice, zip_longest
from statistics import fmean

from vidas.documents.labels import label_of
from vidas.documents.page import Element, Hit, Page, element_hit, lineage, text_hits, walk
from vidas.documents.query import Expression
from vidas.repair.tree_matching import (
    Tree,
    clustered_tree_matching,
    follow_path,
    simple_tree_matching,
    tree_of,
)
from vidas.repair.writer import is_name

_MAX_CANDIDATES = 5000
#: Clustered Tree Matching gives up below this similarity.
_THRESHOLD = 0.6
#: An element is compared with this many of its ancestors, since most values sit in leaves that are all alike.
_CONTEXT = 2


def _by_trees(
    measure: Callable[[Tree, Tree], float], threshold: float, hit: Hit, old: Page, new: Page
) -> Element | None:
    tree = cache(tree_of)

    def likeness(element: Element) -> float:
        pairs = zip(lineage(hit.element), lineage(element), strict=False)
        return fmean(
            measure(tree(first), tree(second)) for first, second in islice(pairs, _CONTEXT + 1)
        )

    best = max(
        islice(new.root.iter(str(hit.element.tag)), _MAX_CANDIDATES), key=likeness, default=None
    )
    return best if best is not None and likeness(best) >= threshold else None


def _normalised(first: Tree, second: Tree) -> float:
    return 2 * simple_tree_matching(first, second) / (first.size + second.size)


def _by_tree_path(hit: Hit, old: Page, new: Page) -> Element | None:
    return follow_path(hit.element, old.root, new.root)


def _by_preserved_features(hit: Hit, old: Page, new: Page) -> Element | None:
    """SG-WRAM (Meng and others, 2002): the value's syntax, whether it is a link, and its label outlast a redesign."""

    def features(hit: Hit, page: Page) -> tuple[str, bool, str]:
        label = label_of(hit, page.root)
        return (
            _syntax(hit.value),
            any(e.tag == "a" for e in lineage(hit.element)),
            label.key if label else "",
        )

    wanted = features(hit, old)
    for element in islice(walk(new.root), 10 * _MAX_CANDIDATES):
        texts = list(text_hits(element))
        if hit.attribute:
            texts = [
                Hit(element, value, hit.attribute)
                for value in [element.get(hit.attribute)]
                if value
            ]
        elif hit.is_element and texts:
            texts = [element_hit(element)] if len(element) < 30 else []
        if any(
            _syntax(text.value) == wanted[0] and features(text, new) == wanted for text in texts
        ):
            return element
    return None


def _syntax(value: str) -> str:
    """The start of a value's pattern: ``$4.50 each`` gives ``$0.``."""
    return re.sub(r"[^\W\d]+(?:\s+[^\W\d]+)*", "a", re.sub(r"\d+", "0", value))[:3]


METHODS: dict[str, Callable[[Hit, Page, Page], Element | None]] = {
    "stm": partial(_by_trees, _normalised, 0),
    "ctm": partial(_by_trees, clustered_tree_matching, _THRESHOLD),
    "xtpath": _by_tree_path,
    "sg-wram": _by_preserved_features,
}


def relocate(method: str, expression: Expression, old: Page, new: Page) -> Expression | None:
    """`expression` must find something on `old`."""
    if expression.hits(new.root):
        return expression
    hits = expression.hits(old.root)
    if (found := METHODS[method](hits[0], old, new)) is None:
        return None
    # A level at which the old hits had different parents is one at which a list repeats, so it takes no position.
    repeats = [
        first is not last
        for first, last in zip(lineage(hits[0].element), lineage(hits[-1].element), strict=False)
    ]
    steps = [
        _step(element, bool(is_list))
        for element, is_list in zip_longest(lineage(found), repeats)
        if element is not None
    ]
    ending = f"/@{hits[0].attribute}" if hits[0].attribute else "/text()" if hits[0].is_text else ""
    return Expression("xpath", "/" + "/".join(reversed(steps)) + ending)


def _step(element: Element, is_list: bool) -> str:
    tag = str(element.tag) if is_name(element.tag) else "*"
    return tag if is_list else f"{tag}[{1 + len([*element.itersiblings(tag, preceding=True)])}]"
