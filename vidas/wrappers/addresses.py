"""Which addresses a wrapper may visit."""

from __future__ import annotations

from collections.abc import Iterable

from lxml.html import Element

from vidas.documents.links import is_action
from vidas.documents.page import Hit, Page
from vidas.urls import site_of
from vidas.words import quoted
from vidas.wrappers.document import Node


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
