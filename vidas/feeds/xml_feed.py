"""XML: each child of the root is an item.

Each item goes to a parser of its own, so a bad one costs no others. No parser sees a DTD, so no entity is ever
expanded or fetched. Names are taken as they stand: Scrapy writes ``<og:title>`` and declares no namespace.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from vidas.feeds.entries import Entry, Item, Unreadable, cut_short
from vidas.feeds.window import Window

_MAX_DEPTH = 100
#: The usual name of an item until one has been read. It is not taken for the root, whose opening tag may be lost.
_ITEM = "item"
_SPACE = re.compile(r"\s+")
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[^\W\d][\w.:-]*)(?:\s[^<>]*?)?(?P<is_empty>/?)>")
_NEXT_TAG = re.compile(r"(?=<)")
#: How each thing that holds no data starts, and ends.
_ASIDES = {r"<!--": r"-->", r"<\?": r"\?>", r"<!DOCTYPE[^>\[]*\[": r"\]\s*>", r"<!DOCTYPE": r">"}
_ASIDE = re.compile("|".join(f"({start})" for start in _ASIDES))
_ASIDE_ENDS = [re.compile(end) for end in _ASIDES.values()]
#: XML forbids these, but Scrapy writes what it scraped.
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_xml(window: Window) -> Iterator[Entry]:
    root, usual = "", _ITEM
    while window.peek(1):
        resume = _NEXT_TAG
        try:
            if space := window.match(_SPACE):
                window.advance(len(space[0]))
            elif aside := window.match(_ASIDE):
                _skip_aside(window, _ASIDE_ENDS[(aside.lastindex or 0) - 1])
            elif not (tag := window.match(_TAG)) or (tag["closes"] and tag["name"] != root):
                start = window.peek(30).partition("\n")[0]
                raise Unreadable(f"{start!r} is outside any item")
            elif tag["name"] == root or not (root or tag["name"] == usual):
                if root and not tag["closes"]:
                    yield window.bad_line(cut_short("where another was appended to it"))
                root = "" if tag["closes"] or tag["is_empty"] else tag["name"]
                window.advance(len(tag[0]))
            else:
                names = "|".join(map(re.escape, (tag["name"], usual, root, f"/{root}")))
                resume = re.compile(rf"(?=<(?:{names})[\s/>])")
                yield (
                    window.take(len(tag[0]), {}) if tag["is_empty"] else _item(window, tag["name"])
                )
                usual = tag["name"]
        except Unreadable as error:
            yield window.bad_line(error)
            window.advance(1)
            window.skip_through(resume)
            if not window.peek(1):
                return
    if root:
        yield window.bad_line(cut_short(f"before its closing </{root}>"))


def _skip_aside(window: Window, end: re.Pattern[str]) -> None:
    if not end.search(text := window.until(end)):
        raise Unreadable("a comment or a declaration is never closed")
    window.advance(len(text))


class _Builder(TreeBuilder):
    depth = 0

    def enter(self, name: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise Unreadable(
                f"the item lacks its closing tag, or is nested more than {_MAX_DEPTH} deep"
            )
        self.start(name, attributes)

    def leave(self, name: str) -> None:
        self.depth -= 1
        self.end(name)


def _item(window: Window, name: str) -> Item:
    builder, parser = _Builder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.enter, builder.leave
    parser.CharacterDataHandler = builder.data
    closing, length = re.compile(rf"</{re.escape(name)}\s*>"), 0
    while not length or builder.depth:  # A field may have the item's own name.
        if not (piece := window.until(closing, length)):
            raise cut_short("inside this item")
        length += len(piece)
        try:
            parser.Parse(_CONTROLS.sub(" ", piece).encode(errors="replace"), False)
        except expat.ExpatError as error:
            raise _explain(window.peek(length), error) from None
    fields = _value(builder.close())
    if isinstance(fields, str) and fields.strip():
        raise Unreadable(
            f"<{name}> holds text where an item has fields",
            "Put each item directly under the root.",
        )
    return window.take(length, fields or {})


def _explain(text: str, error: expat.ExpatError) -> Unreadable:
    # An item that lacks its end takes in those below it, and shows no fault until the root ends.
    opening = text[: text.index(">") + 1]
    if text.count(opening) > text.count(f"</{opening[1:]}"):
        return Unreadable("the item breaks off before its end")
    line = text.split("\n")[error.lineno - 1]
    near = line[max(0, error.offset - 20) : error.offset + 10]
    return Unreadable(
        f"not valid XML near {near!r}: {expat.ErrorString(error.code)}",
        "Mend the item. If a field's name is no XML name, as with a space in it, export in another format.",
        lines_down=error.lineno - 1,
    )


def _value(element: Element) -> object:
    """An element's text or, if it has only children, the values of each name among them."""
    if not len(element) or any(
        text and text.strip() for text in (element.text, *(child.tail for child in element))
    ):
        return "".join(element.itertext())
    fields: dict[str, list[object]] = {}
    for child in element:
        fields.setdefault(child.tag, []).append(_value(child))
    return fields
