"""The phrases that stand beside a control, any of which might be its label."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vidas.forms.detection.document import Element, keyword
from vidas.forms.detection.outline import Outline
from vidas.forms.detection.text import BLOCKS, MAX_ELEMENTS, UNREAD, has_word, text_of, tidy

#: What these hold is a control's content or a remark that comes and goes, and never a label.
_WIDGET_ROLES = frozenset(
    {"listbox", "combobox", "option", "menu", "tooltip", "alert", "status", "navigation"}
)
#: A list with more entries than this is a menu.
_MAX_ENTRIES = 3


class Phrase(NamedTuple):
    """Words that are read together: an inline element, or a sentence with its links and emphasis."""

    text: str
    #: The elements on the way down to it from the ancestor that it shares with the control.
    path: tuple[Element, ...]
    #: How many lines end between it and the control.
    breaks: int
    #: Whether most of it is the text of links.
    is_link: bool


class Reader:
    """Reads away from a control in one direction, as far as the next field."""

    __slots__ = ("_breaks", "_budget", "_forwards", "_outline", "_spoken_for", "is_done")

    def __init__(self, outline: Outline, spoken_for: set[Element], *, forwards: bool) -> None:
        self._outline = outline
        self._spoken_for = spoken_for
        self._forwards = forwards
        self._budget = MAX_ELEMENTS
        self._breaks = 0
        self.is_done = False

    def read(
        self, parent: Element, start: Element | None, path: tuple[Element, ...] = ()
    ) -> Iterator[Phrase]:
        """The phrases in `parent` on one side of its child `start`, the nearest first."""
        line: list[tuple[str, Element | None]] = []
        for piece in self._pieces(parent, start):
            if isinstance(piece, str):
                if line or not piece.isspace():
                    line.append((piece, None))
                continue
            self._budget -= 1
            box, tag = self._outline.get(piece), piece.tag
            if (box and box.fields) or self._budget < 0 or piece in self._spoken_for:
                self.is_done = True
                break
            if tag in BLOCKS:
                if line:
                    yield from self._phrases(line, path)
                    line = []
                if tag in ("br", "hr"):
                    self._breaks += 1
                elif not _is_widget(piece):
                    yield from self.read(piece, None, (*path, piece))
                    if self.is_done:
                        return
            elif (
                tag not in UNREAD
                and tag != "button"
                and not _is_widget(piece)
                and (text := _words(piece))
            ):
                line.append((text, piece))
        if line:
            yield from self._phrases(line, path)

    def _pieces(self, parent: Element, start: Element | None) -> Iterator[str | Element]:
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

    def _phrases(
        self, line: list[tuple[str, Element | None]], path: tuple[Element, ...]
    ) -> list[Phrase]:
        """Elements side by side are a phrase each. With bare words among them, they make one sentence."""
        worded = [(text, element) for text, element in line if has_word(text)]
        bare = [text for text, element in worded if element is None]
        if bare and not any(
            element is not None and element.tag == "label" for _, element in worded
        ):
            in_order = line if self._forwards else reversed(line)
            text = tidy("".join(text for text, _ in in_order))
            linked = sum(_linked(element) for _, element in worded)
            return [Phrase(text, path, self._breaks, 2 * linked > len(text))]
        return [
            Phrase(
                tidy(text),
                path if element is None else (*path, element),
                self._breaks,
                2 * _linked(element) > len(text),
            )
            for text, element in worded
        ]


def _is_widget(element: Element) -> bool:
    tag = element.tag
    return (
        keyword(element, "role") in _WIDGET_ROLES
        or tag == "nav"
        or (tag == "ul" and len(element) > _MAX_ENTRIES)
    )


def _linked(element: Element | None) -> int:
    """How many of its characters are in links."""
    if element is None or not (len(element) or element.tag == "a"):
        return 0
    return sum(len(text_of(link)) for link in islice(element.iter("a"), _MAX_ENTRIES))


def _words(element: Element) -> str:
    return tidy(element.get("alt")) if element.tag == "img" else text_of(element)
