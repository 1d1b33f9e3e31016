"""What is known of one page: its check before the callback, and its trace during it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from lxml import etree

from vidas.documents.limits import PageLimit, limit_of_tree
from vidas.documents.page import Page, Scope
from vidas.documents.query import Expression, Query
from vidas.documents.query_profile import Cells, QueryProfile
from vidas.monitor.baseline import PageOutput
from vidas.monitor.repairs import Repair
from vidas.verify.items import Record

#: Of one callback. Some spiders build a new query for each page.
MAX_QUERIES = 500
#: Of a page's items, this many are looked at.
KEPT_ITEMS = 12


class Anomaly(Enum):
    """How a known query behaves unusually on a page."""

    #: Nothing found, where there always was something.
    MISSING = auto()
    #: Nothing found, which has happened before.
    LACKING = auto()
    #: Something found, but with another label or of another shape.
    DIFFERENT = auto()


@dataclass(frozen=True, eq=False)
class PageCheck:
    """What a callback's known queries find on a page, before the callback runs."""

    page: Page
    #: The page's number among its callback's. It stays the same when the page is checked again.
    number: int = 0
    cells: Mapping[Query, Cells] = field(default_factory=dict)
    #: The repairs made for this page's layout, whether or not they may be applied.
    plan: Mapping[Query, Repair] = field(default_factory=dict)
    anomalies: Mapping[Query, Anomaly] = field(default_factory=dict)
    is_block_page: bool = False
    #: Whether it says that it has nothing to list, where queries find nothing.
    says_empty: bool = False
    has_too_many_hits: bool = False

    @cached_property
    def limit(self) -> PageLimit | None:
        """The limit that the page is past, if any. Asking parses the page."""
        if self.has_too_many_hits:
            return PageLimit.HITS
        # Queries are tried only on a page within the limits.
        return None if self.cells else limit_of_tree(self.page)

    def values_of(self, query: Query) -> set[str]:
        """Return the values of a query's hits."""
        return {hit.value for _, hits in self.cells[query] for hit in hits}

    def is_repaired(self, query: Query) -> bool:
        """Return whether the plan replaces this query or one that it runs under."""
        return bool(self.plan) and any(step in self.plan for step in query.lineage)


@dataclass(slots=True)
class QueryUse:
    """How a callback used a query on one page."""

    #: The file and line that ran it.
    source: str
    took_first: bool = False
    took_all: bool = False
    took_slice: bool = False
    #: The indexes by which it took single hits, and whether it also went through them.
    positions: frozenset[int] = frozenset()
    was_iterated: bool = False
    #: Whether it took elements other than anchors as HTML, which it then reads by itself.
    took_markup: bool = False
    #: Whether it took ``.attrib``, and the name that it looked up there, if its code spells it out.
    took_attributes: bool = False
    attribute: str | None = None


@dataclass(frozen=True, slots=True)
class SentRequest:
    """A request that a callback yielded."""

    url: str
    is_get: bool
    #: For a request that is not a GET, its headers and body.
    payload: str = ""


@dataclass(frozen=True, slots=True)
class CheckedItem:
    """An item, with the reason for each of its fields that the verifier suspects."""

    record: Record
    suspects: Mapping[str, str]
    #: The fields that always had one of a few forms, and now have another.
    reformatted: frozenset[str] = frozenset()


@dataclass(slots=True)
class CallbackTrace:
    """What a callback did with a page."""

    #: The repairs that answered for its queries.
    applied: Mapping[Query, Repair] = field(default_factory=dict)
    uses: dict[Query, QueryUse] = field(default_factory=dict)
    #: Some of its items, of the values that it handed to later callbacks, and of its requests.
    items: list[Record] = field(default_factory=list)
    carried: list[Record] = field(default_factory=list)
    requests: list[SentRequest] = field(default_factory=list)
    item_count: int = 0
    #: Some of its items as the verifier judged them, if a repair is on trial.
    checked: list[CheckedItem] = field(default_factory=list)
    #: The links that repairs led to and the rule for links refused.
    refused: set[str] = field(default_factory=set)
    has_dropped_elements: bool = False
    has_too_many_hits: bool = False
    #: The exception that ended it, if one did.
    error: str = ""

    @property
    def has_output(self) -> bool:
        """Whether it yielded anything."""
        return bool(self.item_count or self.requests)

    def output(self, callback: str) -> PageOutput | None:
        """Return what it yielded, unless it raised or its first items were not kept."""
        if self.error or len(self.items) < min(self.item_count, KEPT_ITEMS):
            return None
        return PageOutput(
            callback=callback,
            items=tuple(map(dict, self.items)),
            item_count=self.item_count,
            has_requests=bool(self.requests),
            is_repaired=bool(self.applied),
        )


def scopes_on(page: Page, query: Query, cells: Mapping[Query, Cells]) -> list[Scope]:
    """Return where `query` runs on a page, given the `cells` of the queries above it."""
    if query.parent is None:
        return [Scope(page, page.root)]
    above = cells.get(query.parent, ())
    return [Scope(page, hit.element) for _, hits in above for hit in hits if hit.is_element]


def read_cells(
    usual: QueryProfile, expression: Expression | None, scopes: Sequence[Scope]
) -> Cells:
    """Return the hits of `expression` in each scope, or no cells at all if it fails."""
    try:
        return [(scope, usual.read(expression, scope) if expression else []) for scope in scopes]
    except (etree.XPathError, re.error):
        # A query that ran on one page may fail on another: its parts are tried only on a match.
        return []


def read_repaired_cells(usual: QueryProfile, repair: Repair, scopes: Sequence[Scope]) -> Cells:
    """Return what a repair gives the callback in each scope."""
    if repair.single_hit is None:
        return read_cells(usual, repair.replacement, scopes)
    cells = read_cells(replace(usual, first_only=False), repair.replacement, scopes)
    most = 1 if usual.first_only else None
    return [(scope, repair.single_hit.among(hits)[:most]) for scope, hits in cells]


def has_hits(cells: Cells) -> bool:
    """Return whether a query found something in any of its scopes."""
    return any(hits for _, hits in cells)
