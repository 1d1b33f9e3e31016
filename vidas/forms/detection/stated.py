"""The labels that a page states with ``<label>``, ARIA and placeholders."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import chain, islice

from vidas.forms.detection.document import Document, Element, Part
from vidas.forms.detection.outline import Outline
from vidas.forms.detection.text import MAX_ELEMENTS, has_word, text_of, tidy

_MAX_REFERENCES = 5
_CLEARS = re.compile(r"value\s*=|clear", re.IGNORECASE)


def state_labels(document: Document, outline: Outline, fields: list[Part]) -> set[Element]:
    """Label the fields that the markup names, and return the elements that are spoken for."""
    tags = _label_tags(outline, fields, list(document.root.iter("label")))
    for field in fields:
        texts = filter(has_word, map(text_of, tags.get(field, ())))
        field.label = next(texts, None) or aria_label(document, field.element) or None
    spoken_for = set()
    for tag in chain.from_iterable(tags.values()):
        spoken_for.add(tag)
        if (
            (wrapper := tag.getparent()) is not None
            and wrapper not in outline
            and len(wrapper) == 1
        ):
            spoken_for.add(wrapper)
    return spoken_for


def aria_label(document: Document, element: Element) -> str:
    if names := element.get("aria-labelledby"):
        named = map(document.by_id, names.split()[:_MAX_REFERENCES])
        if has_word(
            text := tidy(
                " ".join(text_of(one) for one in named if one is not None and one is not element)
            )
        ):
            return text
    return tidy(element.get("aria-label"))


def prompt(field: Part) -> str:
    """What the field itself shows or says while it is empty."""
    element = field.element
    text = element.get("placeholder")
    if not text and field.kind in ("text", "search", "email") and _clears_itself(element):
        text = element.get("value")
    return tidy(text) if text and has_word(text) else ""


def last_resort(field: Part) -> str | None:
    """A tooltip, or a select's empty first option. Either is often no more than "Choose"."""
    text = field.element.get("title")
    if (
        not text
        and (first := next(field.element.iter("option"), None)) is not None
        and first.get("value") == ""
    ):
        text = first.text
    return tidy(text) if text and has_word(text) else None


def _clears_itself(element: Element) -> bool:
    """Before there were placeholders, a script took the value away as the field was entered."""
    return bool(_CLEARS.search(element.get("onfocus") or element.get("onclick") or ""))


def _label_tags(
    outline: Outline, fields: list[Part], labels: list[Element]
) -> dict[Part, list[Element]]:
    """Each field's ``<label>`` elements. Authors repeat ids, and put a field's name in ``for``."""
    tags: dict[Part, list[Element]] = defaultdict(list)
    if not labels:
        return tags
    by_id: dict[str | None, list[Part]] = defaultdict(list)
    by_name: dict[str | None, list[Part]] = defaultdict(list)
    for field in fields:
        by_id[field.element.get("id")].append(field)
        by_name[field.element.get("name")].append(field)
    by_element = {field.element: field for field in fields}
    pointing: dict[str, list[Element]] = defaultdict(list)
    for label in labels:
        name, box = label.get("for"), outline.get(label)
        if box and box.fields and not (name and name in by_id and box.fields > 1):
            inside = filter(None, map(by_element.get, islice(label.iter(), MAX_ELEMENTS)))
            for field in islice(inside, 1):
                tags[field].append(label)
        elif name:
            pointing[name].append(label)
    for name, found in pointing.items():
        named = by_id.get(name) or by_name.get(name, [])
        if len(named) == 1:
            if name in by_id or named[0] not in tags:
                tags[named[0]] += found
        elif len(named) == len(found):
            for field, label in zip(named, found, strict=True):
                tags[field].append(label)
    return tags
