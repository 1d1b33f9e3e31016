"""Learning a whole wrapper from an examples file: its list pages, links, rows and fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TypeAlias
from unicodedata import normalize

from vidas.documents.page import Page, Scope
from vidas.errors import VidasError
from vidas.urls import canonical
from vidas.words import nearest, squeeze
from vidas.wrappers.examples_file import ExamplesFile, Schema, all_values
from vidas.wrappers.field_candidates import require_value
from vidas.wrappers.field_selectors import KnownRecord
from vidas.wrappers.link_selectors import ListPage, learn_links, learn_pager, without_numbers
from vidas.wrappers.row_selectors import learn_fields, learn_rows
from vidas.wrappers.wrapper_file import Rule, Wrapper
from vidas.wrappers.yaml_nodes import Node

#: Returns the page at a URL, or raises `VidasError`.
Fetch: TypeAlias = Callable[[str], Page]

#: The pager is learned from the first few list pages. More are read only to find an example's link.
_FIRST_LIST_PAGES, _MAX_LIST_PAGES = 3, 20
#: Selectors are tried on this many detail pages besides the examples'.
_MORE_DETAIL_PAGES = 8


def learn_wrapper(given: ExamplesFile, pages: Sequence[Page], fetch: Fetch) -> Wrapper:
    """Return a wrapper that gives the examples. `pages` has the page of each."""
    known = []
    for page, example in zip(pages, given.examples, strict=True):
        values = _spelled_as_on(page, example.values)
        known.append(record := KnownRecord(Scope(page, page.root), values))
        for spec, value in all_values(given.schema, values):
            require_value(spec, value, record.scope, example.page.text())
    urls = [page.url for page in pages if page.url]
    if not given.start:
        return replace(_learn_items(given.schema, known, []), start=tuple(dict.fromkeys(urls)))

    walk = _list_pages(given.start, fetch)
    lists = list(islice(walk, _FIRST_LIST_PAGES))
    pager, links = learn_pager(lists), None
    urls = [canonical(url) for url in urls]
    if not urls or any(_is_list_page(url, lists) for url in urls):
        wrapper = _learn_items(given.schema, known, [each.page for each in lists])
        if not urls and not wrapper.rows:
            raise given.examples[0].page.error(
                "Add 'url', the URL of this page, so that its link can be found."
            )
    else:
        while not (links := learn_links(lists, urls)):
            if not (further := next(walk, None)):
                raise _no_link(given, pages, lists)
            lists.append(further)
        details = _detail_pages(links, lists, fetch)
        wrapper = _learn_items(given.schema, known, details, are_details=True)
    return replace(wrapper, start=(given.start.text(),), pager=pager, links=links)


def _spelled_as_on(page: Page, values: Node) -> Node:
    """Return the values with their accents composed or decomposed, as the page has them."""
    shown = squeeze(" ".join([page.root.text_content(), *page.root.xpath("//@*")]))

    def spell(text: str) -> str:
        composed, decomposed = normalize("NFC", text), normalize("NFD", text)
        return next((form for form in (text, decomposed) if squeeze(form) in shown), composed)

    return values.with_texts(spell)


def _learn_items(
    schema: Schema, known: list[KnownRecord], more: list[Page], *, are_details: bool = False
) -> Wrapper:
    """Return a wrapper with the fields, and with rows if a page holds many items."""
    others = [Scope(page, page.root) for page in more]
    share_a_page = len({record.scope for record in known}) < len(known)
    if share_a_page:
        rows = learn_rows(schema, known, others)
        return Wrapper(rows.fields, rows=rows.rule)
    # One field alone would seem to repeat wherever its element has a sibling.
    if not are_details and len(schema) > 1:
        with suppress(VidasError):
            if (rows := learn_rows(schema, known, others)).repeats:
                return Wrapper(rows.fields, rows=rows.rule)
    return Wrapper(learn_fields(schema, known, others)[0])


def _list_pages(start: Node, fetch: Fetch) -> Iterator[ListPage]:
    """Yield the list pages in order, as far as they can be fetched."""
    try:
        page = ListPage(fetch(start.text()))
    except VidasError as error:
        raise start.error(str(error)) from None
    seen = [canonical(start.text()), page.url]
    yield page
    with suppress(VidasError):
        for _ in range(_MAX_LIST_PAGES - 1):
            if not (url := page.next_page(seen)):
                return
            page = ListPage(fetch(page.as_written[url]))
            seen += [url, page.url]
            yield page


def _is_list_page(url: str, lists: list[ListPage]) -> bool:
    later = {without_numbers(page.url) for page in lists[1:]}
    return url == lists[0].url or without_numbers(url) in later


def _detail_pages(links: Rule, lists: list[ListPage], fetch: Fetch) -> list[Page]:
    """Return a few of the pages that `links` leads to, spread over the lists."""
    found = (
        page.as_written[page.links[anchor]]
        for page in lists
        for anchor in page.anchors(links.expression)
        if anchor in page.links
    )
    urls, pages = list(dict.fromkeys(found)), []
    step = max(1, len(urls) // _MORE_DETAIL_PAGES)
    for url in urls[::step][:_MORE_DETAIL_PAGES]:
        with suppress(VidasError):
            pages.append(fetch(url))
    return pages


def _no_link(given: ExamplesFile, pages: Sequence[Page], lists: list[ListPage]) -> VidasError:
    example, url = next(
        (example, page.url) for example, page in zip(given.examples, pages, strict=True) if page.url
    )
    hint = nearest(url, (link for page in lists for link in page.as_written.values()))
    others = f" or the {len(lists) - 1} after it" if len(lists) > 1 else ""
    return example.page.error(f"No link on the start page{others} leads to {url}.{hint}")
