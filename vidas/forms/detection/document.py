"""A page's controls, and the form tag that a browser would give each.

parsel's parser builds another tree from broken markup than a browser does: it ends a form where the element around it
ends, and starts one inside another. A browser goes by the source instead. Everything from ``<form>`` to the next
``</form>`` belongs to that form, and a ``<form>`` in between is ignored (the HTML standard's "form element pointer").
So a mark is left after each ``</form>``, and the controls and marks are read in order.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from lxml import etree

from vidas.errors import VidasError
from vidas.forms.form import BUTTONS

Element: TypeAlias = etree._Element

MAX_PAGE_CHARACTERS = 10_000_000
MAX_CONTROLS = 10_000
#: The parser's own limit.
MAX_DEPTH = 2048

TICKS = frozenset({"checkbox", "radio"})
_INPUT_TYPES = {
    *(
        "text",
        "search",
        "tel",
        "url",
        "email",
        "password",
        "number",
        "range",
        "color",
        "file",
        "hidden",
    ),
    *("date", "month", "week", "time", "datetime-local", *BUTTONS, *TICKS),
}
CONTROL_TAGS = ("input", "select", "textarea", "button")
_TABLE_FRAME = frozenset({"table", "thead", "tbody", "tfoot", "tr"})
_MAX_LEFT_OPEN = 50
_END_TAG = re.compile(rb"</[Ff][Oo][Rr][Mm](?:[\s/][^<>]{0,100})?>")
#: A parser takes ``<?...>`` for a comment. Unlike ``<!-- -->``, it does no harm inside a real one.
_MARK = "?form-ends"


@dataclass(eq=False, slots=True)
class Part:
    """A control, while its form and its label are being worked out."""

    element: Element
    kind: str
    position: int | None = None
    owner: Element | None = None
    label: str | None = None
    is_field: bool = False
    #: A select's options.
    options: tuple[str, ...] = ()


class Document:
    def __init__(self, html: str) -> None:
        """Raises `VidasError` for a page that is past a limit."""
        self.root = _parse(html)
        positions = {
            element: position for position, element in enumerate(self.root.iter(*CONTROL_TAGS))
        }
        if len(positions) > MAX_CONTROLS:
            raise VidasError(
                f"the page has {len(positions):,} controls, and the limit is {MAX_CONTROLS:,}"
            )
        base = self.root.find("head/base[@href]")
        #: What the page's relative addresses start from, if not from its own.
        self.base = "" if base is None else base.get("href", "").strip()
        self.parts: list[Part] = []
        self._ids: dict[str, Element] | None = None
        if positions:
            for template in list(self.root.iter("template")):
                if template.get("shadowrootmode"):  # Shown, unlike other templates.
                    template.tag = "div"
            etree.strip_elements(self.root, "script", "style", "template", with_tail=False)
            self._read_parts(positions)
            etree.strip_elements(self.root, etree.Comment, with_tail=False)

    def by_id(self, name: str) -> Element | None:
        if self._ids is None:
            self._ids = {
                str(value): value.getparent() for value in reversed(self.root.xpath("//@id"))
            }
        return self._ids.get(name)

    def _read_parts(self, positions: dict[Element, int]) -> None:
        current: Element | None = None
        forms: set[Element] = set()
        naming: list[tuple[Part, str]] = []
        #: Elements that were open in a form at its end tag. What they go on to hold is in that form too.
        left_open: list[tuple[Element, Element]] = []
        for element in self.root.iter("form", etree.Comment, *CONTROL_TAGS):
            if (position := positions.get(element)) is not None:
                kind = _kind(element)
                part = Part(
                    element, kind, position, current, None, kind != "hidden" and kind not in BUTTONS
                )
                if name := element.get("form"):
                    naming.append((part, name))
                while current is None and left_open:
                    if left_open[-1][0] in element.iterancestors():
                        part.owner = left_open[-1][1]
                        break
                    left_open.pop()
                self.parts.append(part)
            elif element.tag == "form":
                if current is None:
                    forms.add(current := element)
            elif current is not None and element.text == _MARK:
                if (still_open := _left_open(element, current)) is not None:
                    left_open.append((still_open, current))
                current = None
        for part, name in naming:
            part.owner = named if (named := self.by_id(name)) in forms else None


def _parse(html: str) -> Element:
    """The tree that parsel builds, but for the marks, and of plain elements, which are quicker to visit."""
    if len(html) > MAX_PAGE_CHARACTERS:
        raise VidasError(
            f"the page has {len(html):,} characters, and the limit is {MAX_PAGE_CHARACTERS:,}"
        )
    source = html.strip().replace("\0", "").encode(errors="replace")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root = etree.fromstring(
        _END_TAG.sub(rb"\g<0><%b>" % _MARK.encode(), source) or b"<html/>", parser
    )
    if parser.error_log.filter_types([etree.ErrorTypes.ERR_RESOURCE_LIMIT]):
        raise VidasError(f"the page's elements are nested deeper than the limit of {MAX_DEPTH:,}")
    if root is None:
        return etree.Element("html")
    root.extend(list(root.itersiblings()))  # What follows </html> is part of the page.
    return root


def keyword(element: Element, attribute: str) -> str:
    """The value of an attribute that browsers read in any case, such as ``type``; empty if it is not there."""
    return element.get(attribute, "").lower()


def _kind(element: Element) -> str:
    tag, stated = element.tag, keyword(element, "type")
    if tag == "input":
        return stated if stated in _INPUT_TYPES else "text"
    if tag == "button":
        return stated if stated in ("reset", "button") else "submit"
    return str(tag)


def _left_open(mark: Element, form: Element) -> Element | None:
    """The element whose further content is still in `form` after its end tag, if any."""
    parent = form.getparent()
    if (
        parent is None or parent.tag in _TABLE_FRAME
    ):  # There, a browser gives a form no content at all.
        return None
    outermost, is_in_table = None, False
    for ancestor in islice(mark.iterancestors(), _MAX_LEFT_OPEN):
        if (
            ancestor is form
        ):  # From inside a table the end tag cannot reach it, and it ends with its parent.
            return parent if is_in_table else outermost
        outermost, is_in_table = ancestor, is_in_table or ancestor.tag == "table"
    return None
