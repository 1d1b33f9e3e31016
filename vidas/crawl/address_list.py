"""Web addresses as people type them, and the files that they keep them in: plain lists and saved spreadsheets."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from w3lib.encoding import read_bom

from vidas.addresses import canonical, site_of
from vidas.errors import VidasError
from vidas.files import read_bytes
from vidas.safety import printable
from vidas.words import quoted

MAX_LIST_BYTES = 10_000_000
#: Scrapy's own limit on the length of an address.
MAX_ADDRESS = 2083

_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_LOCAL = r"localhost|\d{1,3}(?:\.\d{1,3}){3}"
_NO_FILE = r"(?!(?:txt|[ct]sv|x?html?|xlsx?|xml|jsonl?|php|aspx?|pdf)\b)"
_HOST_FIRST = re.compile(
    rf"(?:(?P<local>{_LOCAL})|(?:[\w-]+\.)+{_NO_FILE}(?:[^\W\d_]{{2,}}|xn--[\w-]+))(?P<port>:\d+)?(?:[/?#].*)?",
    re.IGNORECASE,
)
#: Commas and semicolons are at home in an address, so they part two only where a scheme or ``www.`` follows.
_BETWEEN = re.compile(r"\s+|[,;](?=[\"']?(?:https?://|www\.))", re.IGNORECASE)
_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))


@dataclass(frozen=True, slots=True)
class AddressList:
    #: In the order given, each once.
    urls: tuple[str, ...]
    #: A message for each line that was passed over. Blank lines, comments and headings get none.
    problems: tuple[str, ...] = ()


def web_address(text: str) -> str | None:
    """`text` as an http(s) address, or None. The scheme may be left out, as in a browser.

    >>> web_address("example.com/login"), web_address("localhost:8000"), web_address("login.html")
    ('https://example.com/login', 'http://localhost:8000', None)
    """
    url = re.sub(r"[\"']\]$", "", text.strip()).lstrip("\"'<[“‘").rstrip("\"'>,;”’")
    if len(url) > MAX_ADDRESS or not url.isprintable() or " " in url:
        return None
    if not _SCHEME.match(url):
        if not (found := _HOST_FIRST.fullmatch(url)):
            return None
        url = (
            "http://" if found["local"] or found["port"] not in (None, ":443") else "https://"
        ) + url
    return url if site_of(url) else None


def split_addresses(text: str) -> list[str]:
    """The words of `text` that should each be an address."""
    words = filter(None, _BETWEEN.split(text))
    return [
        part
        for word in words
        for part in ([word] if "/" in word else re.split("[,;]", word))
        if part
    ]


def read_address_list(path: Path) -> AddressList:
    """The addresses in a file. Raises `VidasError` if it cannot be read, or holds none."""
    urls: dict[str, str] = {}
    problems: list[str] = []
    for number, cells in enumerate(_rows(_decode(read_bytes(path, MAX_LIST_BYTES), path)), 1):
        words = [word for cell in cells for word in split_addresses(cell)]
        # Beside a full address, "Amazon.com" is the site's name.
        found = list(filter(None, map(web_address, list(filter(_SCHEME.search, words)) or words)))
        for url in found:
            urls.setdefault(canonical(url), url)
        if words and not found and (urls or any(":/" in word for word in words)):
            line = quoted(" ".join(" ".join(cells).split()))
            problems.append(
                printable(f"{path}:{number}: {line} is not an http:// or https:// address.")
            )
    if not urls:
        raise VidasError(
            printable(
                f"{path} holds no address. Put one on each line, such as https://example.com/."
            )
        )
    return AddressList(tuple(urls.values()), tuple(problems))


def _decode(data: bytes, path: Path) -> str:
    encoding, mark = read_bom(data)
    try:
        text = data[len(mark or b"") :].decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    if "\0" in text or re.match(r"\s*(?:<(?!https?:|www\.)|\{)", text):
        raise VidasError(
            printable(f"{path} is not a list of addresses. Save it as plain text or CSV, in UTF-8.")
        )
    return text.translate(_INVISIBLE)


def _rows(text: str) -> Iterator[list[str]]:
    lines = [_COMMENT.sub("", line[:100_000]).strip(" ") for line in re.split(r"\r\n?|\n", text)]
    delimiter = _delimiter([line for line in lines if line][:100])
    for line in lines:
        yield (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if delimiter
            else [line]
        )


def _delimiter(lines: list[str]) -> str | None:
    """What parts the columns of a table, whose rows all have it. None for a plain list."""
    rows = [line for line in lines if "." in line or "://" in line]
    for delimiter in "\t;,|":
        # One inside a query or before a parameter proves nothing: /find?ids=1,2 and /cart;session=1 are addresses.
        is_proven = any(delimiter in re.sub(r"(?:\?|;\w+=)\S*[^\s,;|]", "", line) for line in lines)
        if is_proven and sum(delimiter in row for row in rows) > 0.8 * len(rows):
            return delimiter
    return None
