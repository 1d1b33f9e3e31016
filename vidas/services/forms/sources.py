"""Telling what a word on the command line stands for: a file, an address or a field."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from vidas.crawl.url_list import read_url_list
from vidas.errors import VidasError
from vidas.forms.form import Form
from vidas.services.forms.intake import Added, find_in
from vidas.services.forms.queries import is_html, is_page, pages_in, read_text, written
from vidas.urls import typed_url

_FILE_NAME = re.compile(
    r".*\.(?:x?html?|txt|[ct]sv|json)|\.{0,2}/\S+|\w+://.*", re.IGNORECASE | re.DOTALL
)
_FEW = 3


def to_add(words: Sequence[str]) -> list[str | Path | Added]:
    """Each address and saved page once, and a result for whatever is neither. Folders and lists are opened."""
    found: list[str | Path | Added] = []
    for word in words:
        try:
            found += _expand(word)
        except VidasError as error:
            found.append(Added(word, error=str(error)))
    return list(dict.fromkeys(found))


def _expand(word: str) -> Sequence[str | Path | Added]:
    if not os.path.exists(word):
        return [_address(word)]
    if (path := Path(word)).is_dir():
        if not (pages := pages_in(path)):
            raise VidasError(f"The folder {word} holds no .html file.")
        return pages
    if path.is_file() and is_page(path):  # A pipe can be read only once, and is taken for a list.
        return [path]
    addresses = read_url_list(path)
    if len(addresses.problems) > max(
        len(addresses.urls), _FEW
    ):  # Any text has a word or two with a dot in it.
        raise VidasError(
            f"{word} is not a list of URLs: most of its lines have none. Put one on each line."
        )
    return [*(Added(word, error=problem) for problem in addresses.problems), *addresses.urls]


def _address(word: str) -> str:
    if not (url := typed_url(word)):
        raise VidasError(f"{word[:200]!r} is neither a file nor an http:// or https:// address.")
    return url


def to_search_by(word: str, find_at: Callable[[str], list[Form]]) -> list[Form]:
    """The forms at an address, in a file or in a piece of HTML, or the one that is written in the file or the word."""
    if os.path.exists(word) and not os.path.isdir(word):
        text = read_text(path := Path(word))
        if is_page(path) if path.is_file() else is_html(text):
            return find_in(text, path.resolve().as_uri(), word)
        if text.lstrip().startswith(("{", "[")):
            raise VidasError(
                f"{word} is neither HTML nor a written form. Put one field's label on each line."
            )
        return [written([text])]
    if is_html(word):
        return find_in(word, "", "That HTML")
    if typed_url(word) or _FILE_NAME.fullmatch(word):
        return find_at(_address(word))
    return [written([word])]
