"""How a table is laid out, as told from its first rows: what parts the cells, and which row is the header."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise

_DELIMITERS = ",;\t|"
_ROWS = 100
#: Excel's way for a file to name its delimiter.
_STATED = re.compile(r'"?sep=(.)"?\n')
#: Like a number, a price, a date or an address, and so unlike the name of a field.
_VALUE = re.compile(r"\W*\d|\w+://")
#: A field's name alone on the first line, with a value right below: a table of one column, and not a title.
_LONE_COLUMN = re.compile(r"[a-z_][a-z\d_]*\n[^\n]")


@dataclass(frozen=True, slots=True)
class Layout:
    delimiter: str
    #: The line on which the header starts; None if there is no header.
    header: int | None


def layout_of(head: str) -> Layout:
    stated = _STATED.match(head)
    tables = {
        delimiter: _rows(head, delimiter) for delimiter in (stated[1] if stated else _DELIMITERS)
    }
    is_lone = _LONE_COLUMN.match(head) and _width(tables[","]) == 1
    delimiter = (
        "," if is_lone else max(tables, key=lambda delimiter: _regularity(tables[delimiter]))
    )
    if stated:
        tables[delimiter].pop(1, None)
    return Layout(delimiter, _header(tables[delimiter]))


def _rows(head: str, delimiter: str) -> dict[int, list[str]]:
    """The first rows that hold anything, by the line on which each starts."""
    rows, line = {}, 1
    with suppress(csv.Error, ValueError):
        reader = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
        for row in islice(reader, _ROWS):
            if _filled(row):
                rows[line] = row
            line = reader.line_num + 1
    return rows


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _width(rows: dict[int, list[str]]) -> int:
    """The commonest number of cells."""
    counts = Counter(map(len, rows.values()))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _regularity(rows: dict[int, list[str]]) -> tuple[int, int]:
    """How many rows are as wide as the one above, and then how wide they are."""
    width = _width(rows)
    alike = sum(len(above) == len(row) == width for above, row in pairwise(rows.values()))
    return (alike, width) if width > 1 else (0, 0)


def _header(rows: dict[int, list[str]]) -> int | None:
    """The first row that names nearly every column. Those above it are a title, unless one is a full row of values."""
    width = _width(rows)
    fullest = max((len(_filled(row)) for row in rows.values() if len(row) == width), default=0)
    for line, row in rows.items():
        cells = _filled(row)
        are_names = 2 * sum(bool(_VALUE.match(cell)) for cell in cells) < len(cells)
        if are_names and len(cells) >= max(fullest - 1, fullest // 2 + 1):
            return line
        if len(cells) >= fullest:
            break
    return None
