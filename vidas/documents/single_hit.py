"""Keeping a repair to one hit, where its query gave one, on pages that no review has seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from vidas.documents.page import Element, Hit, lineage
from vidas.documents.tokens import name_of

_STRUCK_OUT = frozenset({"s", "del", "strike"})


@dataclass(frozen=True, slots=True)
class SingleHit:
    """What the one hit of a replacement was like under review. It is stored with the repair."""

    #: The tags and names of the hit's element and of its parent, in each form that was seen.
    markups: tuple[str, ...]
    #: Whether the query counted places, and so would not have given a second hit of the same sort.
    is_first: bool = False

    @classmethod
    def of(cls, hits: Sequence[Hit], *, is_first: bool) -> SingleHit | None:
        """Return what the hits under review have in common, or None if they are struck out."""
        if any(_is_struck_out(hit.element) for hit in hits):
            return None
        return cls(tuple(sorted({_markup(hit.element) for hit in hits})), is_first)

    def among(self, hits: Sequence[Hit]) -> list[Hit]:
        """Return the hits of one page or row, without those that the replacement has gained."""
        kept = [hit for hit in hits if not _is_struck_out(hit.element)]
        if len(kept) > 1:
            kept = [hit for hit in kept if _markup(hit.element) in self.markups]
        return kept[:1] if self.is_first else kept


def _markup(element: Element) -> str:
    return " < ".join(f"{step.tag!s}.{name_of(step)}" for step in lineage(element, 2))


def _is_struck_out(element: Element) -> bool:
    return any(step.tag in _STRUCK_OUT for step in lineage(element, 3))
