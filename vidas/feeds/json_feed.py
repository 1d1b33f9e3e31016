"""JSON and JSON Lines. Both are objects in a row, with or without brackets and commas between them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from vidas.feeds.entries import Entry, Item, Unreadable, cut_short
from vidas.feeds.window import Window

# Numbers stay as they are written, as in the other formats.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
# An opening bracket with anything else behind it starts no list of items: it may be a line of a log.
_BETWEEN = re.compile(r"[\s,\x1e]+|\]|\[(?=[^\S\n]*(?:[\n{\]]|\Z))")
_FIRST_KEY = re.compile(r'\{\s*"[^"\n]{0,100}"')
#: An error this near the window's edge may be no more than half of a word, such as ``-Infinity``.
_WORD = 16


def read_json(window: Window) -> Iterator[Entry]:
    open_lists, indent = 0, 0
    starts_line = True
    while (between := window.match(_BETWEEN)) or window:
        if between:
            open_lists = max(0, open_lists + (between[0] == "[") - (between[0] == "]"))
            _, newline, margin = between[0].rpartition("\n")
            starts_line, indent = bool(newline), len(margin) if newline else indent
            window.advance(len(between[0]))
            continue
        try:
            yield _item(window)
        except Unreadable as error:
            yield window.bad_line(error)
            _skip(window, indent, shares_line=bool(open_lists) and not starts_line)
            if not window.peek(1):  # The closing bracket may have been skipped too.
                return
    if open_lists:
        yield window.bad_line(cut_short("before its closing ]"))


def _item(window: Window) -> Item:
    if window.peek(1) != "{":
        start = window.peek(30).partition("\n")[0]
        raise Unreadable(
            f"{start!r} is not a JSON object",
            "Remove the line, or name another format with --format.",
        )
    while True:
        try:
            fields, end = _DECODER.raw_decode(window.text, window.start)
            return window.take(end - window.start, fields)
        except RecursionError:
            raise Unreadable("the item is nested too deeply") from None
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or error.pos > len(window.text) - _WORD:
                if window.widen():
                    continue
                if error.msg.startswith("Unterminated") or not window.text[error.pos :].strip():
                    raise cut_short("inside this item") from None
            raise _explain(window, error) from None


def _explain(window: Window, error: json.JSONDecodeError) -> Unreadable:
    read = window.text[window.start : error.pos]
    # An item that lacks its end shows no fault until the parser is into the items below it.
    if (
        window.text.startswith("\n", error.pos)
        or "\n{" in read + window.text[error.pos : error.pos + 1]
    ):
        return Unreadable("the item breaks off before its end")
    cause = error.msg.removesuffix(" at")
    return Unreadable(
        f"not valid JSON after {read[-30:]!r}: {cause[0].lower()}{cause[1:]}",
        lines_down=read.count("\n"),
    )


def _skip(window: Window, indent: int, *, shares_line: bool) -> None:
    """The next item is on a line that is indented no deeper or, in a list on one line, has the same first key."""
    ends = [rf"(?=\n[ \t]{{0,{indent}}}[^\s}}])"]
    if shares_line and (key := window.match(_FIRST_KEY)):
        ends.append(rf"\}}, ?(?={re.escape(key[0])})")
    window.skip_through(re.compile("|".join(ends)))
