"""Reading a file that the user has named: its bytes, its encoding and its CSV delimiter."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from vidas.errors import VidasError
from vidas.safety import printable
from vidas.words import nearest

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
UNICODE = ("ascii", "utf-8", "utf-8-sig", *_WIDE)
#: No other single-byte code page is offered, as a few accents or a pound sign fit several.
_ENCODINGS = (*UNICODE, "cp1252", "cp932", "gb18030", "cp949", "big5")
#: Where several fit, the first wins: a comma is the likeliest to be part of the text.
_DELIMITERS = "\t;|,"
#: The text between two possible delimiters, with any quoted parts.
_CELL = re.compile(r'(?:(?<!\w)"[^"]*"|[^,;\t|\n])++')


def read_bytes(path: Path, limit: int) -> bytes:
    """Return the file's content. Raises `VidasError` if it is unreadable or over `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        hint = nearest(path.name, (other.name for other in path.parent.glob("*")))
        raise VidasError(printable(f"There is no file {path}.{hint}")) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise VidasError(printable(f"Cannot read {path}: {cause}.")) from None
    if len(data) > limit:
        raise VidasError(printable(f"{path} is larger than the limit of {limit:,} bytes."))
    return data


def encoding_of(data: bytes, choices: Sequence[str] = _ENCODINGS) -> str:
    """Return the encoding of a text file that is or starts with `data`. The default is UTF-8.

    >>> encoding_of("Café".encode("cp1252")), encoding_of("Café".encode("utf-16"))
    ('cp1252', 'utf-16')
    """
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=choices,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    return found if found and found != "ascii" else "utf-8"


def delimiter_of(sample: str) -> str:
    """Return what separates the cells of a CSV table, or an empty string if nothing does.

    >>> delimiter_of("Goods, by price\\nname;price\\nLamp;1,50\\n")
    ';'
    """
    # The sniffer gets only the rows' outlines. Text would mislead it, and quotes make it slow.
    rows = [row for row in _CELL.sub("a", sample).split("\n") if row.strip("a")][:100]
    # A title shares no delimiter with the line below it, whereas the header does.
    while rows[1:] and not set(rows[0]) & set(rows[1]) & set(_DELIMITERS):
        del rows[0]
    choices = [mark for mark in _DELIMITERS if rows and all(mark in row for row in rows[:2])]
    sniffer = csv.Sniffer()
    sniffer.preferred = choices
    try:
        return sniffer.sniff("\n".join(rows), "".join(choices)).delimiter
    except csv.Error:  # The rows differ in width.
        return choices[0] if choices else ""
