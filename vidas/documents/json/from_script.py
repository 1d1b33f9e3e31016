"""The XPath function ``from-script``, which makes elements of the JSON in a page's scripts.

``from-script(PATH, PATTERN, ATTRIBUTE)`` gives an element for each value at the path, with the
value as its text or in that attribute. Under an element that it made of a record, a path into the
record's list stays with that record. The elements are not part of the page's tree.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from html import unescape
from typing import Any
from weakref import WeakKeyDictionary

from lxml import etree, html

from vidas.documents.json.moves import Move
from vidas.documents.json.paths import Path, collect, is_under
from vidas.documents.json.scripts import LINKED_DATA, Scripts, handle_of
from vidas.documents.json.wording import Wording
from vidas.documents.page import Element
from vidas.errors import VidasError

NAME = "from-script"
#: lxml refuses to put these into a tree.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class _Record:
    """What an element stands for: all of a page's scripts, or the value at a path in them."""

    scripts: dict[str, Any]
    path: Path
    value: Any
    #: The elements made under it. A second call has to give the very same ones.
    made: dict[tuple[str, ...], list[Element]] = field(default_factory=dict)


_records = WeakKeyDictionary[Element, _Record]()


def scripts_of(root: Element) -> dict[str, Any]:
    """Return the JSON in the scripts of the page with this root."""
    return _record_of(root).scripts


def _record_of(element: Element) -> _Record:
    if element in _records:
        return _records[element]
    root = element.getroottree().getroot()
    if root not in _records:
        tags = (html.tostring(s, encoding="unicode", with_tail=False) for s in root.iter("script"))
        scripts = Scripts("".join(tags)).value
        # Templates often escape JSON-LD as they would markup.
        scripts |= {n: _unescaped(v) for n, v in scripts.items() if handle_of(n) == LINKED_DATA}
        _records[root] = _Record(scripts, (), scripts)
    return _records[root]


def _unescaped(value: Any, depth: int = 12) -> Any:
    if isinstance(value, dict) and depth:
        return {key: _unescaped(inner, depth - 1) for key, inner in value.items()}
    if isinstance(value, list) and depth:
        return [_unescaped(member, depth - 1) for member in value]
    is_escaped = isinstance(value, str) and "&" in value
    return re.sub(r"&#?\w+;", lambda found: unescape(found[0]), value) if is_escaped else value


def from_script(context: Any, *arguments: Any) -> list[Element]:
    """Return the elements for a path, a pattern and an attribute. lxml calls this."""
    if not (1 <= len(arguments) <= 3 and all(isinstance(each, str) for each in arguments)):
        raise etree.XPathEvalError(f"{NAME} takes a path, and perhaps a pattern and an attribute")
    record = _record_of(context.context_node)
    if arguments not in record.made:
        try:
            record.made[arguments] = _elements(record, _holder(context.context_node), *arguments)
        except (VidasError, ValueError) as error:
            raise etree.XPathEvalError(str(error)) from None
    return record.made[arguments]


def _holder(beside: Element) -> Element:
    """Return a loose element of the same document. lxml would give copies of any others."""
    root = beside.getroottree().getroot()
    root.append(holder := html.Element("div"))
    root.remove(holder)
    return holder


def _elements(
    record: _Record, holder: Element, source: str, pattern: str = "", attribute: str = ""
) -> list[Element]:
    move = Move.parse("$", source)
    if is_under(move.new, record.path):
        values = collect([record.value], move.new[len(record.path) :])
    else:
        values = collect([record.scripts], move.new)
    made = []
    for value in values:
        element = html.Element("a" if attribute == "href" else "span")
        if not pattern and value and isinstance(value, dict):
            _records[element] = _Record(record.scripts, move.new, value)
        elif (text := Wording(pattern or "{}", move.conversion).apply(value)) is None:
            continue
        elif attribute:
            element.set(attribute, _NOT_XML.sub("", text))
        else:
            element.text = _NOT_XML.sub("", text)
        holder.append(element)  # With one parent, XPath keeps them in order.
        made.append(element)
    return made
