"""Reading a file of URLs: a plain list, or a spreadsheet saved as CSV."""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from vidas.errors import VidasError
from vidas.files import delimiter_of, encoding_of, read_bytes
from vidas.safety import printable
from vidas.urls import SCHEME, canonical, split_urls, typed_url
from vidas.words import quoted, squeeze

MAX_LIST_BYTES = 10_000_000
_MAX_LINE = 100_000
_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_MARKUP_OR_JSON = re.compile(r"\s*(?:<(?!https?:|www\.)|\{)")
#: The end of ``/find?ids=1,2`` or ``/cart;session=1``, whose punctuation is no delimiter.
_PARAMETERS = re.compile(r"(?:\?|;\w+=)\S*[^\s,;|]")


@dataclass(frozen=True, slots=True)
class UrlList:
    """The URLs in a file, and the lines that should have held one."""

    #: In the order given, each once.
    urls: tuple[str, ...]
    #: A message for each line that was passed over. Blank lines, comments and headings get none.
    problems: tuple[str, ...] = ()


def read_url_list(path: Path) -> UrlList:
    """Return the URLs in a file. Raises `VidasError` if it cannot be read, or holds none."""
    data = read_bytes(path, MAX_LIST_BYTES)
    text = data.decode(encoding_of(data), "replace").translate(_INVISIBLE)
    if "\0" in text or _MARKUP_OR_JSON.match(text):
        advice = "Save it as plain text or CSV, in UTF-8."
        raise VidasError(printable(f"{path} is not a list of URLs. {advice}"))
    urls: dict[str, str] = {}
    problems: list[str] = []
    for number, cells in enumerate(_rows(text), 1):
        words = [word for cell in cells for word in split_urls(cell)]
        # Beside a full URL, "Amazon.com" is the site's name.
        full = list(filter(SCHEME.search, words))
        found = [url for word in full or words if (url := typed_url(word))]
        for url in found:
            urls.setdefault(canonical(url), url)
        is_heading = not urls and not any(":/" in word for word in words)
        if words and not found and not is_heading:
            line = quoted(squeeze(" ".join(cells)))
            problems.append(
                printable(f"{path}:{number}: {line} is not an http:// or https:// URL.")
            )
    if not urls:
        advice = "Put one on each line, such as https://example.com/."
        raise VidasError(printable(f"{path} holds no URL. {advice}"))
    return UrlList(tuple(urls.values()), tuple(problems))


def _rows(text: str) -> list[list[str]]:
    """Return the cells of each line. In a plain list, the whole line is one cell."""
    lines = [_COMMENT.sub("", line[:_MAX_LINE]).strip(" ") for line in re.split(r"\r\n?|\n", text)]
    sample = [line for line in lines if line][:100]
    delimiter = delimiter_of("\n".join(_PARAMETERS.sub("", line) for line in sample))
    # In a table nearly every URL has the delimiter beside it; otherwise it is part of a few URLs.
    with_urls = [line for line in sample if "." in line or "://" in line]
    if not delimiter or sum(delimiter in line for line in with_urls) <= 0.8 * len(with_urls):
        return [[line] for line in lines]
    return [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines]
