"""Parsing JSON and JSON Lines, as objects with or without brackets and commas between them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from vidas.feeds.feed_text import FeedText, Item, Parsed, ParseError, cut_short

# Numbers stay as they are written, as in the other formats.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
# An opening bracket with anything else after it starts no list: it may be a line of a log.
_BETWEEN = re.compile(r"[\s,\x1e]+|\]|\[(?=[^\S\n]*(?:[\n{\]]|\Z))")
_FIRST_KEY = re.compile(r'\{\s*"[^"\n]{0,100}"')
#: An error this near the buffer's end may be only half of a word, such as ``-Infinity``.
_WORD = 16


def parse_json(feed: FeedText) -> Iterator[Parsed]:
    """Yield an item for each object, and a bad line for anything else."""
    open_lists, indent = 0, 0
    starts_line = True
    while (between := feed.match(_BETWEEN)) or feed:
        if between:
            open_lists = max(0, open_lists + (between[0] == "[") - (between[0] == "]"))
            _, newline, margin = between[0].rpartition("\n")
            starts_line = bool(newline)
            indent = len(margin) if starts_line else indent
            feed.advance(len(between[0]))
            continue
        try:
            yield _item(feed)
        except ParseError as error:
            yield feed.bad_line(error)
            _skip(feed, indent, shares_line=bool(open_lists) and not starts_line)
            if not feed.peek(1):  # The closing bracket may have been skipped too.
                return
    if open_lists:
        yield feed.bad_line(cut_short("before its closing ]"))


def _item(feed: FeedText) -> Item:
    if feed.peek(1) != "{":
        start = feed.peek(30).partition("\n")[0]
        raise ParseError(
            f"{start!r} is not a JSON object",
            "Remove the line, or name another format with --format.",
        )
    while True:
        try:
            fields, end = _DECODER.raw_decode(feed.buffer, feed.start)
            return feed.take(end - feed.start, fields)
        except RecursionError:
            raise ParseError("the item is nested too deeply") from None
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or error.pos > len(feed.buffer) - _WORD:
                if feed.read_more():
                    continue
                if error.msg.startswith("Unterminated") or not feed.buffer[error.pos :].strip():
                    raise cut_short("inside this item") from None
            raise _explain(feed, error) from None


def _explain(feed: FeedText, error: json.JSONDecodeError) -> ParseError:
    read = feed.buffer[feed.start : error.pos]
    # An item that lacks its end shows no fault until the parser is into the items below it.
    if (
        feed.buffer.startswith("\n", error.pos)
        or "\n{" in read + feed.buffer[error.pos : error.pos + 1]
    ):
        return ParseError("the item breaks off before its end")
    cause = error.msg.removesuffix(" at")
    return ParseError(
        f"not valid JSON after {read[-30:]!r}: {cause[0].lower()}{cause[1:]}",
        lines_down=read.count("\n"),
    )


def _skip(feed: FeedText, indent: int, *, shares_line: bool) -> None:
    """Move past a bad item, to the next one."""
    # That is on a line indented no deeper or, in a list on one line, has the same first key.
    ends = [rf"(?=\n[ \t]{{0,{indent}}}[^\s}}])"]
    if shares_line and (key := feed.match(_FIRST_KEY)):
        ends.append(rf"\}}, ?(?={re.escape(key[0])})")
    feed.skip_through(re.compile("|".join(ends)))
