"""Telling whether two web addresses are on one site, or of one page."""

from __future__ import annotations

from urllib.parse import urlsplit

from w3lib.url import canonicalize_url


def site_of(url: str) -> tuple[str, int | None] | None:
    """The host, without ``www.``, and any unusual port; None unless it is a web address."""
    try:
        split = urlsplit(canonicalize_url(url))
        port = None if split.port in (80, 443) else split.port
    except ValueError:
        return None
    return (
        (split.hostname.removeprefix("www."), port)
        if split.hostname and split.scheme in ("http", "https")
        else None
    )


def canonical(url: str) -> str:
    """The same for the ways of writing one address."""
    return canonicalize_url(url) if site_of(url) else url
