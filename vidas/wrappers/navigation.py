"""Working out the pager, and the links from list pages to the examples' pages."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import urlsplit

from vidas.documents.links import is_pager, page_number
from vidas.documents.names import words_in
from vidas.documents.page import Element, Page
from vidas.documents.query import Expression
from vidas.repair.selectors import Writer
from vidas.urls import canonical, site_of
from vidas.wrappers.addresses import actions
from vidas.wrappers.extraction import text_of
from vidas.wrappers.wrapper import Rule

_NEXT = re.compile(r"\W*(?:next|older)(?: (?:page|posts|entries))?\W*|[>›→❯⟩]", re.IGNORECASE)
_PAGING = words_in("next pager pagination paginator paging pages")


class Listing:
    """A page with the links on it that a wrapper may follow."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.url = canonical(page.url)
        every = {
            anchor: page.resolve(anchor.attrib["href"])
            for anchor in page.root.iter("a")
            if anchor.get("href")
        }
        refused, site = actions(every.values(), page), site_of(page.url)
        self.links = {
            a: canonical(url)
            for a, url in every.items()
            if site_of(url) == site and url not in refused
        }
        #: The addresses as the page gives them, which is how a server may need them.
        self.written = {url: every[anchor] for anchor, url in self.links.items()}

    def next_page(self, seen: Iterable[str] = ()) -> str | None:
        """The link that says it is the next or else, among a pager's, the one with the lowest higher number."""
        seen = {self.url, *seen}
        ahead = {anchor: url for anchor, url in self.links.items() if url not in seen}
        here = page_number(self.url) or 0
        numbered = [
            url
            for anchor, url in ahead.items()
            if is_pager(anchor, url) and (page_number(url) or 0) > here and text_of(anchor) != "1"
        ]
        said = [url for anchor, url in ahead.items() if _says_next(anchor)]
        return next(iter(said), None) or min(
            numbered, key=lambda url: page_number(url) or 0, default=None
        )

    def follow(self, expression: Expression) -> list[Element]:
        return [hit.element for hit in expression.hits(self.page.root)]


def _says_next(anchor: Element) -> bool:
    parent = anchor.getparent()
    names = f"{anchor.get('rel', '')} {anchor.get('class', '')} {'' if parent is None else parent.get('class', '')}"
    texts = (text_of(anchor), anchor.get("aria-label", ""), anchor.get("title", ""))
    return "next" in re.split(r"[\s_-]+", names.lower()) or any(map(_NEXT.fullmatch, texts))


def pattern(url: str) -> str:
    """The address without its numbers."""
    return re.sub(r"\d+", "0", url)


def learn_pager(listings: Sequence[Listing]) -> Rule | None:
    """The selector that leads on from each of these pages, which follow one another, and to little else."""
    order = [listing.url for listing in listings]
    ahead = {
        listing: url for i, listing in enumerate(listings) if (url := listing.next_page(order[:i]))
    }
    known = {pattern(url) for url in (*order, *ahead.values())}

    def fault(expression: Expression) -> float:
        total = 0.0
        for listing in listings:
            urls = {listing.links.get(anchor) for anchor in listing.follow(expression)}
            total += 50 * (listing in ahead and ahead[listing] not in urls)
            total += 8 * any(url is None or pattern(url) not in known for url in urls)
            total += 0.3 * bool(urls - {ahead.get(listing)})
        return total

    anchors = [
        (listing, a)
        for listing, url in ahead.items()
        for a, link in listing.links.items()
        if link == url
    ]
    return _choose(anchors, fault, paging=True)


def learn_links(listings: Sequence[Listing], examples: Sequence[str]) -> Rule | None:
    """The selector for the links to the pages at `examples`, and to all that are like them."""
    anchors = [
        (listing, a) for listing in listings for a, url in listing.links.items() if url in examples
    ]
    places = {_place(anchor) for _, anchor in anchors}
    shape, is_telling = _shape(examples)
    wanted = {
        (listing, url)
        for listing in listings
        for anchor, url in listing.links.items()
        if url in examples or (shape.fullmatch(url) and (is_telling or _place(anchor) in places))
    }
    required = {(listing, listing.links[anchor]) for listing, anchor in anchors}

    def fault(expression: Expression) -> float:
        hits = [(listing, anchor) for listing in listings for anchor in listing.follow(expression)]
        found = {(listing, listing.links.get(anchor)) for listing, anchor in hits}
        missing, stray = len(wanted - found) / len(wanted), len(found - wanted) / max(1, len(found))
        return (
            50 * (not required <= found)
            + 20 * math.sqrt(missing)
            + 20 * math.sqrt(stray)
            + 0.5 * (len(hits) > len(found))
        )

    return _choose(anchors, fault)


def _place(anchor: Element) -> tuple[str, ...]:
    return (anchor.get("class", ""), *(str(above.tag) for above in anchor.iterancestors()))


def _shape(urls: Sequence[str]) -> tuple[re.Pattern[str], bool]:
    """What addresses like these look like, and whether that alone tells them from the site's other pages."""
    split = [re.split(r"([/?&=]|\.\w{2,5}$)", url.split("/", 3)[-1]) for url in urls]
    origin = re.escape(f"{urlsplit(urls[0]).scheme}://{urlsplit(urls[0]).netloc}/")
    if len({len(steps) for steps in split}) > 1:
        return re.compile(f"{origin}.*"), False
    columns = [set(column) for column in zip(*split, strict=True)]
    free = {i for i, forms in enumerate(columns) if len(forms) > 1 or re.search(r"\d", min(forms))}
    if len(set(urls)) == 1:  # Nothing shows what varies, so take it to be the last name.
        free.update([i for i in range(0, len(columns), 2) if split[0][i] not in ("", "index")][-1:])
    steps = ["[^/?&=]*" if i in free else re.escape(step) for i, step in enumerate(split[0])]
    is_telling = any(split[0][i] for i in range(0, min(free, default=0), 2))
    return re.compile(origin + "".join(steps)), is_telling


def _choose(
    anchors: Sequence[tuple[Listing, Element]],
    fault: Callable[[Expression], float],
    *,
    paging: bool = False,
) -> Rule | None:
    written: dict[Expression, float] = {}
    for listing, anchor in anchors[:8]:
        # A pager's links change places from page to page.
        writer = Writer(listing.page.root, _PAGING if paging else frozenset(), positions=not paging)
        drafts = [*writer.drafts(anchor), *(writer.worded(anchor) if paging else ())]
        written |= {draft.taking("@href"): draft.cost for draft in drafts}
    best = min(
        written,
        key=lambda option: (written[option] + fault(option), len(option.text)),
        default=None,
    )
    return Rule(best) if best else None
