"""Telling the layout that a repair was made for from the one that its query was written for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from vidas.documents.page import Element, Page, normalize_text, walk

_MAX_MARKS = 300


def marks(page: Page) -> frozenset[int]:
    """Hashes of what the template puts on the page: classes, nesting, and labels in their positions."""
    found: set[str] = set()
    for element in walk(page.root):
        parent = element.getparent()
        found.add(
            f"{'' if parent is None else parent.tag!s}>{element.tag!s}[{' '.join(sorted(element.keys()))}]"
        )
        found.update(f"{element.tag!s}.{name}" for name in element.get("class", "").split())
        if parent is not None and _is_label(element, parent):
            block = element if len(parent) > 2 or element.tag == "th" else parent
            position = sum(1 for _ in block.itersiblings("*", preceding=True))
            found.add(f"{normalize_text(element.text_content())}@{position}")
    return frozenset(crc32(mark.encode(errors="replace")) for mark in found)


def _is_label(element: Element, parent: Element) -> bool:
    if element.tag == "th":
        return parent.find("td") is None or element.find("a") is None
    leads_a_text = (
        element.getprevious() is None and bool((element.tail or "").strip()) and element.tag != "a"
    )
    return (
        element.tag in ("dt", "label")
        or leads_a_text
        or (element.text or "").rstrip().endswith(":")
    )


@dataclass(frozen=True, slots=True)
class Layout:
    """The marks that came, and those that went, with a change."""

    gained: tuple[int, ...] = ()
    lost: tuple[int, ...] = ()

    @classmethod
    def between(cls, old: Sequence[Page], new: Sequence[Page]) -> Layout:
        before, after = [marks(page) for page in old], [marks(page) for page in new]
        gained = frozenset.intersection(*after).difference(*before)
        lost = frozenset.intersection(*before).difference(*after)
        return cls(tuple(sorted(gained)[:_MAX_MARKS]), tuple(sorted(lost)[:_MAX_MARKS]))

    def __bool__(self) -> bool:
        """Whether the change shows in the template at all."""
        return bool(self.gained or self.lost)

    def resemblance(self, found: frozenset[int]) -> float:
        """From -1 to 1: above 0 if a page with these marks is more like the new layout than the old."""
        if not self:
            return 0.0
        gained = len(found.intersection(self.gained)) / max(1, len(self.gained))
        lost = len(found.intersection(self.lost)) / max(1, len(self.lost))
        return (gained if self.gained else 1 - lost) - (lost if self.lost else 1 - gained)
