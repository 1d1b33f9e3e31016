"""CSV, as Scrapy writes it and as spreadsheets save it again."""

from __future__ import annotations

import ast
import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from vidas.feeds.csv_layout import layout_of
from vidas.feeds.entries import Entry, Note, Unreadable, cut_short
from vidas.feeds.window import MAX_ITEM, Window

#: How many characters the layout is told from.
_HEAD = 200_000
#: A cell longer than this is text, whatever it looks like.
_MAX_LITERAL = 100_000
_LINE_END = re.compile("\n")
_MAPPING = re.compile(r"[\[(]*\{'")


def read_csv(window: Window) -> Iterator[Entry]:
    """Raises `Unreadable` if there is no header to read the rows by."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ITEM))
    if not (head := window.peek(_HEAD)).strip():
        return
    layout = layout_of(head)
    if layout.header is None:
        raise Unreadable(
            "the table has no header", "Add a row with the fields' names, or name another --format."
        )
    if re.sub(r"[\W_]|sep=", "", "".join(head.split("\n")[: layout.header - 1])):
        yield Note(f"line {layout.header} is taken as the header, and the text above it as a title")
    for _ in range(layout.header - 1):
        window.skip_through(_LINE_END)
    cells, length = _row(window, layout.delimiter)
    if not (names := _names(cells)):
        raise Unreadable("the header names no field", "Add a row with the fields' names.")
    window.take(length, names)
    while window.peek(1):
        length = 0
        try:
            cells, length = _row(window, layout.delimiter)
            if not any(map(str.strip, cells)):
                window.advance(length)
            elif _is_header(names, cells):
                former, names = names, _names(cells)
                if set(names) != set(former):
                    yield Note(f"line {window.line} is taken as a new header")
                window.advance(length)
            else:
                yield window.take(length, _fields(names, cells, layout.delimiter))
        except Unreadable as error:
            yield window.bad_line(error)
            window.advance(max(0, length - 1))
            window.skip_through(_LINE_END)


def _row(window: Window, delimiter: str) -> tuple[list[str], int]:
    """The next row's cells, and how many characters it takes up."""
    length = 0

    def lines() -> Iterator[str]:
        nonlocal length
        while line := window.until(_LINE_END, length):
            length += len(line)
            yield line

    try:
        cells = next(
            csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True), []
        )
    except csv.Error:
        raise Unreadable(
            "a quoted cell does not end where it should",
            'Close the quotes, and write any inside them as "".',
        ) from None
    return cells, length


def _names(cells: list[str]) -> list[str]:
    names = [cell.strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    if twice := [name for name, times in Counter(names).items() if name and times > 1]:
        raise Unreadable(
            f"the header names {twice[0][:30]!r} more than once",
            "Give each column a name of its own.",
        )
    return [name or f"column {number}" for number, name in enumerate(names, 1)]


def _is_header(names: list[str], cells: list[str]) -> bool:
    """Whether a crawl that appended to the file starts here. One that was killed leaves half a row before that."""
    first, *rest = cells[-len(names) :]
    if rest and rest == names[1:] and first.endswith(names[0]) and first.strip() != names[0]:
        raise cut_short("where another was appended to it")
    return 2 * len(set(names).intersection(map(str.strip, cells))) > len(names)


def _fields(names: list[str], cells: list[str], delimiter: str) -> dict[str, object]:
    if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
        raise Unreadable(
            f"the header has {len(names)} cells and this row has {len(cells)}",
            f"Give it one for each column, with quotes around any that holds {delimiter!r}.",
        )
    return dict(zip(names, map(_value, cells), strict=False))


def _value(cell: str) -> object:
    """Scrapy joins a list of strings with commas, and writes any other nested value as Python prints it."""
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
