"""The limits on a page's size, past which vidas leaves it alone so that none can make it slow."""

from __future__ import annotations

import re
from enum import StrEnum

from lxml import etree

from vidas.documents.page import MAX_PAGE_BYTES, Page
from vidas.errors import VidasError

MAX_ELEMENTS, MAX_NESTING, MAX_ATTRIBUTES = 300_000, 1000, 1000
#: Of one query on one page.
MAX_HITS = 50_000

_count_elements = etree.XPath("count(//*)")
_is_too_deep = etree.XPath(f"boolean({'/*' * (MAX_NESTING + 1)})")
_ATTRIBUTE = r"""\s++[^\s<>=]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+"""
_LONG_TAG = re.compile(rf"<[a-zA-Z][\w:-]*+(?:{_ATTRIBUTE}){{{MAX_ATTRIBUTES + 1}}}")


class PageLimit(StrEnum):
    """What a page has too much of."""

    SIZE = f"more than {MAX_PAGE_BYTES // 10**6} MB"
    ELEMENTS = f"more than {MAX_ELEMENTS:,} elements"
    NESTING = f"elements nested more than {MAX_NESTING:,} deep"
    ATTRIBUTES = f"an element with more than {MAX_ATTRIBUTES:,} attributes"
    HITS = f"more than {MAX_HITS:,} rows or other hits of one query"


def limit_of_tree(page: Page) -> PageLimit | None:
    """Return the limit that the page's tree is past, if any. This parses the page."""
    elements = _count_elements(page.root)
    if elements > MAX_ELEMENTS:
        return PageLimit.ELEMENTS
    return PageLimit.NESTING if elements > MAX_NESTING and _is_too_deep(page.root) else None


def has_too_many_attributes(html: str) -> bool:
    """Return whether one tag has so many attributes that libxml2 would be slow to parse it."""
    return _LONG_TAG.search(html) is not None


def require_within_limits(page: Page, name: str) -> Page:
    """Return the page, or raise `VidasError` if it is past a limit."""
    limit = PageLimit.ATTRIBUTES if has_too_many_attributes(page.html) else limit_of_tree(page)
    if limit:
        raise VidasError(f"{name} has {limit}, which is past the limit. Use a smaller page.")
    return page
