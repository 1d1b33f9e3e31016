"""Parses a page into its controls, each with the form tag that a browser would give it.

parsel's parser builds another tree from broken markup than a browser does: it ends a form where
the element around it ends, and starts one form inside another. A browser goes by the source
instead. Everything from ``<form>`` to the next ``</form>`` belongs to that form, and a ``<form>``
in between is ignored (the HTML standard's "form element pointer"). So a marker is put after each
``</form>`` before parsing, and the controls and markers are read in order.

That parser is libxml2's, which reads the source by the HTML standard only from version 2.14 on.
lxml's wheels for Windows and many Linux systems have an older one, whose differences are evened out
here.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from html.entities import html5
from itertools import islice
from typing import TypeAlias
from urllib.parse import urljoin

from lxml import etree

from vidas.errors import VidasError
from vidas.forms.form import BUTTON_KINDS, CHECKABLE_KINDS, SUBMIT_KINDS

Element: TypeAlias = etree._Element

MAX_PAGE_CHARACTERS = 10_000_000
MAX_CONTROLS = 10_000
#: The parser's own limit.
MAX_DEPTH = 2048

CONTROL_TAGS = ("input", "select", "textarea", "button")
#: The regions of a page, which a form does not reach out of.
REGION_TAGS = frozenset({"header", "footer", "nav", "main", "aside", "dialog", "search"})
_INPUT_TYPES = {
    *("text", "search", "tel", "url", "email", "password", "number", "range", "color", "file"),
    *("hidden", "date", "month", "week", "time", "datetime-local"),
    *BUTTON_KINDS,
    *CHECKABLE_KINDS,
}
#: A browser gives no content at all to a form that is the child of one of these.
_TABLE_STRUCTURE = frozenset({"table", "thead", "tbody", "tfoot", "tr"})
_MAX_UNCLOSED = 50
_END_TAG = re.compile(rb"</[Ff][Oo][Rr][Mm](?:[\s/][^<>]{0,100})?>")
#: Unlike a comment, this does no harm inside a real one.
_END_MARKER = b"<?form-ends>"
_NOTES = (etree.Comment, etree.ProcessingInstruction)
_IS_OLD_PARSER = etree.LIBXML_VERSION < (2, 14)
#: The elements whose content is plain text, in which an old parser finds tags.
_PLAIN_TEXT_TAGS = ("textarea", "title", "iframe", "xmp", "noembed", "noframes")
_NAMED_CHARACTER = re.compile(r"&(\w{2,32};|nbsp)")


@dataclass(eq=False, slots=True)
class PageControl:
    """A control in the parsed page, whose form and label are still being worked out."""

    element: Element
    kind: str
    position: int | None = None
    form_tag: Element | None = None
    label: str | None = None
    is_field: bool = False
    #: Whether it is a submit button by the standard, and not by a script.
    is_submitter: bool = False
    is_out_of_sight: bool = False
    #: A select's options.
    options: tuple[str, ...] = ()


class ParsedPage:
    """A page's tree and its controls. Raises `VidasError` for a page that is past a limit."""

    def __init__(self, html: str) -> None:
        self.root = _parse(html)
        positions = {element: n for n, element in enumerate(self.root.iter(*CONTROL_TAGS))}
        if len(positions) > MAX_CONTROLS:
            raise VidasError(
                f"the page has {len(positions):,} controls, and the limit is {MAX_CONTROLS:,}"
            )
        self.controls: list[PageControl] = []
        if positions:
            for template in list(self.root.iter("template")):
                if template.get("shadowrootmode"):  # A browser shows it, unlike other templates.
                    template.tag = "div"
            etree.strip_elements(self.root, "script", "style", "template", with_tail=False)
            for element in list(self.root.iter(*_PLAIN_TEXT_TAGS)) if _IS_OLD_PARSER else ():
                del element[:]
            self._read_controls(positions)
            etree.strip_elements(self.root, *_NOTES, with_tail=False)

    def base_url(self, url: str) -> str:
        """Return what the relative URLs start from, if the page is at `url`."""
        try:
            base = urljoin(url, self._base_href)
        except ValueError:
            return url
        return url if base.lower().startswith(("data:", "javascript:")) else base

    def is_disabled(self, control: Element) -> bool:
        """Return whether a control is disabled, by itself or by a fieldset around it."""
        return control.get("disabled") is not None or control in self._in_disabled_fieldsets

    @cached_property
    def _base_href(self) -> str:
        hrefs = (base.get("href") for base in self.root.iter("base"))
        return next((href.strip() for href in hrefs if href is not None), "")

    @cached_property
    def _in_disabled_fieldsets(self) -> set[Element]:
        found: set[Element] = set()
        for fieldset in self.root.iter("fieldset"):
            if fieldset.get("disabled") is not None and fieldset not in found:
                legend = fieldset.find("legend")  # It may hold the switch that enables the rest.
                for child in fieldset:
                    found.update(() if child is legend else child.iter("fieldset", *CONTROL_TAGS))
        return found

    @cached_property
    def by_id(self) -> dict[str, Element]:
        """The first element that has each id."""
        return {str(id): id.getparent() for id in reversed(self.root.xpath("//@id"))}

    def _read_controls(self, positions: dict[Element, int]) -> None:
        open_form: Element | None = None
        form_tags: set[Element] = set()
        # Elements that were still open at a form's end tag, each with that form. What they go on
        # to hold is in the form too.
        unclosed: list[tuple[Element, Element]] = []
        for element in self.root.iter("form", *_NOTES, *CONTROL_TAGS):
            if (position := positions.get(element)) is not None:
                kind = _kind(element)
                is_field = kind != "hidden" and kind not in BUTTON_KINDS
                control = PageControl(element, kind, position, open_form, is_field=is_field)
                control.is_submitter = kind in SUBMIT_KINDS
                while open_form is None and unclosed:
                    if unclosed[-1][0] in element.iterancestors():
                        control.form_tag = unclosed[-1][1]
                        break
                    unclosed.pop()
                self.controls.append(control)
            elif element.tag == "form" and open_form is None:
                open_form = element
                form_tags.add(element)
            elif open_form is not None and _is_end_marker(element):
                if (still_open := _unclosed_element(element, open_form)) is not None:
                    unclosed.append((still_open, open_form))
                open_form = None
        for control in self.controls:
            if (id := control.element.get("form")) is not None:
                named = self.by_id.get(id) if id else None
                control.form_tag = named if named in form_tags else None


