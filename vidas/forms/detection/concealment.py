"""Decides whether the markup hides a field from people, as it does a trap for robots."""

from __future__ import annotations

import re
from itertools import islice

from vidas.forms.detection.parsing import ControlTree, Element, Node, PageControl, lower_attribute
from vidas.forms.detection.text import has_word, is_concealed, text_of

#: How many elements, from the field itself upwards, may hide it.
_REACH = 3
#: How many traps may share one element.
_MAX_TRAPS = 4
_SHORT_FORM = 10
_SHRINKING_STYLE = re.compile(
    r"""(?<![\w-]) (?:opacity|width|height|max-height) \s*:\s* 0 (?:px)? \s* (?:[;!]|$)
    | clip \s*:\s* rect\(\s*[01]\D | scale\(0\) | (?:right|indent) \s*:\s* -\d{3}""",
    re.IGNORECASE | re.VERBOSE,
)
#: The classes that hide an element in the common CSS frameworks.
_HIDING_CLASSES = frozenset(
    {"hidden", "hide", "d-none", "is-hidden", "invisible", "sr-only", "visually-hidden"}
)
#: A class that shows it again on some screens, such as "md:block" or "d-lg-flex".
_SHOWING_CLASS = re.compile(r":|(?<!\S)d-\w\w-")


def is_out_of_sight(tree: ControlTree, field: PageControl) -> bool:
    """Return whether a field, or an element close around it, is hidden by its markup."""
    # Some signs count only where traps are usual. A lone box with them is a search box that a
    # script brings out, and in a form as long as a checkout a script fills such boxes in.
    form = None if field.form_tag is None else tree.get(field.form_tag)
    is_short_form = form is not None and 1 < form.field_count <= _SHORT_FORM
    node: Node | None = tree[field.element]
    for _ in range(_REACH):
        if node is None or node.element.tag == "form" or node.field_count > _MAX_TRAPS:
            break
        element = node.element
        is_hidden = is_concealed(element) or lower_attribute(element, "aria-hidden") == "true"
        if is_hidden or (is_short_form and _is_styled_away(element)):
            return node.field_count == 1 or (is_short_form and _says_nothing(element))
        node = node.parent
    return False


def _is_styled_away(element: Element) -> bool:
    if (style := element.get("style")) and _SHRINKING_STYLE.search(style):
        return True
    classes = element.get("class", "")
    return not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWING_CLASS.search(classes)


def _says_nothing(element: Element) -> bool:
    """Return whether an element has only bare boxes, unlike a part of a form that opens later."""
    controls = islice(element.iter("input", "select", "button"), 2 * _MAX_TRAPS)
    return not has_word(text_of(element)) and all(
        each.tag == "input" and not each.get("placeholder") for each in controls
    )
