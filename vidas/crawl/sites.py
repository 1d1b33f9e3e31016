"""Which site a request belongs to: that of the start request that led to it."""

from __future__ import annotations

from urllib.parse import urlsplit

from scrapy import Request

#: Set only on requests that leave their site's domain.
_META = "vidas_site"


def _domain(url: str) -> str:
    split = urlsplit(url)
    return (split.hostname or split.scheme).removeprefix("www.")


def site_of(request: Request) -> str:
    first_url = request.meta.get("redirect_urls", [request.url])[0]
    return str(request.meta.get(_META) or _domain(first_url))


def inherit_site(request: Request, site: str) -> None:
    if site_of(request) != site:
        request.meta[_META] = site
