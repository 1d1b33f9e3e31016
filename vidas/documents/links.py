"""Reading links, and the rule for repaired ones: like the query's earlier URLs, or a pager."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from vidas.documents.actions import is_action
from vidas.documents.page import Element, Hit, Page, text_of
from vidas.safety import scrub

_PAGER_TEXT = re.compile(
    r"(?:page\s*)?\d{1,5}|(?:next|older)(?: page| posts)?\W*|[>»›→⟩❯]{1,2}", re.IGNORECASE
)
_PAGE_NUMBER = re.compile(
    r"(?:(?<![a-z])(?:p|pg|page|paged|index|offset|start)[-_=/]?)(\d{1,9})(?!\d)",
    re.IGNORECASE,
)
_SAYS_PAGE = re.compile(r"(?<![a-z])(?:pg|page|paged|offset|cursor)[-_=/]?\d|[?&]cursor=", re.I)
#: A part of a URL is taken to be free, like a slug, once it has had this many forms.
_FREE_AFTER = 3
#: The elements whose ``href`` is a link.
ANCHORS = ("a", "area", "link")


def links_in(hit: Hit, page: Page) -> list[Hit]:
    """Return a hit's URLs: its own value or, for an element, those of the anchors in it."""
    if not hit.is_element:
        return [Hit(hit.element, page.resolve(hit.value), hit.attribute, hit.is_text, hit.after)]
    anchors = (anchor for anchor in hit.element.iter(*ANCHORS) if anchor.get("href"))
    return [Hit(anchor, page.resolve(anchor.attrib["href"]), "href") for anchor in anchors]


def page_number(url: str) -> int | None:
    """Return the page number or offset in a URL, if it has one."""
    numbers = _PAGE_NUMBER.findall(url)
    return int(numbers[-1]) if numbers else None


def leads_through_pages(links: Mapping[str, Sequence[str]]) -> bool:
    """Return whether a query is a pager, given the `links` that it found on each page by URL."""
    urls = {url for its in links.values() for url in its if url}
    if not urls:
        return False
    if 2 * sum(bool(_SAYS_PAGE.search(url)) for url in urls) >= len(urls):
        return True
    # A product may be at /p/123 too, but a pager leads to pages on which it is looked for again.
    leads_to_its_like = 2 * len(urls & links.keys()) >= len(urls)
    is_single = all(len(set(its)) <= 1 for its in links.values())
    return leads_to_its_like and (is_single or LinkRule(urls).is_paging)


def is_pager(anchor: Element, url: str) -> bool:
    """Return whether a link says that it leads to another page of a list, and its URL agrees."""
    is_next = "next" in anchor.get("rel", "").lower().split()
    return bool(is_next or _PAGER_TEXT.fullmatch(text_of(anchor))) and page_number(url) is not None


class _UrlPattern(NamedTuple):
    #: The host, the number of folders, the file's extension and the names of the parameters.
    frame: tuple[str, int, str, tuple[str, ...]]
    #: The folders and the parameters' values, with 0 for each number.
    parts: tuple[str, ...]


def _pattern_of(url: str) -> _UrlPattern | None:
    try:
        split = urlsplit(scrub(url))
    except ValueError:
        return None
    if split.scheme not in ("http", "https", ""):
        return None
    folders = unquote(split.path).strip("/").split("/")
    extension = "".join(re.findall(r"\.[a-z]{2,5}$", folders[-1]))
    parameters = dict(sorted(parse_qsl(split.query, keep_blank_values=True)))
    frame = (split.hostname or "", len(folders), extension, tuple(parameters))
    parts = tuple(re.sub(r"\d+", "0", part) for part in (*folders, *parameters.values()))
    return _UrlPattern(frame, parts)


class LinkRule:
    """Which URLs a repaired query may give, learned from those that it gave before."""

    def __init__(self, urls: Iterable[str]) -> None:
        self._known = set(urls)
        self._parts: dict[object, list[set[str]]] = defaultdict(list)
        for pattern in filter(None, map(_pattern_of, self._known)):
            seen = self._parts[pattern.frame]
            seen.extend(set() for _ in pattern.parts[len(seen) :])
            for forms, part in zip(seen, pattern.parts, strict=True):
                forms.add(part)
        numbered = sum(page_number(url) is not None for url in self._known)
        #: Whether most of the URLs are numbered pages of a list.
        self.is_paging = numbered > 0 and numbered >= len(self._known) / 2

    def resembles(self, url: str) -> bool:
        """Return whether `url` has the form of one that the query gave before."""
        pattern = _pattern_of(url)
        if pattern is None or pattern.frame not in self._parts:
            return False
        seen = zip(pattern.parts, self._parts[pattern.frame], strict=True)
        return all(part in forms or len(forms) >= _FREE_AFTER for part, forms in seen)

    def allows(self, link: Hit, page: Page) -> bool:
        """Return whether a repaired query may give this link on `page`."""
        url = scrub(link.value)
        if url == page.url:
            return True
        if url not in self._known and is_action(link):
            return False
        if self.resembles(url):
            return True
        pattern, here = _pattern_of(url), _pattern_of(page.url)
        on_site = pattern is not None and here is not None and pattern.frame[0] == here.frame[0]
        return self.is_paging and on_site and is_pager(link.element, url)
