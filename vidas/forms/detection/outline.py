"""The elements that hold controls: the small part of a page's tree that detection walks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from vidas.forms.detection.document import Element, Part

#: Parts of a page that a form does not reach out of.
REGIONS = frozenset({"header", "footer", "nav", "main", "aside", "dialog", "search"})


@dataclass(eq=False, slots=True)
class Box:
    element: Element
    parent: Box | None
    #: The length of its Dewey number.
    depth: int
    #: How many fields it holds.
    fields: int = 0


class Outline(dict[Element, Box]):
    """The box of each control and of its ancestors, in page order."""

    def __init__(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self.add(part.element).fields += part.is_field
        for box in reversed(self.values()):
            if box.parent:
                box.parent.fields += box.fields

    def add(self, element: Element) -> Box:
        path = []
        ancestor: Element | None = element
        while ancestor is not None and ancestor not in self:
            path.append(ancestor)
            ancestor = ancestor.getparent()
        box = None if ancestor is None else self[ancestor]
        for step in reversed(path):
            box = self[step] = Box(step, box, box.depth + 1 if box else 0)
        assert box
        return box

    def around(self, first: Element, last: Element) -> Box:
        """The smallest box that holds both."""
        one, other = self[first], self[last]
        while one is not other:
            one, other = (one, other) if one.depth >= other.depth else (other, one)
            assert one.parent
            one = one.parent
        return one
