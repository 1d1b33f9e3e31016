"""Reads the labels that the markup gives: ``<label>``, ARIA, placeholders and tooltips."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import chain, islice

from vidas.forms.detection.parsing import ControlTree, Element, PageControl, ParsedPage
from vidas.forms.detection.text import MAX_ELEMENTS, has_word, one_line, text_of

_MAX_ARIA_REFERENCES = 5
_CLEARS_VALUE = re.compile(r"value\s*=|clear", re.IGNORECASE)


def label_from_markup(
    page: ParsedPage, tree: ControlTree, fields: list[PageControl]
) -> set[Element]:
    """Label the fields that have a ``<label>`` or an ARIA name, and return the elements used."""
    tags = _label_tags(tree, fields, list(page.root.iter("label")))
    for field in fields:
        texts = filter(has_word, map(text_of, tags.get(field, ())))
        field.label = next(texts, None) or aria_label(page, field.element) or None
    used = set(chain.from_iterable(tags.values()))
    # An element that wraps nothing but a label is used up with it.
    parents = [tag.getparent() for tag in used]
    return used | {
        parent
        for parent in parents
        if parent is not None and parent not in tree and len(parent) == 1
    }


def aria_label(page: ParsedPage, element: Element) -> str:
    """Return the text that ``aria-labelledby`` points to, or else ``aria-label``."""
    if ids := element.get("aria-labelledby"):
        labels = (page.by_id.get(id) for id in ids.split()[:_MAX_ARIA_REFERENCES])
        texts = (text_of(label) for label in labels if label is not None and label is not element)
        if has_word(text := one_line(" ".join(texts))):
            return text
    return one_line(element.get("aria-label"))


def placeholder(field: PageControl) -> str:
    """Return the words that a field shows while it is empty, or "" if there are none."""
    element = field.element
    text = element.get("placeholder")
    # Before there were placeholders, a script took the value away as the field was entered.
    script = element.get("onfocus") or element.get("onclick") or ""
    if not text and field.kind in ("text", "search", "email") and _CLEARS_VALUE.search(script):
        text = element.get("value")
    return one_line(text) if text and has_word(text) else ""


def fallback_label(field: PageControl) -> str | None:
    """Return a field's tooltip, or the text of a select's empty first option."""
    # These come last, because either is often no more than "Choose".
    text = field.element.get("title")
    first_option = next(field.element.iter("option"), None)
    if not text and first_option is not None and first_option.get("value") == "":
        text = first_option.text
    return one_line(text) if text and has_word(text) else None


def _label_tags(
    tree: ControlTree, fields: list[PageControl], labels: list[Element]
) -> dict[PageControl, list[Element]]:
    """Return each field's ``<label>`` elements."""
    tags: dict[PageControl, list[Element]] = defaultdict(list)
    if not labels:
        return tags
    # Authors repeat ids, and put a field's name in ``for`` where its id belongs.
    by_id: dict[str | None, list[PageControl]] = defaultdict(list)
    by_name: dict[str | None, list[PageControl]] = defaultdict(list)
    for field in fields:
        by_id[field.element.get("id")].append(field)
        by_name[field.element.get("name")].append(field)
    by_element = {field.element: field for field in fields}

    by_target: dict[str, list[Element]] = defaultdict(list)
    for label in labels:
        target = label.get("for")
        fields_inside = tree[label].field_count if label in tree else 0
        if fields_inside == 1 or (fields_inside and not (target and target in by_id)):
            inside = filter(None, map(by_element.get, islice(label.iter(), MAX_ELEMENTS)))
            if first := next(inside, None):
                tags[first].append(label)
        elif target:
            by_target[target].append(label)
    for target, pointing in by_target.items():
        targets = by_id.get(target) or by_name.get(target, [])
        if len(targets) == 1:
            if target in by_id or targets[0] not in tags:
                tags[targets[0]] += pointing
        elif len(targets) == len(pointing):
            for field, label in zip(targets, pointing, strict=True):
                tags[field].append(label)
    return tags
