"""Recognising whether a page has the layout that a repair was made for, or the one before."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from vidas.documents.page import Element, Page, position_of, text_of, walk

_MAX_MARKS = 300


def marks(page: Page) -> frozenset[int]:
    """Return hashes of the page's template: classes, nesting, and labels in their positions."""
    found: set[str] = set()
    for element in walk(page.root):
        parent, attributes = element.getparent(), " ".join(sorted(element.keys()))
        found.add(f"{'' if parent is None else parent.tag!s}>{element.tag!s}[{attributes}]")
        found.update(f"{element.tag!s}.{name}" for name in element.get("class", "").split())
        if parent is not None and _is_label(element, parent):
            block = element if len(parent) > 2 or element.tag == "th" else parent
            found.add(f"{text_of(element)}@{position_of(block)}")
    return frozenset(crc32(mark.encode(errors="replace")) for mark in found)


def _is_label(element: Element, parent: Element) -> bool:
    if element.tag == "th":
        return parent.find("td") is None or element.find("a") is None
    if element.tag in ("dt", "label") or (element.text or "").rstrip().endswith(":"):
        return True
    is_before_text = bool((element.tail or "").strip())
    return is_before_text and element.getprevious() is None and element.tag != "a"


@dataclass(frozen=True, slots=True)
class Layout:
    """The marks that came, and those that went, with a change."""

    gained: tuple[int, ...] = ()
    lost: tuple[int, ...] = ()

    @classmethod
    def between(cls, old: Sequence[Page], new: Sequence[Page]) -> Layout:
        """Return the marks that all the pages on one side have, and none on the other."""
        before, after = [marks(page) for page in old], [marks(page) for page in new]
        gained = frozenset.intersection(*after).difference(*before)
        lost = frozenset.intersection(*before).difference(*after)
        return cls(tuple(sorted(gained)[:_MAX_MARKS]), tuple(sorted(lost)[:_MAX_MARKS]))

    def __bool__(self) -> bool:
        """Return whether the change shows in the template at all."""
        return bool(self.gained or self.lost)

    def resemblance(self, found: frozenset[int]) -> float:
        """Return from -1, if a page with these marks has the old layout, to 1 for the new."""
        if not self:
            return 0.0
        gained = len(found.intersection(self.gained)) / max(1, len(self.gained))
        lost = len(found.intersection(self.lost)) / max(1, len(self.lost))
        return (gained if self.gained else 1 - lost) - (lost if self.lost else 1 - gained)
