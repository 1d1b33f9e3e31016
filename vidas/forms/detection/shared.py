"""Labels that stand for several controls: a date in three boxes, or the question above some radio buttons."""

from __future__ import annotations

import re
from itertools import pairwise

from vidas.forms.detection.document import TICKS, Document, Part
from vidas.forms.detection.inferred import text_before
from vidas.forms.detection.outline import Outline
from vidas.forms.detection.stated import aria_label
from vidas.forms.detection.text import text_of

#: One value is split over at most this many fields.
_MAX_PIECES = 6
_SEPARATOR = re.compile(r"\s*[-–/.:)@]\s*")
_PIECE_NAME = re.compile(r"\d+|(?:day|month|year|hour|minute|dd|mm|yy|yyyy)\W*$", re.IGNORECASE)


def share_labels(outline: Outline, fields: list[Part]) -> None:
    """Give a field with no label that of the one before it, if the two are pieces of one value."""
    for first, second in pairwise(fields):
        if first.label and not second.label and first.owner is second.owner and _are_pieces(outline, first, second):
            second.label = first.label


def _are_pieces(outline: Outline, first: Part, second: Part) -> bool:
    if first.kind in TICKS or second.kind in TICKS:
        return False
    one, other = (_PIECE_NAME.sub("", part.element.get("name", "")) for part in (first, second))
    box = outline.around(first.element, second.element)
    if outline[second.element].depth - box.depth > 3:
        return False
    if (one and one == other) or _SEPARATOR.fullmatch(first.element.tail or ""):
        return True
    # They have an element to themselves, inside one that has other fields, and it says nothing but the label.
    is_apart = box.fields <= _MAX_PIECES and box.element.tag not in ("form", "fieldset", "body")
    return is_apart and first.kind == second.kind and text_of(box.element).strip("*: ") in ("", _bare(first.label))


def _bare(label: str | None) -> str:
    return (label or "").strip("*: ")


def group_label(document: Document, outline: Outline, members: list[Part], used: set[str | None]) -> str | None:
    """What a group of radio buttons or checkboxes asks. `used` holds the labels of the form's controls."""
    box = outline.around(members[0].element, members[-1].element)
    holder = box if box.fields == len(members) else None
    while holder and holder.fields == len(members) and box.depth - holder.depth < 4:
        element = holder.element
        if element.tag == "fieldset" and (legend := element.find("legend")) is not None and (text := text_of(legend)):
            return text
        if element.get("role") in ("radiogroup", "group") and (text := aria_label(document, element)):
            return text
        holder = holder.parent
    return text_before(outline, members[0], used)
