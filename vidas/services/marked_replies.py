"""A stored JSON reply as a page to look at, with the values of some paths marked."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from vidas.documents.json.moves import Move
from vidas.documents.json.paths import Every, Path, collect
from vidas.documents.json.text import Document
from vidas.services.path_corrections import shown_values
from vidas.services.sanitize import ANCHOR, MARK_STYLE
from vidas.words import shorten

#: So many members of a list are shown, keys of an object, and characters of a text.
_MEMBERS, _KEYS, _TEXT = 10, 200, 300
_STYLE = """
body { margin: 12px; font: 12px/1.6 ui-monospace, monospace; color: #222; overflow-wrap: anywhere }
div div { margin-left: 2ch } b { color: #2456c7; font-weight: normal } i { color: #667 }
"""


class Value(NamedTuple):
    """One value of a path, as text."""

    value: str


@dataclass(frozen=True, slots=True)
class MarkedReply:
    """A stored reply, with what is read from it."""

    page: Document
    #: Where the values are read from, and the spider's own path if that has others now.
    move: Move
    misread: Path | None = None

    @property
    def right(self) -> list[Value]:
        """The values that the callback gets."""
        values, conversion = collect([self.page.value], self.move.new), self.move.conversion
        return [
            *map(Value, shown_values([*map(conversion.apply, values)] if conversion else values))
        ]

    @property
    def wrong(self) -> list[Value]:
        """What the spider's own path finds instead."""
        found = [] if self.misread is None else collect([self.page.value], self.misread)
        return [*map(Value, shown_values(found))]

    def html(self) -> str:
        """Return the reply as HTML in which all that it says is text."""
        marks = ({} if self.misread is None else {self.misread: "wrong"}) | {self.move.new: "right"}
        body = "".join(_lines("", self.page.value, marks))
        body = body.replace("<div data-vidas", f'<div id="{ANCHOR}" data-vidas', 1)
        return f"<!doctype html><style>{_STYLE}{MARK_STYLE}</style>{body}"


def _lines(label: str, value: Any, marks: Mapping[Path, str]) -> Iterator[str]:
    """Yield the HTML of a value. The paths of the `marks` start at it."""
    yield f'<div data-vidas="{marks[()]}">{label}' if () in marks else f"<div>{label}"
    if isinstance(value, dict | list) and value:
        is_object = isinstance(value, dict)
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        every, most = (Every.VALUE, _KEYS) if is_object else (Every.ITEM, _MEMBERS)
        marked = {path[0] for path in marks if path}
        shown = [(key, each) for n, (key, each) in enumerate(entries) if n < most or key in marked]
        yield "{" if is_object else "["
        for key, inner in shown:
            below = {
                path[1:]: mark for path, mark in marks.items() if path[:1] in ((key,), (every,))
            }
            yield from _lines(f"<b>{_text(key)}</b>: " if is_object else "", inner, below)
        if len(value) > len(shown):
            yield f"<div><i>and {len(value) - len(shown):,} more</i></div>"
        yield "}" if is_object else "]"
    else:
        yield _text(value)
    yield "</div>"


def _text(value: Any) -> str:
    return escape(shorten(json.dumps(value, ensure_ascii=False), _TEXT))
