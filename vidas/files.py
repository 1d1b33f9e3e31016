"""Reading a file that the user has named: its bytes, its encoding and its CSV delimiter."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from vidas.errors import VidasError
from vidas.safety import printable
from vidas.words import nearest

_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
UNICODE = ("ascii", "utf-8", "utf-8-sig", *_WIDE)
#: No other single-byte code page is offered, as a few accents or a pound sign fit several.
_ENCODINGS = (*UNICODE, "cp1252", "cp932", "gb18030", "cp949", "big5")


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
    """Return what separates the cells of a CSV table, or an empty string if nothing does."""
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    return (dialect and dialect.delimiter) or ""
