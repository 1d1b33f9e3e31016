"""Feed files of any format as one run of records."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vidas.errors import VidasError
from vidas.feeds.csv_feed import read_csv
from vidas.feeds.decoding import Decoder, is_encoding
from vidas.feeds.entries import BadLine, Entry, Item, Note, Unreadable
from vidas.feeds.json_feed import read_json
from vidas.feeds.levelling import level
from vidas.feeds.window import Window
from vidas.feeds.xml_feed import read_xml
from vidas.verify.items import Record, flatten

_Reader = Callable[[Window], Iterator[Entry]]

#: By Scrapy's names for the formats, which are their files' suffixes too.
_READERS: dict[str, _Reader] = {
    "jsonlines": read_json,
    "jsonl": read_json,
    "jl": read_json,
    "json": read_json,
    "csv": read_csv,
    "xml": read_xml,
}
_OPENINGS: dict[_Reader, re.Pattern[str]] = {
    read_json: re.compile(r'\[\s*(?:[{\]]|\Z)|\{\s*["}]'),
    read_xml: re.compile(r"<(?:\?xml|!--|!DOCTYPE|[^\W\d][^<>]*>\s*<)"),
}
#: Lines that no table has, since it doubles the quotes in a cell.
_TELLTALES: dict[_Reader, re.Pattern[str]] = {
    read_json: re.compile(r'\n[ \t\[]*\{\s*"[^"\n]+"\s*:'),
    read_xml: re.compile(r'\n<\?xml version="\d'),
}
_NO_FEED = re.compile(r"(?i:<!DOCTYPE html|<html)|PK\x03\x04|%PDF|PAR1|[^{\[<\n]{0,8}[\0-\x08]")
#: How many characters the format is told from.
_HEAD = 10_000
#: This many bad lines are kept to be shown. The rest are only counted.
MAX_BAD_LINES = 100


class Feeds:
    """Iterating reads the files once, and gives each good item's record with its ``file:line``.

    The attributes then say what else was found.
    """

    def __init__(
        self, paths: Sequence[Path], *, format: str | None = None, encoding: str | None = None
    ) -> None:
        if encoding and not is_encoding(encoding):
            raise VidasError(
                f"{encoding!r} is not an encoding; use a name such as utf-8, utf-16 or cp1252"
            )
        self.paths = paths
        self._reader = _READERS[format] if format else None
        self._encoding = encoding
        self.items = 0
        self.bad_lines: list[BadLine] = []
        self.bad_line_count = 0
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[tuple[Record, str]]:
        for path in self.paths:
            for entry in self._entries(path):
                match entry:
                    case Item(line, fields):
                        self.items += 1
                        yield flatten(level(fields)), f"{path}:{line}"
                    case Note(text):
                        self.notes.append(f"{path}: {text}")
                    case BadLine():
                        self.bad_line_count += 1
                        if len(self.bad_lines) < MAX_BAD_LINES:
                            self.bad_lines.append(entry)

    def _entries(self, path: Path) -> Iterator[Entry]:
        try:
            file = path.open("rb")
        except OSError as error:
            raise VidasError(f"Cannot read {path}: {error.strerror}.") from error
        with file:
            decoder = Decoder(file, self._encoding)
            window, items_before = Window(str(path), decoder), self.items
            try:
                yield from (self._reader or _reader_for(path, window.peek(_HEAD).lstrip()))(window)
            except Unreadable as error:
                yield window.bad_line(error)
        if window.failure:
            yield window.bad_line(window.failure)
        if decoder.is_guess:
            yield Note(
                f"not UTF-8, so read as {decoder.encoding}; if that is wrong, name another with --encoding"
            )
        if self.items == items_before and len(self.paths) > 1:
            yield Note("holds no items")


def _reader_for(path: Path, head: str) -> _Reader:
    """Go by how the text starts. If that does not tell, as when the first line is bad, the name and the rest may."""
    if _NO_FEED.match(head):
        raise Unreadable(
            "this is a web page or a binary file",
            "Export the items as JSON Lines, JSON, CSV or XML.",
        )
    for reader, opening in _OPENINGS.items():
        if opening.match(head):
            return reader
    named = next(
        filter(None, (_READERS.get(suffix[1:].lower()) for suffix in reversed(path.suffixes))), None
    )
    if named is read_csv or (named and head.startswith(("{", "[", "<"))):
        return named
    return next(
        (reader for reader, telltale in _TELLTALES.items() if telltale.search(head)), read_csv
    )
