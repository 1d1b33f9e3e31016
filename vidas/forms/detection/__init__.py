"""Finds the forms on a page, following the Ifrit crawler (Santos, 2012).

This module runs the steps, which have a module each, and builds `Form` values from what they find.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import islice
from urllib.parse import urljoin

from vidas.forms.detection.concealment import is_out_of_sight
from vidas.forms.detection.formless import group_controls
from vidas.forms.detection.layout_labels import label_from_layout, label_split_values, text_before
from vidas.forms.detection.markup_labels import aria_label, fallback_label, label_from_markup
from vidas.forms.detection.parsing import (
    REGION_TAGS,
    ControlTree,
    Element,
    Node,
    PageControl,
    ParsedPage,
    lower_attribute,
)
from vidas.forms.detection.submit_buttons import add_scripted_buttons, button_text
from vidas.forms.detection.text import (
    HEADING_TAGS,
    MAX_TEXT,
    one_line,
    option_texts,
    text_of,
)
from vidas.forms.form import BUTTON_KINDS, CHECKABLE_KINDS, Control, Field, Form

__all__ = ["detect_forms"]

_MAX_LINKS = 20
_OVERRIDES = ("formaction", "formmethod")
#: How many elements before a form's first field are searched for its heading.
_HEADING_REACH = 30
#: The "[2]" of a checkbox named "topics[2]".
_ARRAY_INDEX = re.compile(r"\[\d*\]$")


def detect_forms(html: str, url: str = "") -> list[Form]:
    """Return the forms on the page at `url`, with a form tag or without, in page order.

    Raises `VidasError` if the page is too long, has too many controls or is nested too deeply.

    >>> [form] = detect_forms("<p>Town: <input name=town> <button>Find</button></p>")
    >>> [(field.name, field.label) for field in form.fields], form.has_tag
    ([('town', 'Town:')], False)
    """
    page = ParsedPage(html)
    controls = add_scripted_buttons(page.controls)
    tree = ControlTree(controls)
    forms = _split_into_forms(tree, controls)

    fields = [control for control in controls if control.is_field]
    for field in fields:
        field.options = option_texts(field.element) if field.kind == "select" else ()
        field.is_out_of_sight = is_out_of_sight(tree, field)
    fields_by_form = ([control for control in form if control.is_field] for form in forms)
    only_fields = {form[0] for form in fields_by_form if len(form) == 1}
    used_elements = label_from_markup(page, tree, fields)
    label_from_layout(tree, fields, used_elements, only_fields)
    label_split_values(tree, fields)
    for field in fields:
        field.label = field.label or fallback_label(field)
    return [_build_form(page, tree, form, url) for form in forms]


def _split_into_forms(tree: ControlTree, controls: list[PageControl]) -> list[list[PageControl]]:
    """Return the controls of each form. The forms and their controls are in page order."""
    by_tag: dict[Element | None, list[PageControl]] = defaultdict(list)
    for control in controls:
        by_tag[control.form_tag].append(control)
    order = {control: index for index, control in enumerate(controls)}
    formless = group_controls(tree, by_tag.pop(None, []))
    forms = [*by_tag.values(), *(sorted(group, key=order.__getitem__) for group in formless)]
    return sorted(forms, key=lambda form: order[form[0]])


def _build_form(page: ParsedPage, tree: ControlTree, found: list[PageControl], url: str) -> Form:
    """Return the form of these controls, which are in page order and share a form tag or none."""
    controls = {each: _build_control(page, each, url) for each in found}
    tag = found[0].form_tag
    visible = [each for each in found if each.kind != "hidden"] or found
    first_field = next((each for each in visible if each.is_field), visible[0])
    node = _container(tree, visible, len(found))
    # Without a form tag, the element around the controls gives the name, id and classes.
    named = node.element if tag is None and node.element is not visible[0].element else tag
    attributes = {} if named is None else _attributes(named)
    action, method = ("", "") if tag is None else _action_and_method(page, tag, found, url)
    return Form(
        url=url,
        action=action,
        method=method,
        has_tag=tag is not None,
        name=attributes.get("name", ""),
        id=attributes.get("id", ""),
        classes=attributes.get("class", ""),
        text=text_of(node.element),
        heading=_heading(tree, first_field, node),
        links=tuple(filter(None, map(text_of, islice(node.element.iter("a"), _MAX_LINKS)))),
        controls=tuple(controls.values()),
        fields=_build_fields(page, tree, controls),
    )


def _container(tree: ControlTree, visible: list[PageControl], control_count: int) -> Node:
    """Return the node whose text and links are the form's."""
    tag = visible[0].form_tag
    node = tree.common_ancestor(visible[0].element, visible[-1].element)
    if tag is not None and tag in tree and tree[tag].field_count:
        node = tree[tag]
    elif len(visible) == 1 and node.parent:
        node = node.parent
    is_mostly_other_forms = node.field_count > 2 * control_count
    return tree[visible[0].element] if is_mostly_other_forms else node


def _attributes(element: Element) -> dict[str, str]:
    return {name: value[:MAX_TEXT] for name, value in element.items()}


