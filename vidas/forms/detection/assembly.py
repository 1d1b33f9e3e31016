"""Turning what was found into `Form`, `Field` and `Control` values."""

from __future__ import annotations

import re
from itertools import islice
from urllib.parse import urljoin

from vidas.forms.detection.document import TICKS, Document, Element, Part, keyword
from vidas.forms.detection.inferred import text_before
from vidas.forms.detection.outline import REGIONS, Box, Outline
from vidas.forms.detection.senders import button_text
from vidas.forms.detection.stated import aria_label
from vidas.forms.detection.text import HEADINGS, MAX_TEXT, is_concealed, text_of, tidy
from vidas.forms.form import BUTTONS, Control, Field, Form

_MAX_LINKS = 20
_INDEX = re.compile(r"\[\d*\]$")


def assemble(document: Document, outline: Outline, parts: list[Part], url: str) -> Form:
    """The form that these parts make up. They are in page order, and have one owner or none."""
    controls = {part: _control(part, outline[part.element]) for part in parts}
    tag = parts[0].owner
    shown = [part for part in parts if part.kind != "hidden"] or parts
    box = outline.around(shown[0].element, shown[-1].element)
    if tag is not None and (own := outline.get(tag)) and own.fields:
        box = own
    elif len(shown) == 1 and box.parent:
        box = box.parent
    if box.fields > 2 * len(parts):  # Its text is mostly that of other forms.
        box = outline[shown[0].element]
    element = box.element
    holder = tag if tag is not None or element is shown[0].element else element
    names = (
        {}
        if holder is None
        else {key: holder.get(key, "")[:MAX_TEXT] for key in ("name", "id", "class")}
    )
    method = "" if tag is None else keyword(tag, "method")
    return Form(
        url=url,
        action="" if tag is None else _action(document, tag, url),
        method=method if tag is None or method in ("post", "dialog") else "get",
        has_tag=tag is not None,
        name=names.get("name", ""),
        id=names.get("id", ""),
        classes=names.get("class", ""),
        text=text_of(element),
        heading=_heading(outline, next((part for part in shown if part.is_field), shown[0]), box),
        links=tuple(filter(None, map(text_of, islice(element.iter("a"), _MAX_LINKS)))),
        controls=tuple(controls.values()),
        fields=_fields(document, outline, controls),
    )


def _action(document: Document, tag: Element, url: str) -> str:
    action = tag.get("action", "").strip()
    try:
        return urljoin(urljoin(url, document.base), action) if action else url
    except ValueError:
        return ""


def _control(part: Part, box: Box) -> Control:
    element, kind = part.element, part.kind
    get = {name: value[:MAX_TEXT] for name, value in element.items()}.get
    if kind == "hidden":
        return Control(kind=kind, name=get("name", ""), position=part.position, id=get("id", ""))
    concealed = part.is_field and (get("tabindex") == "-1" or _is_concealed(box))
    length = get("maxlength", "").strip()
    return Control(
        kind=kind,
        name=get("name", ""),
        label=button_text(element) or None if kind in BUTTONS else part.label,
        position=part.position,
        values=_values(part, is_secret=concealed or "password" in keyword(element, "autocomplete")),
        id=get("id", ""),
        classes=get("class", ""),
        placeholder=get("placeholder", ""),
        title=get("title", ""),
        autocomplete=get("autocomplete", ""),
        required=get("required") is not None or keyword(element, "aria-required") == "true",
        readonly=get("readonly") is not None or get("disabled") is not None,
        max_length=int(length) if length.isdecimal() and len(length) < 10 else None,
        concealed=concealed,
    )


def _values(part: Part, *, is_secret: bool) -> tuple[str, ...]:
    element, kind = part.element, part.kind
    if kind == "select":
        return part.options
    if kind in TICKS:
        return (tidy(element.get("value", "on")),)
    if kind == "image":
        source = element.get("src", "")
        value = "" if source[:5].lower() == "data:" else source.partition("?")[0].rpartition("/")[2]
    else:
        value = (
            "" if is_secret or kind == "password" or kind in BUTTONS else element.get("value", "")
        )
    return (value,) if (value := tidy(value)) else ()


def _is_concealed(box: Box | None) -> bool:
    for _ in range(3):
        if box is None or box.fields > 1 or box.element.tag == "form":
            break
        if is_concealed(box.element) or keyword(box.element, "aria-hidden") == "true":
            return True
        box = box.parent
    return False


def _fields(
    document: Document, outline: Outline, controls: dict[Part, Control]
) -> tuple[Field, ...]:
    groups: dict[object, list[Part]] = {}
    for part, control in controls.items():
        if part.kind in TICKS and control.name:
            name = control.name if part.kind == "radio" else _INDEX.sub("", control.name)
            groups.setdefault((part.kind, name), []).append(part)
        elif part.is_field:
            groups[part] = [part]
    used = {part.label for part in controls}
    fields = []
    for members in groups.values():
        own = tuple(controls[member] for member in members)
        label, values = own[0].label, own[0].values if own[0].kind == "select" else ()
        if len(own) > 1:
            label = _group_label(document, outline, members, used)
            values = tuple(control.label or control.values[0] for control in own)
        fields.append(
            Field(kind=own[0].kind, name=own[0].name, label=label, values=values, controls=own)
        )
    return tuple(fields)


def _group_label(
    document: Document, outline: Outline, members: list[Part], used: set[str | None]
) -> str | None:
    """What a group of radio buttons or checkboxes asks. `used` holds the labels of the form's controls."""
    box = outline.around(members[0].element, members[-1].element)
    holder = box if box.fields == len(members) else None
    while holder and holder.fields == len(members) and box.depth - holder.depth < 4:
        element = holder.element
        if (
            element.tag == "fieldset"
            and (legend := element.find("legend")) is not None
            and (text := text_of(legend))
        ):
            return text
        if keyword(element, "role") in ("radiogroup", "group") and (
            text := aria_label(document, element)
        ):
            return text
        holder = holder.parent
    return text_before(outline, members[0], used)


def _heading(outline: Outline, first: Part, form: Box) -> str:
    """The nearest heading before the first field, in the form or a few steps above it."""
    box, budget = outline[first.element], 30
    while box.parent and form.depth - box.depth < 3 and box.element.tag not in REGIONS:
        for sibling in box.element.itersiblings(preceding=True):
            budget -= 1
            if budget < 0 or ((other := outline.get(sibling)) and other.fields):
                return ""
            if sibling.tag == "legend" and box.parent.fields < form.fields:
                continue
            if headings := list(islice(sibling.iter(*HEADINGS), 3)):
                return text_of(headings[-1]) if len(headings) < 3 else ""
        box = box.parent
    return ""
