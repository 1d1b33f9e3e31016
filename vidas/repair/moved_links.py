"""Recognising links that have kept their texts, and now lead to a new form of URL."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from vidas.documents.actions import is_action
from vidas.documents.links import LinkRule, links_in
from vidas.documents.page import Page, element_hit, text_of
from vidas.documents.query import sample_evenly
from vidas.repair.target import RepairTarget
from vidas.safety import scrub

#: It takes this many links with their old texts, or all that there were.
_LINKS_TO_TELL = 3
_URLS_KEPT = 20


def with_new_urls(target: RepairTarget, pages: Sequence[Page]) -> RepairTarget | None:
    """Return the target with the URLs that its links, or those under it, now have, if any."""
    if target.children:
        children = [with_new_urls(child, pages) or child for child in target.children]
        return None if children == target.children else replace(target, children=children)
    urls = _new_urls(target, pages) if target.usual.is_link else ()
    if not urls:
        return None
    # What each record's link used to be is now no evidence against a candidate.
    records = {f"#{number}": links for number, links in enumerate(target.usual.records.values())}
    return replace(target, new_urls=urls, usual=replace(target.usual, records=records))


def _new_urls(target: RepairTarget, pages: Sequence[Page]) -> tuple[str, ...]:
    texts = {text_of(hit.element) for hit in target.hits} - {""}
    rule, found = LinkRule(target.known), dict[str, str]()
    for page in pages:
        anchors = (anchor for anchor in page.root.iter("a") if text_of(anchor) in texts)
        for link in (link for anchor in anchors for link in links_in(element_hit(anchor), page)):
            url = scrub(link.value)
            if _is_on_site(url, page) and not (rule.resembles(url) or is_action(link)):
                found.setdefault(url, text_of(link.element))
    is_enough = len(set(found.values())) >= min(_LINKS_TO_TELL, len(texts))
    return tuple(sample_evenly(list(found), _URLS_KEPT)) if is_enough else ()


def _is_on_site(url: str, page: Page) -> bool:
    try:
        return url != page.url and urlsplit(url).hostname == urlsplit(page.url).hostname
    except ValueError:
        return False
