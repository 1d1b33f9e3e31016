"""The rule for repaired links: like the addresses that the query gave before, or a plain pager."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from vidas.documents.actions import is_action
from vidas.documents.page import Element, Hit, Page, normalize_text
from vidas.safety import scrub

_PAGER_TEXT = re.compile(
    r"(?:page\s*)?\d{1,5}|(?:next|older)(?: page| posts)?\W*|[>»›→⟩❯]{1,2}", re.IGNORECASE
)
_PAGE_NUMBER = re.compile(
    r"(?:(?<![a-z])(?:p|pg|page|paged|index|offset|start)[-_=/]?)(\d{1,9})(?!\d)",
    re.IGNORECASE,
)
#: A part of an address is taken to be free, like a slug, once it has had this many forms.
_FREE_AFTER = 3


def links_in(hit: Hit, page: Page) -> list[Hit]:
    """Return a hit's URLs: its own value or, for an element, those of the anchors in it."""
    if not hit.is_element:
        return [Hit(hit.element, page.resolve(hit.value), hit.attribute, hit.is_text, hit.after)]
    anchors = (anchor for anchor in hit.element.iter("a", "area", "link") if anchor.get("href"))
    return [Hit(anchor, page.resolve(anchor.attrib["href"]), "href") for anchor in anchors]


def page_number(url: str) -> int | None:
    numbers = _PAGE_NUMBER.findall(url)
    return int(numbers[-1]) if numbers else None


def is_pager(anchor: Element, url: str) -> bool:
    says_so = "next" in anchor.get("rel", "").lower().split() or _PAGER_TEXT.fullmatch(
        normalize_text(anchor.text_content())
    )
    return bool(says_so) and page_number(url) is not None


class _Address(NamedTuple):
    #: The host, the number of folders, the file's extension and the names of the parameters.
    frame: tuple[str, int, str, tuple[str, ...]]
    parts: tuple[str, ...]


def _parse(url: str) -> _Address | None:
    try:
        split = urlsplit(scrub(url))
    except ValueError:
        return None
    if split.scheme not in ("http", "https", ""):
        return None
    folders = unquote(split.path).strip("/").split("/")
    extension = re.search(r"\.[a-z]{2,5}$|$", folders[-1])
    parameters = sorted(parse_qsl(split.query, keep_blank_values=True))
    frame = (
        split.hostname or "",
        len(folders),
        extension[0] if extension else "",
        tuple(dict(parameters)),
    )
    return _Address(
        frame, tuple(re.sub(r"\d+", "0", part) for part in (*folders, *dict(parameters).values()))
    )


class LinkRule:
    """Which addresses a repaired query may give, learned from those that it gave before."""

    def __init__(self, addresses: Iterable[str]) -> None:
        self._known = set(addresses)
        self._parts: dict[object, list[set[str]]] = defaultdict(list)
        for address in filter(None, map(_parse, self._known)):
            seen = self._parts[address.frame]
            seen.extend(set() for _ in address.parts[len(seen) :])
            for forms, part in zip(seen, address.parts, strict=True):
                forms.add(part)
        numbered = sum(page_number(url) is not None for url in self._known)
        self.is_paging = numbered >= len(self._known) / 2 > 0

    def resembles(self, url: str) -> bool:
        address = _parse(url)
        if address is None or address.frame not in self._parts:
            return False
        seen = zip(address.parts, self._parts[address.frame], strict=True)
        return all(part in forms or len(forms) >= _FREE_AFTER for part, forms in seen)

    def allows(self, link: Hit, page: Page) -> bool:
        url = scrub(link.value)
        if url == page.url:
            return True
        if url not in self._known and is_action(link):
            return False
        if self.resembles(url):
            return True
        address, here = _parse(url), _parse(page.url)
        on_site = address is not None and here is not None and address.frame[0] == here.frame[0]
        return self.is_paging and on_site and is_pager(link.element, url)
