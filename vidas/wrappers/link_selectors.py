"""Choosing the selectors for the pager, and for the links from list pages to detail pages."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import urlsplit

from vidas.documents.links import is_pager, page_number
from vidas.documents.page import Element, Page
from vidas.documents.query import Expression
from vidas.documents.tokens import words_in
from vidas.repair.writer import SelectorWriter
from vidas.urls import canonical, site_of
from vidas.wrappers.extraction import text_of, unsafe_urls
from vidas.wrappers.wrapper_file import Rule

_NEXT = re.compile(r"\W*(?:next|older)(?: (?:page|posts|entries))?\W*|[>›→❯⟩]", re.IGNORECASE)
_PAGER_WORDS = words_in("next pager pagination paginator paging pages")


class ListPage:
    """A page with the links on it that a wrapper may follow."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.url = canonical(page.url)
        every = {
            anchor: page.resolve(anchor.attrib["href"])
            for anchor in page.root.iter("a")
            if anchor.get("href")
        }
        unsafe, site = unsafe_urls(every.values(), page), site_of(page.url)
        #: Each link's canonical URL.
        self.links = {
            anchor: canonical(url)
            for anchor, url in every.items()
            if site_of(url) == site and url not in unsafe
        }
        #: Each canonical URL as the page gives it, which is how a server may need it.
        self.as_written = {url: every[anchor] for anchor, url in self.links.items()}

    def next_page(self, seen: Iterable[str] = ()) -> str | None:
        """Return the URL of the link that says "next", or else the pager's next higher number."""
        seen = {self.url, *seen}
        ahead = {anchor: url for anchor, url in self.links.items() if url not in seen}
        if said := next((url for anchor, url in ahead.items() if _says_next(anchor)), None):
            return said
        here = page_number(self.url) or 0
        numbered = [
            url
            for anchor, url in ahead.items()
            if is_pager(anchor, url) and (page_number(url) or 0) > here and text_of(anchor) != "1"
        ]
        return min(numbered, key=lambda url: page_number(url) or 0, default=None)

    def anchors(self, expression: Expression) -> list[Element]:
        """Return the links that the selector finds."""
        return [hit.element for hit in expression.hits(self.page.root)]


def _says_next(anchor: Element) -> bool:
    parent = anchor.getparent()
    parent_class = "" if parent is None else parent.get("class", "")
    names = f"{anchor.get('rel', '')} {anchor.get('class', '')} {parent_class}"
    texts = (text_of(anchor), anchor.get("aria-label", ""), anchor.get("title", ""))
    return "next" in re.split(r"[\s_-]+", names.lower()) or any(map(_NEXT.fullmatch, texts))


def without_numbers(url: str) -> str:
    """Return the URL with each number as 0, which makes the pages of one list alike."""
    return re.sub(r"\d+", "0", url)


def learn_pager(pages: Sequence[ListPage]) -> Rule | None:
    """Return the selector that leads on from each of these consecutive pages, and little else."""
    order = [page.url for page in pages]
    next_of = {page: url for i, page in enumerate(pages) if (url := page.next_page(order[:i]))}
    list_urls = {without_numbers(url) for url in (*order, *next_of.values())}

    def penalty(expression: Expression) -> float:
        total = 0.0
        for page in pages:
            urls = {page.links.get(anchor) for anchor in page.anchors(expression)}
            total += 50 * (page in next_of and next_of[page] not in urls)
            total += 8 * any(url is None or without_numbers(url) not in list_urls for url in urls)
            total += 0.3 * bool(urls - {next_of.get(page)})
        return total

    anchors = [
        (page, anchor)
        for page, next_url in next_of.items()
        for anchor, url in page.links.items()
        if url == next_url
    ]
    return _choose(anchors, penalty, for_pager=True)


def learn_links(pages: Sequence[ListPage], examples: Sequence[str]) -> Rule | None:
    """Return the selector for the links to the URLs in `examples`, and to all pages like them."""
    links = [(page, anchor, url) for page in pages for anchor, url in page.links.items()]
    anchors = [(page, anchor) for page, anchor, url in links if url in examples]
    required = {(page, url) for page, _, url in links if url in examples}
    paths = {_path_of(anchor) for _, anchor in anchors}
    pattern, is_distinctive = _url_pattern(examples)
    wanted = required | {
        (page, url)
        for page, anchor, url in links
        if pattern.fullmatch(url) and (is_distinctive or _path_of(anchor) in paths)
    }

    def penalty(expression: Expression) -> float:
        matches = [(page, anchor) for page in pages for anchor in page.anchors(expression)]
        found = {(page, page.links.get(anchor)) for page, anchor in matches}
        missing = len(wanted - found) / len(wanted)
        unwanted = len(found - wanted) / max(1, len(found))
        return (
            50 * (not required <= found)
            + 20 * math.sqrt(missing)
            + 20 * math.sqrt(unwanted)
            + 0.5 * (len(matches) > len(found))
        )

    return _choose(anchors, penalty)


def _path_of(anchor: Element) -> tuple[str, ...]:
    """Return what the links of one list share: their class, and the tags up to the root."""
    return (anchor.get("class", ""), *(str(above.tag) for above in anchor.iterancestors()))


def _url_pattern(urls: Sequence[str]) -> tuple[re.Pattern[str], bool]:
    """Return a pattern for URLs like these, and whether it tells them from the site's others."""
    origin = re.escape(f"{urlsplit(urls[0]).scheme}://{urlsplit(urls[0]).netloc}/")
    # Each URL becomes names at the even indexes, and the separators between them at the odd ones.
    split = [re.split(r"([/?&=]|\.\w{2,5}$)", url.split("/", 3)[-1]) for url in urls]
    if len(set(map(len, split))) > 1:
        return re.compile(f"{origin}.*"), False
    first, columns = split[0], map(set, zip(*split, strict=True))
    varying = {i for i, seen in enumerate(columns) if len(seen) > 1 or re.search(r"\d", first[i])}
    if len(set(urls)) == 1:  # Nothing shows what varies, so take it to be the last name.
        names = [i for i in range(0, len(first), 2) if first[i] not in ("", "index")]
        varying.update(names[-1:])
    steps = ["[^/?&=]*" if i in varying else re.escape(step) for i, step in enumerate(first)]
    starts_with_fixed_name = any(first[: min(varying, default=0) : 2])
    return re.compile(origin + "".join(steps)), starts_with_fixed_name


def _choose(
    anchors: Sequence[tuple[ListPage, Element]],
    penalty: Callable[[Expression], float],
    *,
    for_pager: bool = False,
) -> Rule | None:
    """Return the selector for these links whose cost and `penalty` are the lowest."""
    costs: dict[Expression, float] = {}
    for page, anchor in anchors[:8]:
        # A pager's links change places from page to page.
        words = _PAGER_WORDS if for_pager else frozenset()
        writer = SelectorWriter(page.page.root, words, positions=not for_pager)
        drafts = [*writer.drafts(anchor), *(writer.worded(anchor) if for_pager else ())]
        costs |= {draft.taking("@href"): draft.cost for draft in drafts}
    best = min(costs, key=lambda each: (costs[each] + penalty(each), len(each.text)), default=None)
    return Rule(best) if best else None
