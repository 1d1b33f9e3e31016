"""Reading feed files as one run of records, and telling each file's format."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vidas.errors import VidasError
from vidas.feeds.csv_feed import parse_csv
from vidas.feeds.feed_text import BadLine, FeedText, Item, Note, Parsed, ParseError
from vidas.feeds.json_feed import parse_json
from vidas.feeds.normalize import normalize
from vidas.feeds.xml_feed import parse_xml
from vidas.verify.items import Record, flatten

_Parser = Callable[[FeedText], Iterator[Parsed]]

#: By Scrapy's names for the formats, which are their files' suffixes too.
_PARSERS: dict[str, _Parser] = {
    "jsonlines": parse_json,
    "jsonl": parse_json,
    "jl": parse_json,
    "json": parse_json,
    "csv": parse_csv,
    "xml": parse_xml,
}
_FIRST_LINES: dict[_Parser, re.Pattern[str]] = {
    parse_json: re.compile(r'\[\s*(?:[{\]]|\Z)|\{\s*["}]'),
    parse_xml: re.compile(r"<(?:\?xml|!--|!DOCTYPE|[^\W\d][^<>]*>\s*<)"),
}
#: Lines that CSV never has, since it doubles the quotes in a cell.
_LATER_LINES: dict[_Parser, re.Pattern[str]] = {
    parse_json: re.compile(r'\n[ \t\[]*\{\s*"[^"\n]+"\s*:'),
    parse_xml: re.compile(r'\n<\?xml version="\d'),
}
_NOT_A_FEED = re.compile(r"(?i:<!DOCTYPE html|<html)|PK\x03\x04|%PDF|PAR1|[^{\[<\n]{0,8}[\0-\x08]")
#: How many characters the format is told from.
_HEAD = 10_000
#: This many bad lines are kept to be shown. The rest are only counted.
_MAX_BAD_LINES = 100


class FeedReader:
    """Reads feed files once, and yields each good item's record with its ``file:line``.

    The attributes then say what else was found.
    """

    def __init__(
        self, paths: Sequence[Path], *, format: str | None = None, encoding: str | None = None
    ) -> None:
        self.paths = paths
        self._parser = _PARSERS[format] if format else None
        self._encoding = encoding
        self.items = 0
        self.bad_lines: list[BadLine] = []
        self.bad_line_count = 0
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[tuple[Record, str]]:
        for path in self.paths:
            for parsed in self._parse(path):
                match parsed:
                    case Item(line, fields):
                        self.items += 1
                        yield flatten(normalize(fields)), f"{path}:{line}"
                    case Note(text):
                        self.notes.append(f"{path}: {text}")
                    case BadLine():
                        self.bad_line_count += 1
                        if len(self.bad_lines) < _MAX_BAD_LINES:
                            self.bad_lines.append(parsed)

    def _parse(self, path: Path) -> Iterator[Parsed]:
        try:
            file = path.open("rb")
        except OSError as error:
            raise VidasError(f"Cannot read {path}: {error.strerror}.") from error
        with file:
            feed, items_before = FeedText(str(path), file, self._encoding), self.items
            try:
                parser = self._parser or _parser_for(path, feed.peek(_HEAD).lstrip())
                yield from parser(feed)
            except ParseError as error:
                yield feed.bad_line(error)
        if feed.failure:
            yield feed.bad_line(feed.failure)
        if feed.is_guess:
            advice = "if that is wrong, name another with --encoding"
            yield Note(f"not UTF-8, so read as {feed.encoding}; {advice}")
        if self.items == items_before and len(self.paths) > 1:
            yield Note("holds no items")


def _parser_for(path: Path, head: str) -> _Parser:
    """Return the parser for a feed, by how it starts or else by its name and its later lines."""
    if _NOT_A_FEED.match(head):
        raise ParseError(
            "this is a web page or a binary file",
            "Export the items as JSON Lines, JSON, CSV or XML.",
        )
    for parser, first_line in _FIRST_LINES.items():
        if first_line.match(head):
            return parser
    suffixes = (suffix[1:].lower() for suffix in reversed(path.suffixes))
    named = next((_PARSERS[suffix] for suffix in suffixes if suffix in _PARSERS), None)
    if named is parse_csv or (named and head.startswith(("{", "[", "<"))):
        return named
    return next((parser for parser, line in _LATER_LINES.items() if line.search(head)), parse_csv)
