"""Keeping what a spider typed into a form out of stored pages, on which a site may repeat it.

All the crawls of a process share one register, as they do for arguments.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterable

_MAX_VALUES = 10_000
_VALUE = re.compile(r"""(?<=\svalue=)(?:"[^"]{1,500}"|'[^']{1,500}')""", re.IGNORECASE)
#: A page's own wording may use such a word too, so it is left alone in running text.
_PLAIN_WORD = re.compile(r"[^\W\d_]{1,11}|.{1,3}")

#: The values, oldest first, and those of them that were typed into a login form.
_typed: dict[str, None] = {}
_credentials: set[str] = set()


def register(values: Iterable[str], *, are_credentials: bool) -> None:
    """Note the values that a spider has typed into one form."""
    for value in values:
        _typed[value] = None
        if are_credentials and not _PLAIN_WORD.fullmatch(value):
            _credentials.add(value)
    while len(_typed) > _MAX_VALUES:
        del _typed[next(iter(_typed))]


def remove(text: str) -> str:
    """Return a page with the boxes emptied that repeat a typed value, and with no credentials."""
    if _typed:
        text = _VALUE.sub(lambda v: '""' if html.unescape(v[0][1:-1]) in _typed else v[0], text)
    for credential in tuple(_credentials):
        text = text.replace(credential, "-").replace(html.escape(credential), "-")
    return text
