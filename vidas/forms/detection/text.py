"""Reads text as a visitor sees it: an element's own text, and the phrases beside a control."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vidas.forms.detection.parsing import ControlTree, Element, lower_attribute
from vidas.words import squeeze

#: Labels, values and a form's text are cut to this many characters.
MAX_TEXT = 1000
#: A select's options past this many are left out.
MAX_OPTIONS = 1000
#: No text is read from more elements than this, so the work for a control stays the same on a
#: large page.
MAX_ELEMENTS = 150
#: A list with more entries than this is a menu.
_MAX_LIST_ENTRIES = 3

HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "legend", "caption"})
BLOCK_TAGS = HEADING_TAGS | {
    *("html", "body", "main", "header", "footer", "nav", "aside", "section", "article"),
    *("address", "dialog", "search", "div", "p", "pre", "center", "blockquote", "figure"),
    *("figcaption", "details", "summary", "form", "fieldset", "ul", "ol", "li", "dl", "dt", "dd"),
    *("menu", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "br", "hr"),
}
_SKIPPED_TAGS = frozenset(
    {"select", "textarea", "datalist", "svg", "iframe", "object", "video", "audio", "head", "title"}
)
#: These hold a control's content or a message that comes and goes, and never a label.
_WIDGET_ROLES = frozenset(
    {"listbox", "combobox", "option", "menu", "tooltip", "alert", "status", "navigation"}
)
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top)\s*:\s*-\d{3}", re.IGNORECASE
)
has_word = re.compile(r"[^\W_]").search

#: The texts on one line, each with its inline element, or with None if it is bare text.
_Line = list[tuple[str, Element | None]]


def one_line(text: str | None) -> str:
    """Return the text with single spaces, cut to `MAX_TEXT` characters."""
    return squeeze(text[: 20 * MAX_TEXT])[:MAX_TEXT] if text else ""


def text_of(element: Element) -> str:
    """Return an element's text on one line, without that of the controls in it."""
    if not len(element):
        return one_line(element.text)
    texts = [element.text or ""]
    # For each open element: its remaining children, and the text that follows its end.
    stack = [(element.iterchildren(), "")]
    for _ in range(2 * MAX_ELEMENTS):
        if (child := next(stack[-1][0], None)) is None:
            texts.append(stack.pop()[1])
            if not stack:
                break
        elif child.tag in _SKIPPED_TAGS:
            texts += " ", child.tail or ""
        else:
            gap = " " if child.tag in BLOCK_TAGS else ""
            texts += gap, child.text or ""
            stack.append((child.iterchildren(), gap + child.tail if child.tail else " "))
    return one_line("".join(texts))


def option_texts(select: Element) -> tuple[str, ...]:
    """Return the texts of a select's options, without the empty ones."""
    return tuple(filter(None, map(_option_text, islice(select.iter("option"), MAX_OPTIONS))))


def _option_text(option: Element) -> str:
    if (text := option.text) and len(text) < MAX_TEXT:
        return squeeze(text)
    return text_of(option) or one_line(option.get("label"))


def is_concealed(element: Element) -> bool:
    """Return whether an element's own attributes hide it."""
    style = element.get("style")
    return element.get("hidden") is not None or bool(style and _HIDING_STYLE.search(style))


class Phrase(NamedTuple):
    """Words that are read together: an inline element, or a sentence with its links."""

    text: str
    #: The elements on the way down to it from the ancestor that it shares with the control.
    path: tuple[Element, ...]
    #: How many line breaks lie between it and the control.
    breaks: int
    #: Whether most of it is the text of links.
    is_link: bool


class PhraseReader:
    """Reads away from a control in one direction, up to the next field or used element."""

    def __init__(self, tree: ControlTree, used: set[Element], *, forwards: bool) -> None:
        self._tree, self._used, self._forwards = tree, used, forwards
        self._elements_left = MAX_ELEMENTS
        self._breaks = 0
        self.is_done = False

    def read(
        self, parent: Element, start: Element | None, path: tuple[Element, ...] = ()
    ) -> Iterator[Phrase]:
        """Yield the phrases in `parent` on one side of its child `start`, the nearest first."""
        line: _Line = []
        for item in self._content(parent, start):
            if isinstance(item, str):
                if line or not item.isspace():
                    line.append((item, None))
                continue
            self._elements_left -= 1
            node, tag = self._tree.get(item), item.tag
            if (node and node.field_count) or self._elements_left < 0 or item in self._used:
                self.is_done = True
                break
            if tag in BLOCK_TAGS:
                if line:
                    yield from self._phrases(line, path)
                    line = []
                if tag in ("br", "hr"):
                    self._breaks += 1
                elif not _is_widget(item):
                    yield from self.read(item, None, (*path, item))
                    if self.is_done:
                        return
            elif tag not in _SKIPPED_TAGS and tag != "button" and not _is_widget(item):
                text = one_line(item.get("alt")) if tag == "img" else text_of(item)
                if text:
                    line.append((text, item))
        if line:
            yield from self._phrases(line, path)

    def _content(self, parent: Element, start: Element | None) -> Iterator[str | Element]:
        """Yield the children of `parent` beyond `start`, and the texts between them."""
        if self._forwards:
            if text := parent.text if start is None else start.tail:
                yield text
            for child in parent if start is None else start.itersiblings():
                yield child
                if text := child.tail:
                    yield text
        else:
            for child in reversed(parent) if start is None else start.itersiblings(preceding=True):
                if text := child.tail:
                    yield text
                yield child
            if text := parent.text:
                yield text

    def _phrases(self, line: _Line, path: tuple[Element, ...]) -> Iterator[Phrase]:
        """Yield a phrase for each element on a line, or one in all if it has bare words too."""
        worded = [(text, element) for text, element in line if has_word(text)]
        tags = [None if element is None else element.tag for _, element in worded]
        if None in tags and "label" not in tags:
            in_order = line if self._forwards else reversed(line)
            sentence = one_line("".join(text for text, _ in in_order))
            linked = sum(_link_length(element) for _, element in worded)
            yield Phrase(sentence, path, self._breaks, is_link=2 * linked > len(sentence))
            return
        for text, element in worded:
            own_path = path if element is None else (*path, element)
            is_link = 2 * _link_length(element) > len(text)
            yield Phrase(one_line(text), own_path, self._breaks, is_link)


def _is_widget(element: Element) -> bool:
    tag = element.tag
    is_menu = tag == "nav" or (tag == "ul" and len(element) > _MAX_LIST_ENTRIES)
    return is_menu or lower_attribute(element, "role") in _WIDGET_ROLES


def _link_length(element: Element | None) -> int:
    """Return how many of an element's characters are in links."""
    if element is None or not (len(element) or element.tag == "a"):
        return 0
    return sum(len(text_of(link)) for link in islice(element.iter("a"), _MAX_LIST_ENTRIES))
