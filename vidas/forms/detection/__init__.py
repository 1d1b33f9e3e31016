"""Finds the forms on a page, following the Ifrit crawler (Santos, 2012)."""

from __future__ import annotations

from collections import defaultdict

from vidas.forms.detection.assembly import build_form
from vidas.forms.detection.formless import group_controls
from vidas.forms.detection.layout_labels import label_from_layout, label_split_values
from vidas.forms.detection.markup_labels import fallback_label, label_from_markup
from vidas.forms.detection.parsing import ControlTree, Element, PageControl, ParsedPage
from vidas.forms.detection.submit_buttons import add_scripted_buttons
from vidas.forms.detection.text import option_texts
from vidas.forms.form import Form

__all__ = ["detect_forms"]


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
    fields_by_form = ([control for control in form if control.is_field] for form in forms)
    only_fields = {form[0] for form in fields_by_form if len(form) == 1}
    used_elements = label_from_markup(page, tree, fields)
    label_from_layout(tree, fields, used_elements, only_fields)
    label_split_values(tree, fields)
    for field in fields:
        field.label = field.label or fallback_label(field)
    return [build_form(page, tree, form, url) for form in forms]


def _split_into_forms(tree: ControlTree, controls: list[PageControl]) -> list[list[PageControl]]:
    """Return the controls of each form. The forms and their controls are in page order."""
    by_tag: dict[Element | None, list[PageControl]] = defaultdict(list)
    for control in controls:
        by_tag[control.form_tag].append(control)
    order = {control: index for index, control in enumerate(controls)}
    formless = group_controls(tree, by_tag.pop(None, []))
    forms = [*by_tag.values(), *(sorted(group, key=order.__getitem__) for group in formless)]
    return sorted(forms, key=lambda form: order[form[0]])
