"""Finding an example's value on its page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vidas.documents.page import Element, Hit, Scope, text_hits, walk
from vidas.urls import canonical
from vidas.words import nearest, quoted
from vidas.wrappers.document import Node
from vidas.wrappers.examples import Part, typed
from vidas.wrappers.extraction import UNSEEN, squeeze, text_of

_LINK_ATTRIBUTES = re.compile(r"href|src|content|poster|data-[\w-]+", re.ASCII)
_TEXT_ATTRIBUTES = re.compile(
    r"content|datetime|title|alt|value|aria-label|href|src|data-[\w-]+", re.ASCII
)


@dataclass(frozen=True, slots=True)
class Spot:
    hit: Hit
    #: The whole text there, of which the value may be only a part.
    text: str


def spots(part: Part, node: Node, scope: Scope) -> list[Spot]:
    """Where the value shows under `scope`, the closest fits first."""
    if part.is_link:
        wanted = canonical(scope.page.resolve(typed(node)))
        return [spot for spot in _links(scope) if canonical(spot.text) == wanted]
    value = typed(node)
    found = [
        *_in_texts(value, scope.element),
        *(s for s in _attributes(scope) if span(value, s.text)),
    ]
    return sorted(found, key=lambda spot: (len(spot.text), spot.hit.attribute is not None))


def require(part: Part, node: Node, scope: Scope, page_name: str) -> None:
    if spots(part, node, scope):
        return
    value = scope.page.resolve(typed(node)) if part.is_link else typed(node)
    shown = [spot.text for spot in (_links(scope) if part.is_link else _attributes(scope))]
    if not part.is_link:
        holders = [element for element in walk(scope.element) if any(text_hits(element))]
        shown += [hit.value for element in holders for hit in text_hits(element)]
        shown += [text_of(element) for element in holders if 0 < len(element) < 10]
    hint = (
        nearest(value, shown, cutoff=0.4)
        or " Nothing there is like it. Text that scripts add is not seen."
    )
    raise node.error(f"The {part.name} {quoted(value)} is not on {page_name}.{hint}")


def span(value: str, text: str) -> re.Match[str] | None:
    """The first place where `value` is in `text` and cuts no word or number in two."""
    if value not in text:
        return None
    # Scripts that put no spaces between words lie outside these ranges.
    letter = "[A-Za-z\u00c0-\u052f]"
    edges = [
        next((kind for kind in (letter, r"\d") if re.match(kind, end)), None)
        for end in (value[0], value[-1])
    ]
    return re.search(f"(?<!{edges[0] or '(?!)'}){re.escape(value)}(?!{edges[1] or '(?!)'})", text)


def _in_texts(value: str, top: Element) -> Iterator[Spot]:
    """The pieces of text that hold the value, and the innermost elements in which it spans several."""
    words = value.split()[:3]
    holders, level = [], [top]
    while level := [
        element for element in level if all(word in element.text_content() for word in words)
    ]:
        holders += level
        level = [
            child
            for element in level
            for child in element.iterchildren("*")
            if child.tag not in UNSEEN
        ]
    explained: set[Element | None] = set()
    found: list[Spot] = []
    for element in reversed(holders):
        pieces = (Spot(hit, _untruncated(hit)) for hit in text_hits(element))
        own = [spot for spot in pieces if span(value, spot.text)]
        if not own and element not in explained and span(value, text := text_of(element)):
            own = [Spot(Hit(element, text), text)]
        if own or element in explained:
            explained.add(element.getparent())
        found += reversed(own)
    return reversed(found)


def _untruncated(hit: Hit) -> str:
    return squeeze((hit.element.text if hit.after is None else hit.after.tail) or "")


def _attributes(scope: Scope, names: re.Pattern[str] = _TEXT_ATTRIBUTES) -> Iterator[Spot]:
    for element in walk(scope.element):
        for name, value in element.items():
            if names.fullmatch(name) and (text := squeeze(value)):
                yield Spot(Hit(element, text, name), text)


def _links(scope: Scope) -> Iterator[Spot]:
    return (
        Spot(spot.hit, scope.page.resolve(spot.text))
        for spot in _attributes(scope, _LINK_ATTRIBUTES)
    )
