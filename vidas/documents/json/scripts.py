"""The JSON in a page's scripts, as one object with a key for each, and writing it back.

The keys are ``script#ID``, ``script@data-NAME``, ``script@type`` for a tag with neither, and the
name of a variable. For JSON-LD they are the place and the type: ``ld+json:Product``,
``@graph:Product``, ``ld+json-list:Product`` and ``first-ld+json:Product``.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from html import escape
from itertools import islice
from typing import Any, NamedTuple

from vidas.documents.json.paths import Path, get, put
from vidas.documents.json.text import ExactNumber, write

LINKED_DATA = "ld+json"
GRAPH, FIRST, _LIST, _BY_ID = "@graph", "first-ld+json", "ld+json-list", "script#"
_BY_ATTRIBUTE, _BY_TYPE, _JSON = "script@", "script@type", "application/json"
#: The most scripts that are read on a page, and the most assignments in one.
_MAX_SCRIPTS, _MAX_ASSIGNMENTS = 200, 20
_OPENING = re.compile(r"<!--|<script\b[^<>]{0,2000}>", re.IGNORECASE)
_CLOSING, _COMMENT_END = re.compile(r"</script", re.IGNORECASE), re.compile("-->")
_ID = re.compile(r"""\sid\s*=\s*["']?([^\s"'>]+)""", re.IGNORECASE)
_DATA = re.compile(r"\s(data-[\w-]{1,80})", re.IGNORECASE)
_START = re.compile(r"\s*(?=[{\[])")
_ASSIGNMENT = re.compile(r"""(?<![\w$])([\w$]{1,80})(?:["']\])?\s{0,9}=\s{0,9}(?=\{\s*"|\[\s*\{)""")
_DECODER = json.JSONDecoder(parse_float=ExactNumber, strict=False)


class _Block(NamedTuple):
    """A stretch of a page that is JSON."""

    #: Where its script's tag starts, and where the JSON starts and ends.
    tag: int
    start: int
    end: int
    value: Any
    #: Where the name of its variable starts, if it has one.
    variable: int | None = None


class Scripts:
    """The JSON in one page's scripts.

    With `takes_first`, the spider reads only the first block of JSON-LD, so its place matters.
    """

    def __init__(self, html: str, *, takes_first: bool = False) -> None:
        self._html = html
        self._places: dict[str, tuple[_Block, Path]] = {}
        self._first_linked: _Block | None = None
        for tag, start, end in islice(_scripts_in(html), _MAX_SCRIPTS):
            for name, block, inside in self._read(tag, start, end, takes_first):
                self._places.setdefault(name, (block, inside))
        self.value = {name: get(block.value, at) for name, (block, at) in self._places.items()}

    def _read(
        self, tag: int, start: int, end: int, takes_first: bool
    ) -> Iterator[tuple[str, _Block, Path]]:
        opening, text = self._html[tag:start], self._html[start:end]

        def block_at(offset: int) -> _Block | None:
            with suppress(ValueError, RecursionError):
                value, stop = _DECODER.raw_decode(text, offset)
                return _Block(tag, start + offset, start + stop, value)
            return None

        if not ((blank := _START.match(text)) and (block := block_at(blank.end()))):
            done = 0
            for found in islice(_ASSIGNMENT.finditer(text), _MAX_ASSIGNMENTS):
                if found.start() >= done and (block := block_at(found.end())):
                    done = block.end - start
                    yield found[1], block._replace(variable=start + found.start()), ()
        elif LINKED_DATA in opening.lower():
            self._first_linked = self._first_linked or block
            is_first = takes_first and block is self._first_linked
            for place, inside in _nodes(block.value, FIRST if is_first else LINKED_DATA):
                yield f"{place}:{_type_of(get(block.value, inside))}", block, inside
        elif named := _ID.search(opening):
            yield f"{_BY_ID}{named[1]}", block, ()
        elif _JSON in opening.lower():
            marked = _DATA.search(opening)
            yield f"{_BY_ATTRIBUTE}{marked[1]}" if marked else _BY_TYPE, block, ()

    def rename(self, name: str, new_name: str) -> None:
        """Have a script go by another key."""
        self._places[new_name] = self._places.pop(name)
        self.value[new_name] = self.value.pop(name)

    def rewritten(self, restored: dict[str, Any], renamed: Mapping[str, str]) -> str:
        """Return the page with the scripts as they are in `restored`, a changed copy of `value`.

        `renamed` has the new key of each script that is restored from another as a whole.
        """
        changed: dict[int, _Block] = {}
        edits = []
        for name, value in restored.items():
            source, _ = self._places.get(renamed.get(name, ""), (None, ()))
            if source and source.variable and _is_variable(name) and renamed[name] not in restored:
                # A spider's pattern may count on what stands around the name, such as "var".
                edits.append((source.variable, source.variable + len(renamed[name]), name))
                changed[source.start] = source._replace(value=value)
            elif name not in self._places:
                edits += self._insertion(name, value)
            elif value is not self.value[name]:
                block, inside = self._places[name]
                block = changed.get(block.start, block)
                changed[block.start] = block._replace(value=put(block.value, inside, value))
        edits += [(block.start, block.end, _written(block.value)) for block in changed.values()]
        html = self._html
        for start, end, text in sorted(edits, reverse=True):
            html = html[:start] + text + html[end:]
        return html

    def _insertion(self, name: str, value: Any) -> list[tuple[int, int, str]]:
        """Return the edit that adds a script. A node that only has another type needs none."""
        place = place_of(name)
        if any(place_of(other) == place and value is its for other, its in self.value.items()):
            return []
        if name.startswith(_BY_ID):
            opening = f'<script id="{escape(name.removeprefix(_BY_ID))}" type="{_JSON}">'
            script = f"{opening}{_written(value)}</script>"
        elif name.startswith(_BY_ATTRIBUTE):
            mark = "" if name == _BY_TYPE else f" {handle_of(name)}"
            script = f'<script type="{_JSON}"{mark}>{_written(value)}</script>'
        elif place == name:
            script = f"<script>window.{name} = {_written(value)};</script>"
        else:
            whole = {GRAPH: {GRAPH: [value]}, _LIST: [value]}.get(place, value)
            script = f'<script type="application/ld+json">{_written(whole)}</script>'
        first = min(block.tag for block, _ in self._places.values())
        position = self._first_linked.tag if self._first_linked and place != name else first
        return [(position, position, script)]


def place_of(name: str) -> str:
    """Return a script's key without the type of its JSON-LD."""
    return name if name.startswith(_BY_ID) else name.partition(":")[0]


def handle_of(name: str) -> str:
    """Return the word by which a spider finds the script with this key."""
    if place_of(name) != name:
        return LINKED_DATA
    return _JSON if name == _BY_TYPE else name.removeprefix(_BY_ID).removeprefix(_BY_ATTRIBUTE)


def _is_variable(name: str) -> bool:
    return handle_of(name) == name


def _scripts_in(html: str) -> Iterator[tuple[int, int, int]]:
    """Yield where each script's tag starts, and where its text starts and ends."""
    # A parser would not say where, and the rest of the page is to stay as it was sent.
    position = 0
    while opening := _OPENING.search(html, position):
        is_comment = opening[0] == "<!--"
        closing = (_COMMENT_END if is_comment else _CLOSING).search(html, opening.end())
        if closing is None:
            return
        if not is_comment:
            yield opening.start(), opening.end(), closing.start()
        position = closing.end()


def _nodes(value: Any, place: str) -> list[tuple[str, Path]]:
    if isinstance(value, list):
        return [(_LIST, (n,)) for n in range(min(len(value), _MAX_SCRIPTS))]
    if isinstance(graph := value.get(GRAPH), list):
        return [(GRAPH, (GRAPH, n)) for n in range(min(len(graph), _MAX_SCRIPTS))]
    return [(place, ())]


def _type_of(node: Any) -> str:
    types = get(node, ("@type",))
    first = types[0] if isinstance(types, list) and types else types
    return first[:80] if isinstance(first, str) else ""


def _written(value: Any) -> str:
    return write(value).replace("<", "\\u003c")  # No text may end its script.
