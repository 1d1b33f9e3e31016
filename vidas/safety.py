"""Making scraped text safe to keep and to show."""

from __future__ import annotations

import re

#: Characters that PostgreSQL, or UTF-8, has no room for.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_USER_INFO = re.compile(r"(?<=://)[^\s/?#@<>\"'\\]{0,200}:[^\s/?#<>\"'\\]{0,500}@")
_PARAMETER = re.compile(
    r"([?&;](?:[\w-]{0,20}[_-])?(?:pass(?:word|wd)?|pwd|secret|(?:[cx]srf)?token|(?:api|auth)_?key|auth|signature"
    r"|j?session_?id|phpsessid|[cx]srf|(?:wp)?nonce)=)"
    r"[^\s&#<>\"'\\]+",
    re.IGNORECASE,
)


def scrub(text: str) -> str:
    """`text` without the credentials of any address in it.

    >>> scrub("https://ann:hunter2@example.com/?page=2&api_key=123")
    'https://example.com/?page=2&api_key=-'
    """
    return _PARAMETER.sub(r"\1-", _USER_INFO.sub("", text))


def describe_error(error: BaseException | None, url: str) -> str:
    """An exception in one short line. It may quote `url`'s credentials without the rest of the address."""
    text = f"{type(error).__name__}: {error}"
    for credentials in _USER_INFO.findall(url):
        text = text.replace(credentials, "")
    return scrub(text)[:200]


def printable(text: str) -> str:
    """One line of `text`, with nothing in it that a terminal would obey."""
    return "".join(
        c if c.isprintable() else c.encode("unicode_escape").decode() for c in scrub(text)
    )
