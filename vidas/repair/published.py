"""The published repair methods, each by itself, for comparison with the engine.

As in their papers, they act only when a query finds nothing, look at one old page and one new
page, and answer with an absolute path.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import islice, zip_longest
from statistics import fmean

from vidas.documents.labels import key_of, label_of
from vidas.documents.page import Element, Hit, Page, element_hit, lineage, text_hits, walk
from vidas.documents.query import Expression
from vidas.repair.tree_matching import (
    Tree,
    clustered_tree_matching,
    follow_path,
    simple_tree_matching,
    tree_of,
)
from vidas.repair.writer import tag_of

_MAX_CANDIDATES = 5000
#: Clustered Tree Matching gives up below this similarity.
_CLUSTERED_THRESHOLD = 0.6
#: An element is compared with this many ancestors, as most values sit in leaves that are alike.
_ANCESTORS = 2


def _by_trees(
    measure: Callable[[Tree, Tree], float], threshold: float, hit: Hit, old: Page, new: Page
) -> Element | None:
    tree = cache(tree_of)

    def likeness(element: Element) -> float:
        pairs = zip(lineage(hit.element, 1 + _ANCESTORS), lineage(element), strict=False)
        return fmean(measure(tree(first), tree(second)) for first, second in pairs)

    candidates = islice(new.root.iter(str(hit.element.tag)), _MAX_CANDIDATES)
    best = max(candidates, key=likeness, default=None)
    return best if best is not None and likeness(best) >= threshold else None


def _normalized_simple_matching(first: Tree, second: Tree) -> float:
    return 2 * simple_tree_matching(first, second) / (first.size + second.size)


def _by_preserved_features(hit: Hit, old: Page, new: Page) -> Element | None:
    """Find a value with the same syntax, link and label: SG-WRAM (Meng and others, 2002)."""
    syntax, context = _syntax(hit.value), _link_and_label(hit, old)
    for element in islice(walk(new.root), 10 * _MAX_CANDIDATES):
        parts = list(text_hits(element))
        if hit.attribute:
            value = element.get(hit.attribute)
            parts = [Hit(element, value, hit.attribute)] if value else []
        elif hit.is_element and parts:
            parts = [element_hit(element)] if len(element) < 30 else []
        if any(_syntax(p.value) == syntax and _link_and_label(p, new) == context for p in parts):
            return element
    return None


def _link_and_label(hit: Hit, page: Page) -> tuple[bool, str]:
    is_link = any(element.tag == "a" for element in lineage(hit.element))
    return is_link, key_of(label_of(hit, page.root))


def _syntax(value: str) -> str:
    """Return the start of a value's pattern: ``$4.50 each`` gives ``$0.``."""
    return re.sub(r"[^\W\d]+(?:\s+[^\W\d]+)*", "a", re.sub(r"\d+", "0", value))[:3]


#: Each method takes an old hit, its page and the new page, and gives the new element.
METHODS: dict[str, Callable[[Hit, Page, Page], Element | None]] = {
    "stm": partial(_by_trees, _normalized_simple_matching, 0),
    "ctm": partial(_by_trees, clustered_tree_matching, _CLUSTERED_THRESHOLD),
    "xtpath": lambda hit, old, new: follow_path(hit.element, old.root, new.root),
    "sg-wram": _by_preserved_features,
}


def relocate(method: str, expression: Expression, old: Page, new: Page) -> Expression | None:
    """Return a method's answer for an expression that finds something on `old`, if it has one."""
    if expression.hits(new.root):
        return expression
    hits = expression.hits(old.root)
    first, last = hits[0], hits[-1]
    if (found := METHODS[method](first, old, new)) is None:
        return None
    # Where the old hits had different ancestors a list repeats, so that level takes no position.
    pairs = zip(lineage(first.element), lineage(last.element), strict=False)
    repeats = [one is not other for one, other in pairs]
    steps = [
        _step(element, bool(is_list))
        for element, is_list in zip_longest(lineage(found), repeats)
        if element is not None
    ]
    steps.reverse()
    if not first.is_element:
        steps.append(f"@{first.attribute}" if first.attribute else "text()")
    return Expression("xpath", "/" + "/".join(steps))


def _step(element: Element, is_list: bool) -> str:
    tag = tag_of(element)
    return tag if is_list else f"{tag}[{1 + len([*element.itersiblings(tag, preceding=True)])}]"
