"""Which site a request belongs to: that of the start request that led to it."""

from __future__ import annotations

from urllib.parse import urlsplit

from scrapy import Request

from vidas.urls import host_of

#: Set only on requests that leave their site's domain.
_META = "vidas_site"


def site_name_of(request: Request) -> str:
    """Return the name under which the request's site is stored. It has no port."""
    url = request.meta.get("redirect_urls", [request.url])[0]
    return str(request.meta.get(_META) or host_of(url) or urlsplit(url).scheme)


def inherit_site(request: Request, site: str) -> None:
    """Make the request belong to `site`, wherever it goes."""
    if site_name_of(request) != site:
        request.meta[_META] = site