def _action_and_method(
    page: ParsedPage, tag: Element, found: list[PageControl], url: str
) -> tuple[str, str]:
    """Return where and how a form is sent by its first submit button, which Enter presses."""
    button = next((dict(each.element.items()) for each in found if each.is_submitter), {})
    action = button.get("formaction", tag.get("action", ""))
    return _action(page, action, url), _method(button.get("formmethod", tag.get("method", "")))


def _action(page: ParsedPage, written: str, url: str) -> str:
    try:
        return urljoin(page.base_url(url), written.strip()) if written.strip() else url
    except ValueError:
        return ""


def _method(written: str) -> str:
    return written.lower() if written.lower() in ("post", "dialog") else "get"


def _build_control(page: ParsedPage, found: PageControl, url: str) -> Control:
    element, kind = found.element, found.kind
    get = _attributes(element).get
    if kind == "hidden":
        return Control(kind=kind, name=get("name", ""), position=found.position, id=get("id", ""))
    concealed = found.is_field and (get("tabindex") == "-1" or found.is_out_of_sight)
    is_secret = concealed or "password" in lower_attribute(element, "autocomplete")
    length = get("maxlength", "").strip()
    sends_form = found.is_submitter and found.form_tag is not None
    action, method = (element.get(name) if sends_form else None for name in _OVERRIDES)
    return Control(
        kind=kind,
        name=get("name", ""),
        label=(button_text(element) or None) if kind in BUTTON_KINDS else found.label,
        position=found.position,
        values=_values(found, is_secret=is_secret),
        id=get("id", ""),
        classes=get("class", ""),
        placeholder=get("placeholder", ""),
        title=get("title", ""),
        autocomplete=get("autocomplete", ""),
        required=get("required") is not None or lower_attribute(element, "aria-required") == "true",
        readonly=get("readonly") is not None or page.is_disabled(element),
        max_length=int(length) if length.isdecimal() and len(length) < 10 else None,
        concealed=concealed,
        action="" if action is None else _action(page, action, url),
        method="" if method is None else _method(method),
    )


def _values(found: PageControl, *, is_secret: bool) -> tuple[str, ...]:
    """Return what a control shows or offers. For an image button, that is its file's name."""
    element, kind = found.element, found.kind
    if kind == "select":
        return found.options
    if kind in CHECKABLE_KINDS:
        return (one_line(element.get("value", "on")),)
    if kind == "image" and (source := element.get("src", ""))[:5].lower() != "data:":
        value = one_line(source.partition("?")[0].rpartition("/")[2])
    elif is_secret or kind == "password" or kind in BUTTON_KINDS:
        return ()
    else:
        value = one_line(element.get("value"))
    return (value,) if value else ()


def _build_fields(
    page: ParsedPage, tree: ControlTree, controls: dict[PageControl, Control]
) -> tuple[Field, ...]:
    """Return a form's fields. Radio buttons or checkboxes with one name make one field."""
    groups: dict[object, list[PageControl]] = {}
    for found, control in controls.items():
        if found.kind in CHECKABLE_KINDS and control.name:
            name = control.name if found.kind == "radio" else _ARRAY_INDEX.sub("", control.name)
            groups.setdefault((found.kind, name), []).append(found)
        elif found.is_field:
            groups[found] = [found]
    used_labels = {found.label for found in controls}
    fields = []
    for group in groups.values():
        members = tuple(controls[found] for found in group)
        first = members[0]
        label, values = first.label, first.values if first.kind == "select" else ()
        if len(members) > 1:
            label = _group_name(page, tree, group) or text_before(tree, group[0], used_labels)
            values = tuple(member.label or member.values[0] for member in members)
        fields.append(
            Field(kind=first.kind, name=first.name, label=label, values=values, controls=members)
        )
    return tuple(fields)


def _group_name(page: ParsedPage, tree: ControlTree, group: list[PageControl]) -> str | None:
    """Return the legend or ARIA name of an element that holds just this group of controls."""
    smallest = tree.common_ancestor(group[0].element, group[-1].element)
    node: Node | None = smallest
    while node and node.field_count == len(group) and smallest.depth - node.depth < 4:
        element = node.element
        legend = element.find("legend") if element.tag == "fieldset" else None
        if legend is not None and (text := text_of(legend)):
            return text
        is_group = lower_attribute(element, "role") in ("radiogroup", "group")
        if is_group and (text := aria_label(page, element)):
            return text
        node = node.parent
    return None


def _heading(tree: ControlTree, first_field: PageControl, form: Node) -> str:
    """Return the nearest heading before the first field, in the form or a few steps above it."""
    node, elements_left = tree[first_field.element], _HEADING_REACH
    while node.parent and form.depth - node.depth < 3 and node.element.tag not in REGION_TAGS:
        for sibling in node.element.itersiblings(preceding=True):
            elements_left -= 1
            if elements_left < 0 or (sibling in tree and tree[sibling].field_count):
                return ""
            if sibling.tag == "legend" and node.parent.field_count < form.field_count:
                continue  # It heads only a part of the form.
            if headings := list(islice(sibling.iter(*HEADING_TAGS), 3)):
                return text_of(headings[-1]) if len(headings) < 3 else ""
        node = node.parent
    return ""
