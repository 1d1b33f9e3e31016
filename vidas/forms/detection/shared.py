"""The label that a group of radio buttons or checkboxes shares: the question above them."""

from __future__ import annotations

from vidas.forms.detection.document import Document, Part, keyword
from vidas.forms.detection.inferred import text_before
from vidas.forms.detection.outline import Outline
from vidas.forms.detection.stated import aria_label
from vidas.forms.detection.text import text_of


def group_label(document: Document, outline: Outline, members: list[Part], used: set[str | None]) -> str | None:
    """What a group of radio buttons or checkboxes asks. `used` holds the labels of the form's controls."""
    box = outline.around(members[0].element, members[-1].element)
    holder = box if box.fields == len(members) else None
    while holder and holder.fields == len(members) and box.depth - holder.depth < 4:
        element = holder.element
        if element.tag == "fieldset" and (legend := element.find("legend")) is not None and (text := text_of(legend)):
            return text
        if keyword(element, "role") in ("radiogroup", "group") and (text := aria_label(document, element)):
            return text
        holder = holder.parent
    return text_before(outline, members[0], used)
