"""Which addresses a wrapper may visit."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import urlsplit

from lxml.html import Element
from w3lib.url import canonicalize_url

from vidas.repair.links import is_action
from vidas.repair.page import Hit, Page
from vidas.repair.wrappers.document import Node, quoted


def site_of(url: str) -> tuple[str, int | None] | None:
    """The host, without ``www.``, and any unusual port; None unless it is a web address."""
    try:
        split = urlsplit(canonicalize_url(url))
        port = None if split.port in (80, 443) else split.port
    except ValueError:
        return None
    return (split.hostname.removeprefix("www."), port) if split.hostname and split.scheme in ("http", "https") else None


def canonical(url: str) -> str:
    """The same for the ways of writing one address."""
    return canonicalize_url(url) if site_of(url) else url


def address_in(node: Node) -> str:
    if not site_of(url := node.text()) or not url.isprintable():
        raise node.error(f"{quoted(url)} is not an address that starts with http:// or https://.")
    return url


def actions(urls: Iterable[str], page: Page) -> set[str]:
    """Those of the addresses that would log out, delete or the like, by their words or by a link on the page."""
    urls = set(urls)
    links = [Hit(anchor, page.resolve(anchor.get("href", ""))) for anchor in page.root.iter("a")]
    links += [Hit(Element("a"), url) for url in urls]
    return {link.value for link in links if link.value in urls and is_action(link)}
