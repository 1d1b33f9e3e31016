"""The limits past which vidas leaves a page alone, so that no page can make it slow."""

from __future__ import annotations

from enum import StrEnum

from lxml import etree

from vidas.documents.page import MAX_PAGE_BYTES, Element

MAX_ELEMENTS, MAX_NESTING = 300_000, 1000
#: Of one query on one page.
MAX_HITS = 50_000
#: Of one callback. Some spiders build a new query for each page.
MAX_QUERIES = 500

_count_elements = etree.XPath("count(//*)")
_is_too_deep = etree.XPath(f"boolean({'/*' * (MAX_NESTING + 1)})")


class Limit(StrEnum):
    """Each says what a page past it has."""

    SIZE = f"more than {MAX_PAGE_BYTES // 10**6} MB"
    ELEMENTS = f"more than {MAX_ELEMENTS:,} elements"
    NESTING = f"elements nested more than {MAX_NESTING:,} deep"
    HITS = f"more than {MAX_HITS:,} rows or other hits of one query"


def limit_passed_by(root: Element) -> Limit | None:
    elements = _count_elements(root)
    if elements > MAX_ELEMENTS:
        return Limit.ELEMENTS
    return Limit.NESTING if elements > MAX_NESTING and _is_too_deep(root) else None
