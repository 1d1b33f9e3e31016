"""Fields that are pieces of one value, such as a date in three boxes, and share its label."""

from __future__ import annotations

import re
from itertools import pairwise

from vidas.forms.detection.document import TICKS, Part
from vidas.forms.detection.outline import Outline
from vidas.forms.detection.text import text_of

#: One value is split over at most this many fields.
_MAX_PIECES = 6
_SEPARATOR = re.compile(r"\s*[-–/.:)@]\s*")
_PIECE_NAME = re.compile(r"\d+|(?:day|month|year|hour|minute|dd|mm|yy|yyyy)\W*$", re.IGNORECASE)


def share_labels(outline: Outline, fields: list[Part]) -> None:
    """Give a field with no label that of the one before it, if the two are pieces of one value."""
    for first, second in pairwise(fields):
        if first.label and not second.label and are_pieces(outline, first, second, first.label):
            second.label = first.label


def are_pieces(outline: Outline, first: Part, second: Part, label: str) -> bool:
    """Whether two neighbours are, given the label of the first."""
    if first.owner is not second.owner or first.kind in TICKS or second.kind in TICKS:
        return False
    one, other = (_PIECE_NAME.sub("", part.element.get("name", "")) for part in (first, second))
    box = outline.around(first.element, second.element)
    if outline[second.element].depth - box.depth > 3:
        return False
    if (one and one == other) or _SEPARATOR.fullmatch(first.element.tail or ""):
        return True
    # They have an element to themselves, inside one that has other fields, and it says nothing but the label.
    is_apart = box.fields <= _MAX_PIECES and box.element.tag not in ("form", "fieldset", "body")
    return (
        is_apart
        and first.kind == second.kind
        and text_of(box.element).strip("*: ") in ("", label.strip("*: "))
    )
