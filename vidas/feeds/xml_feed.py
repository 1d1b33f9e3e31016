"""Parsing XML, in which each child of the root is an item.

Each item goes to a parser of its own, so a bad one costs no others. No parser sees a DTD, so no
entity is ever expanded or fetched. Names are taken as they stand, since Scrapy writes
``<og:title>`` and declares no namespace.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from vidas.feeds.feed_text import FeedText, Item, Parsed, ParseError, cut_short

_MAX_DEPTH = 100
#: Scrapy's tag for an item. It is never taken for the root, whose opening tag may be lost.
_ITEM = "item"
_SPACE = re.compile(r"\s+")
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[^\W\d][\w.:-]*)(?:\s[^<>]*?)?(?P<is_empty>/?)>")
_NEXT_TAG = re.compile(r"(?=<)")
#: How comments and declarations start, and how each ends.
_IGNORED = {r"<!--": r"-->", r"<\?": r"\?>", r"<!DOCTYPE[^>\[]*\[": r"\]\s*>", r"<!DOCTYPE": r">"}
_IGNORED_START = re.compile("|".join(f"({start})" for start in _IGNORED))
_IGNORED_ENDS = [re.compile(end) for end in _IGNORED.values()]
#: XML forbids these, but Scrapy writes what it scraped.
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse_xml(feed: FeedText) -> Iterator[Parsed]:
    """Yield an item for each child of the root, and a bad line for anything else."""
    root, item_tag = "", _ITEM
    while feed.peek(1):
        resume = _NEXT_TAG
        try:
            if space := feed.match(_SPACE):
                feed.advance(len(space[0]))
            elif ignored := feed.match(_IGNORED_START):
                _skip_ignored(feed, _IGNORED_ENDS[(ignored.lastindex or 0) - 1])
            elif not (tag := feed.match(_TAG)) or (tag["closes"] and tag["name"] != root):
                start = feed.peek(30).partition("\n")[0]
                raise ParseError(f"{start!r} is outside any item")
            elif tag["name"] == root or not (root or tag["name"] == item_tag):
                if root and not tag["closes"]:
                    yield feed.bad_line(cut_short("where another was appended to it"))
                root = "" if tag["closes"] or tag["is_empty"] else tag["name"]
                feed.advance(len(tag[0]))
            else:
                names = "|".join(map(re.escape, (tag["name"], item_tag, root, f"/{root}")))
                resume = re.compile(rf"(?=<(?:{names})[\s/>])")
                yield feed.take(len(tag[0]), {}) if tag["is_empty"] else _item(feed, tag["name"])
                item_tag = tag["name"]
        except ParseError as error:
            yield feed.bad_line(error)
            feed.advance(1)
            feed.skip_through(resume)
            if not feed.peek(1):
                return
    if root:
        yield feed.bad_line(cut_short(f"before its closing </{root}>"))


def _skip_ignored(feed: FeedText, end: re.Pattern[str]) -> None:
    if not end.search(text := feed.peek_through(end)):
        raise ParseError("a comment or a declaration is never closed")
    feed.advance(len(text))


class _Builder(TreeBuilder):
    """Builds one item's tree, and knows how many of its elements are open."""

    depth = 0

    def enter(self, name: str, attributes: dict[str, str]) -> None:
        """Open an element."""
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise ParseError(
                f"the item lacks its closing tag, or is nested more than {_MAX_DEPTH} deep"
            )
        self.start(name, attributes)

    def leave(self, name: str) -> None:
        """Close an element."""
        self.depth -= 1
        self.end(name)


def _item(feed: FeedText, name: str) -> Item:
    builder, parser = _Builder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.enter, builder.leave
    parser.CharacterDataHandler = builder.data
    closing, length = re.compile(rf"</{re.escape(name)}\s*>"), 0
    while not length or builder.depth:  # A field may have the item's own name.
        if not (piece := feed.peek_through(closing, length)):
            raise cut_short("inside this item")
        length += len(piece)
        try:
            parser.Parse(_CONTROLS.sub(" ", piece).encode(errors="replace"), False)
        except expat.ExpatError as error:
            raise _explain(feed.peek(length), error) from None
    fields = _value(builder.close())
    if isinstance(fields, str) and fields.strip():
        raise ParseError(
            f"<{name}> holds text where an item has fields",
            "Put each item directly under the root.",
        )
    return feed.take(length, fields or {})


def _explain(text: str, error: expat.ExpatError) -> ParseError:
    # An item that lacks its end takes in those below it, and shows no fault until the root ends.
    opening = text[: text.index(">") + 1]
    if text.count(opening) > text.count(f"</{opening[1:]}"):
        return ParseError("the item breaks off before its end")
    line = text.split("\n")[error.lineno - 1]
    near = line[max(0, error.offset - 20) : error.offset + 10]
    return ParseError(
        f"not valid XML near {near!r}: {expat.ErrorString(error.code)}",
        "Mend the item. If a field's name is no XML name, as with a space in it, "
        "export in another format.",
        lines_down=error.lineno - 1,
    )


def _value(element: Element) -> object:
    """Return an element's text or, if it has only children, the values of each name among them."""
    own_texts = (element.text, *(child.tail for child in element))
    if not len(element) or any(text and text.strip() for text in own_texts):
        return "".join(element.itertext())
    fields: dict[str, list[object]] = {}
    for child in element:
        fields.setdefault(child.tag, []).append(_value(child))
    return fields
