"""From an examples file to a wrapper."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from vidas.documents.page import Page, Scope
from vidas.errors import VidasError
from vidas.urls import canonical
from vidas.words import nearest
from vidas.wrappers.document import Node
from vidas.wrappers.examples import Examples, Part, leaves
from vidas.wrappers.navigation import Listing, learn_links, learn_pager, pattern
from vidas.wrappers.records import learn_fields, learn_rows
from vidas.wrappers.spots import require
from vidas.wrappers.values import Lesson
from vidas.wrappers.wrapper import Rule, Wrapper

#: The pager is learned from the first few list pages, and followed further only to find an example's link.
_FIRST_LISTS, MAX_LISTS = 3, 20
#: Selectors are tried on this many pages that are like the examples'.
_MORE_PAGES = 8


def induce(examples: Examples, pages: Sequence[Page], fetch: Callable[[str], Page]) -> Wrapper:
    """`pages` has the page of each example. `fetch` gives the page at an address, or raises `VidasError`."""
    lessons = [
        Lesson(_whole(page), record.values)
        for page, record in zip(pages, examples.records, strict=True)
    ]
    for lesson, record in zip(lessons, examples.records, strict=True):
        for part, node in leaves(examples.schema, lesson.record):
            require(part, node, lesson.scope, record.page.text())
    urls = [page.url for page in pages if page.url]
    if not examples.start:
        return replace(_learn_items(examples.schema, lessons, []), start=tuple(dict.fromkeys(urls)))

    walk = _walk(examples.start, fetch)
    listings = list(islice(walk, _FIRST_LISTS))
    pager, links = learn_pager(listings), None
    urls = [canonical(url) for url in urls]
    if not urls or any(url == listings[0].url or _is_listed(url, listings[1:]) for url in urls):
        wrapper = _learn_items(examples.schema, lessons, [listing.page for listing in listings])
        if not urls and not wrapper.rows:
            raise examples.records[0].page.error(
                "Add 'url', the address of this page, so that its link can be found."
            )
    else:
        while not (links := learn_links(listings, urls)):
            if not (further := next(walk, None)):
                raise _unlinked(examples, pages, listings)
            listings.append(further)
        wrapper = _learn_items(
            examples.schema, lessons, _more_pages(links, listings, fetch), are_linked=True
        )
    return replace(wrapper, start=(examples.start.text(),), pager=pager, links=links)


def _whole(page: Page) -> Scope:
    return Scope(page, page.root)


def _learn_items(
    schema: tuple[Part, ...], lessons: list[Lesson], more: list[Page], *, are_linked: bool = False
) -> Wrapper:
    """A page has many items if two examples share it, or if it has no link of its own and the example repeats."""
    others = [_whole(page) for page in more]
    if len({lesson.scope for lesson in lessons}) < len(lessons):
        rows = learn_rows(schema, lessons, others)
        return Wrapper(rows.fields, rows=rows.rule)
    # One field alone repeats wherever its element has a sibling.
    with suppress(VidasError):
        if (
            not are_linked
            and len(schema) > 1
            and (rows := learn_rows(schema, lessons, others)).repeats
        ):
            return Wrapper(rows.fields, rows=rows.rule)
    return Wrapper(learn_fields(schema, lessons, others)[0])


def _walk(start: Node, fetch: Callable[[str], Page]) -> Iterator[Listing]:
    """The list pages in order, as far as they can be had."""
    try:
        listing = Listing(fetch(start.text()))
    except VidasError as error:
        raise start.error(str(error)) from None
    seen = [canonical(start.text()), listing.url]
    yield listing
    with suppress(VidasError):
        for _ in range(MAX_LISTS - 1):
            if not (url := listing.next_page(seen)):
                return
            listing = Listing(fetch(listing.written[url]))
            seen += [url, listing.url]
            yield listing


def _is_listed(url: str, listings: list[Listing]) -> bool:
    return any(pattern(url) == pattern(listing.url) for listing in listings)


def _more_pages(links: Rule, listings: list[Listing], fetch: Callable[[str], Page]) -> list[Page]:
    urls = [
        listing.written[listing.links[anchor]]
        for listing in listings
        for anchor in listing.follow(links.expression)
        if anchor in listing.links
    ]
    urls, pages = list(dict.fromkeys(urls)), []
    for url in urls[:: max(1, len(urls) // _MORE_PAGES)][:_MORE_PAGES]:
        with suppress(VidasError):
            pages.append(fetch(url))
    return pages


def _unlinked(examples: Examples, pages: Sequence[Page], listings: list[Listing]) -> VidasError:
    record, url = next(
        (record, page.url) for record, page in zip(examples.records, pages, strict=True) if page.url
    )
    hint = nearest(url, (link for listing in listings for link in listing.written.values()))
    where = "the start page" + f" or the {len(listings) - 1} after it" * (len(listings) > 1)
    return record.page.error(f"No link on {where} leads to {url}.{hint}")
