"""Comparing URLs, and reading them as people type them."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from w3lib.url import canonicalize_url

#: Scrapy's own limit on the length of a URL.
MAX_URL = 2083
SCHEME = re.compile(r"https?://", re.IGNORECASE)

_WITHOUT_SCHEME = re.compile(
    r"""
    (?:
        (?P<local> localhost | \d{1,3} (?:\.\d{1,3}){3} )
      | (?:[\w-]+\.)+
        (?! (?:txt|[ct]sv|x?html?|xlsx?|xml|jsonl?|php|aspx?|pdf) \b )  # Not a file's name.
        (?: [^\W\d_]{2,} | xn--[\w-]+ )
    )
    (?P<port> :\d+ )?
    (?: [/?\#] .* )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
#: A URL may hold commas and semicolons, so they separate two only before a scheme or ``www.``.
_SEPARATOR = re.compile(r"\s+|[,;](?=[\"']?(?:https?://|www\.))", re.IGNORECASE)


def host_of(url: str) -> str:
    """Return the host name without ``www.``, or an empty string if the URL has none."""
    return (urlsplit(url).hostname or "").removeprefix("www.")


def site_of(url: str) -> tuple[str, int | None] | None:
    """Return the host and any unusual port, or None if this is not an HTTP or HTTPS URL."""
    try:
        url = canonicalize_url(url)
        split = urlsplit(url)
        port = None if split.port in (80, 443) else split.port
    except ValueError:
        return None
    return (host_of(url), port) if split.hostname and split.scheme in ("http", "https") else None


def canonical(url: str) -> str:
    """Return a form of the URL that is the same for all ways of writing it."""
    return canonicalize_url(url) if site_of(url) else url


def typed_url(text: str) -> str | None:
    """Return `text` as an HTTP or HTTPS URL, or None. As in a browser, the scheme is optional.

    >>> typed_url("example.com/login"), typed_url("localhost:8000"), typed_url("login.html")
    ('https://example.com/login', 'http://localhost:8000', None)
    """
    url = re.sub(r"[\"']\]$", "", text.strip()).lstrip("\"'<[“‘").rstrip("\"'>,;”’")
    if len(url) > MAX_URL or not url.isprintable() or " " in url:
        return None
    if not SCHEME.match(url):
        if not (found := _WITHOUT_SCHEME.fullmatch(url)):
            return None
        is_plain = found["local"] or found["port"] not in (None, ":443")
        url = f"http://{url}" if is_plain else f"https://{url}"
    return url if site_of(url) else None


def split_urls(text: str) -> list[str]:
    """Return the words of `text` that should each be a URL."""
    words = []
    for word in _SEPARATOR.split(text):
        words += [word] if "/" in word else re.split("[,;]", word)
    return list(filter(None, words))
