"""Finding the forms on a page, after the Ifrit crawler (Santos, 2012)."""

from __future__ import annotations

from collections import defaultdict

from vidas.forms.detection.assembly import assemble
from vidas.forms.detection.document import Document, Element, Part
from vidas.forms.detection.grouping import group
from vidas.forms.detection.inferred import infer_labels
from vidas.forms.detection.outline import Outline
from vidas.forms.detection.pieces import share_labels
from vidas.forms.detection.senders import with_senders
from vidas.forms.detection.stated import last_resort, state_labels
from vidas.forms.detection.text import options_of
from vidas.forms.form import Form

__all__ = ["detect_forms"]


def detect_forms(html: str, url: str = "") -> list[Form]:
    """The forms on a page, with a form tag or without, in page order. `url` is the page's address.

    Raises `VidasError` for a page of over 10 million characters or 10,000 controls, or nested over 2,048 deep.

    >>> [form] = detect_forms("<p>Town: <input name=town> <button>Find</button></p>")
    >>> [(field.name, field.label) for field in form.fields], form.has_tag
    ([('town', 'Town:')], False)
    """
    document = Document(html)
    parts = with_senders(document.parts)
    outline = Outline(parts)
    owned: dict[Element | None, list[Part]] = defaultdict(list)
    for part in parts:
        owned[part.owner].append(part)
    order = {part: index for index, part in enumerate(parts)}
    loose = group(outline, owned.pop(None, []))
    forms = [*owned.values(), *(sorted(members, key=order.__getitem__) for members in loose)]
    forms.sort(key=lambda members: order[members[0]])

    fields = [part for part in parts if part.is_field]
    for field in fields:
        field.options = options_of(field.element) if field.kind == "select" else ()
    asked = ([part for part in members if part.is_field] for members in forms)
    alone = {own[0] for own in asked if len(own) == 1}
    infer_labels(outline, fields, state_labels(document, outline, fields), alone)
    share_labels(outline, fields)
    for field in fields:
        field.label = field.label or last_resort(field)
    return [assemble(document, outline, members, url) for members in forms]
