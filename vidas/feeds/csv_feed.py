"""Parsing CSV, as Scrapy writes it and as spreadsheets save it again."""

from __future__ import annotations

import ast
import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from vidas.feeds.feed_text import MAX_ITEM, FeedText, Note, Parsed, ParseError, cut_short
from vidas.files import delimiter_of

#: The delimiter and the header are told from this many characters and rows.
_HEAD, _HEAD_ROWS = 200_000, 100
#: A cell longer than this is text, whatever it looks like.
_MAX_LITERAL = 100_000
_LINE_END = re.compile("\n")
#: Excel's way for a file to name its delimiter.
_SEP_LINE = re.compile(r'"?sep=(.)"?\n')
#: A field's name alone on the first line, with a value right below, is a column and not a title.
_ONE_COLUMN = re.compile(r"[a-z_][a-z\d_]*\n[^\n]")
#: Like a number, a price, a date or a URL, and so unlike the name of a field.
_VALUE = re.compile(r"\W*\d|\w+://")
_MAPPING = re.compile(r"[\[(]*\{'")


def parse_csv(feed: FeedText) -> Iterator[Parsed]:
    """Yield an item or a bad line for each row. Raises `ParseError` if there is no header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ITEM))
    if not (head := feed.peek(_HEAD)).strip():
        return
    delimiter = _delimiter(head)
    header = _header_line(_first_rows(head, delimiter))
    if re.sub(r"[\W_]|sep=", "", "".join(head.split("\n")[: header - 1])):
        yield Note(f"line {header} is taken as the header, and the text above it as a title")
    for _ in range(header - 1):
        feed.skip_through(_LINE_END)
    cells, length = _row(feed, delimiter)
    if not (names := _names(cells)):
        raise ParseError("the header names no field", "Add a row with the fields' names.")
    feed.take(length, names)
    while feed.peek(1):
        length = 0
        try:
            cells, length = _row(feed, delimiter)
            if not any(map(str.strip, cells)):
                feed.advance(length)
            elif _is_header(names, cells):
                former, names = names, _names(cells)
                if set(names) != set(former):
                    yield Note(f"line {feed.line} is taken as a new header")
                feed.advance(length)
            else:
                yield feed.take(length, _fields(names, cells, delimiter))
        except ParseError as error:
            yield feed.bad_line(error)
            feed.advance(max(0, length - 1))
            feed.skip_through(_LINE_END)


def _delimiter(head: str) -> str:
    if stated := _SEP_LINE.match(head):
        return stated[1]
    if _ONE_COLUMN.match(head) and _usual_width(_first_rows(head, ",")) == 1:
        return ","
    found = delimiter_of(head)
    return found if found and _usual_width(_first_rows(head, found)) > 1 else ","


def _first_rows(head: str, delimiter: str) -> dict[int, list[str]]:
    """Return the first rows that hold anything, by the line on which each starts."""
    rows, line = {}, 1
    with suppress(csv.Error, ValueError):
        reader = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
        for row in islice(reader, _HEAD_ROWS):
            if _filled(row):
                rows[line] = row
            line = reader.line_num + 1
    if _SEP_LINE.match(head):
        rows.pop(1, None)
    return rows


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _usual_width(rows: dict[int, list[str]]) -> int:
    counts = Counter(map(len, rows.values()))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _header_line(rows: dict[int, list[str]]) -> int:
    """Return the line of the first row that names nearly every column, before any row of values."""
    width = _usual_width(rows)
    fullest = max((len(_filled(row)) for row in rows.values() if len(row) == width), default=0)
    for line, row in rows.items():
        cells = _filled(row)
        are_names = 2 * sum(bool(_VALUE.match(cell)) for cell in cells) < len(cells)
        if are_names and len(cells) >= max(fullest - 1, fullest // 2 + 1):
            return line
        if len(cells) >= fullest:
            break
    raise ParseError(
        "the table has no header", "Add a row with the fields' names, or name another --format."
    )


def _row(feed: FeedText, delimiter: str) -> tuple[list[str], int]:
    """Return the next row's cells, and how many characters it takes up."""
    length = 0

    def lines() -> Iterator[str]:
        nonlocal length
        while line := feed.peek_through(_LINE_END, length):
            length += len(line)
            yield line

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader, [])
    except csv.Error:
        raise ParseError(
            "a quoted cell does not end where it should",
            'Close the quotes, and write any inside them as "".',
        ) from None
    return cells, length


def _names(cells: list[str]) -> list[str]:
    names = [cell.strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    if twice := [name for name, times in Counter(names).items() if name and times > 1]:
        raise ParseError(
            f"the header names {twice[0][:30]!r} more than once",
            "Give each column a name of its own.",
        )
    return [name or f"column {number}" for number, name in enumerate(names, 1)]


def _is_header(names: list[str], cells: list[str]) -> bool:
    """Return whether this row is the header of a crawl that appended to the file."""
    # A crawl that was killed leaves half a row in front of the next one's header.
    first, *rest = cells[-len(names) :]
    if rest and rest == names[1:] and first.endswith(names[0]) and first.strip() != names[0]:
        raise cut_short("where another was appended to it")
    return 2 * len(set(names).intersection(map(str.strip, cells))) > len(names)


def _fields(names: list[str], cells: list[str], delimiter: str) -> dict[str, object]:
    if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
        raise ParseError(
            f"the header has {len(names)} cells and this row has {len(cells)}",
            f"Give it one for each column, with quotes around any that holds {delimiter!r}.",
        )
    return dict(zip(names, map(_value, cells), strict=False))


def _value(cell: str) -> object:
    """Return the cell's text, or the nested value that it spells."""
    # Scrapy joins a list of strings with commas, and writes other nested values as Python does.
    if cell.startswith(("[", "{", "(")) and len(cell) <= _MAX_LITERAL:
        with (
            suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError),
            warnings.catch_warnings(),
        ):
            warnings.simplefilter("ignore")
            value = ast.literal_eval(cell)
            is_joinable = isinstance(value, list | tuple) and all(
                isinstance(part, str) for part in value
            )
            # A nested scrapy.Item prints itself over several lines.
            if not is_joinable and (repr(value) == cell or _MAPPING.match(cell)):
                return value
    return cell
