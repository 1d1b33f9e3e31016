"""One page's way through a callback."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from lxml import etree

from vidas.documents import layout
from vidas.documents.page import Page, Scope
from vidas.documents.query import Expression, Query
from vidas.documents.query_profile import Cells, QueryProfile
from vidas.monitor.limits import Limit, limit_passed_by
from vidas.monitor.repairs import Repair
from vidas.monitor.trial import CheckedItem, Trial
from vidas.verify.items import Record


class Anomaly(Enum):
    #: Nothing found, where there always was something.
    MISSING = auto()
    #: Nothing found, which has happened before.
    LACKING = auto()
    #: Something found, but with another label or of another shape.
    DIFFERENT = auto()


@dataclass(slots=True)
class Use:
    """How a callback used a query."""

    source: str
    took_first: bool = False
    took_all: bool = False
    took_slice: bool = False
    #: Whether it took ``.attrib``, and the name that it looked up there, if its code spells it out.
    took_attributes: bool = False
    attribute: str | None = None


@dataclass(frozen=True, slots=True)
class Sent:
    """A request that a callback yielded."""

    url: str
    is_get: bool
    #: For a request that is not a GET, its headers and body.
    payload: str = ""


@dataclass(eq=False, slots=True)
class Ticket:
    """Stands for a visit among the pages that wait for a review, without keeping its tree alive."""

    is_reviewed: bool = False


@dataclass(eq=False)
class Visit:
    page: Page
    ticket: Ticket = field(default_factory=Ticket)

    # Found before the callback runs, by trying the known queries.
    cells: dict[Query, Cells] = field(default_factory=dict)
    #: The repairs made for this page's layout, whether or not they may be applied.
    plan: dict[Query, Repair] = field(default_factory=dict)
    odd: dict[Query, Anomaly] = field(default_factory=dict)
    is_wall: bool = False

    # Noted while it runs.
    uses: dict[Query, Use] = field(default_factory=dict)
    items: list[Record] = field(default_factory=list)
    #: Values handed on to later callbacks.
    carried: list[Record] = field(default_factory=list)
    requests: list[Sent] = field(default_factory=list)
    #: Whether the callback removed elements from the tree.
    is_edited: bool = False
    has_output: bool = False
    #: The exception that ended it, if one did.
    error: str = ""
    #: The repairs that answered for queries, the trials that the page took part in, and its items
    #: as the verifier judged them for those.
    applied: dict[Query, Repair] = field(default_factory=dict)
    trials: dict[Query, Trial] = field(default_factory=dict)
    checked: list[CheckedItem] = field(default_factory=list)
    #: The links that repairs led to and the rule for links refused.
    refused: set[str] = field(default_factory=set)

    @cached_property
    def limit(self) -> Limit | None:
        """The limit that the page is past, if any. Asking parses the page."""
        return limit_passed_by(self.page.root)

    @cached_property
    def marks(self) -> frozenset[int]:
        return layout.marks(self.page)

    def is_repaired(self, query: Query) -> bool:
        """Whether the plan replaces this query or one that it runs under."""
        return bool(self.plan) and any(step in self.plan for step in query.lineage)

    def scopes(self, query: Query) -> list[Scope]:
        """Where `query` runs on this page, given the hits found so far."""
        if query.parent is None:
            return [Scope(self.page, self.page.root)]
        above = self.cells.get(query.parent, ())
        return [
            Scope(self.page, hit.element) for _, hits in above for hit in hits if hit.is_element
        ]


def read_cells(
    usual: QueryProfile, expression: Expression | None, scopes: Sequence[Scope]
) -> Cells:
    """A query that ran on one page may fail on another, as parts of it are tried only where there is a match."""
    try:
        return [(scope, usual.read(expression, scope) if expression else []) for scope in scopes]
    except (etree.XPathError, re.error):
        return []