@dataclass(eq=False, slots=True)
class Node:
    """An element that is a control or holds one."""

    element: Element
    parent: Node | None
    depth: int
    field_count: int = 0


class ControlTree(dict[Element, Node]):
    """The nodes of the controls and of their ancestors, in page order.

    It is the small part of a page's tree that detection walks.
    """

    def __init__(self, controls: Iterable[PageControl]) -> None:
        for control in controls:
            self._add(control.element)
            self[control.element].field_count += control.is_field
        for node in reversed(self.values()):
            if node.parent:
                node.parent.field_count += node.field_count

    def _add(self, element: Element) -> None:
        missing = []
        ancestor: Element | None = element
        while ancestor is not None and ancestor not in self:
            missing.append(ancestor)
            ancestor = ancestor.getparent()
        parent = None if ancestor is None else self[ancestor]
        for each in reversed(missing):
            parent = self[each] = Node(each, parent, parent.depth + 1 if parent else 0)

    def common_ancestor(self, first: Element, second: Element) -> Node:
        """Return the smallest node that holds both elements."""
        deeper, other = self[first], self[second]
        while deeper is not other:
            if deeper.depth < other.depth:
                deeper, other = other, deeper
            assert deeper.parent
            deeper = deeper.parent
        return deeper


def lower_attribute(element: Element, name: str) -> str:
    """Return an attribute in lower case, as browsers read ``type``, or "" if it is missing."""
    return element.get(name, "").lower()


def _parse(html: str) -> Element:
    """Return the tree that parsel would build, with a marker after each form's end tag."""
    if len(html) > MAX_PAGE_CHARACTERS:
        raise VidasError(
            f"the page has {len(html):,} characters, and the limit is {MAX_PAGE_CHARACTERS:,}"
        )
    source = html.strip().replace("\0", "")
    if _IS_OLD_PARSER:  # It knows only the names of HTML 4.
        source = _NAMED_CHARACTER.sub(_as_numbers, source)
    marked = _END_TAG.sub(rb"\g<0>" + _END_MARKER, source.encode(errors="replace"))
    # Plain etree elements are quicker to visit than those of lxml.html.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root = etree.fromstring(marked or b"<html/>", parser)
    if root is None:
        return etree.Element("html")
    has_stopped = any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log)
    if has_stopped or (_IS_OLD_PARSER and _is_too_deep(root)):
        raise VidasError(f"the page's elements are nested deeper than the limit of {MAX_DEPTH:,}")
    root.extend(list(root.itersiblings()))  # What follows </html> is part of the page.
    return root


def _as_numbers(reference: re.Match[str]) -> str:
    """Return a reference such as ``&check;`` as ``&#10003;``."""
    return "".join(f"&#{ord(each)};" for each in html5.get(reference[1], "")) or reference[0]


def _is_too_deep(root: Element) -> bool:
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for element in level for child in element]):
            return False
    return True


def _is_end_marker(node: Element) -> bool:
    """Return whether a node is the marker, as either an old parser or a new one reads that."""
    if isinstance(node, etree._ProcessingInstruction):
        return node.target == "form-ends"
    return isinstance(node, etree._Comment) and node.text == "?form-ends"


def _kind(element: Element) -> str:
    type = lower_attribute(element, "type")
    if element.tag == "input":
        return type if type in _INPUT_TYPES else "text"
    if element.tag == "button":
        return type if type in ("reset", "button") else "submit"
    return str(element.tag)


def _unclosed_element(marker: Element, form: Element) -> Element | None:
    """Return the element whose further content is still in `form` after its end tag, if any."""
    parent = form.getparent()
    if parent is None or parent.tag in _TABLE_STRUCTURE:
        return None
    outermost, is_in_table = None, False
    for ancestor in islice(marker.iterancestors(), _MAX_UNCLOSED):
        if ancestor is form:
            # An end tag inside a table cannot reach the form, which then ends with its parent.
            return parent if is_in_table else outermost
        outermost, is_in_table = ancestor, is_in_table or ancestor.tag == "table"
    return None
