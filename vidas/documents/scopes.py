"""The pages and rows that queries run under, and samples of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from vidas.documents.page import Page, Scope
from vidas.documents.query import Expression, Query

T = TypeVar("T")

#: Pages and rows beyond these add cost and no evidence.
_MAX_SCOPES = 60


def scopes_of(query: Query | None, pages: Sequence[Page]) -> list[Scope]:
    """The pages themselves, or the elements that `query` finds on them."""
    scopes = [Scope(page, page.root) for page in pages]
    for step in query.lineage if query else ():
        scopes = rows_of(step.expression, scopes)
    return scopes


def rows_of(expression: Expression, scopes: Sequence[Scope]) -> list[Scope]:
    return [Scope(page, row) for page, element in scopes for row in expression.elements(element)]


def are_nested(rows: Sequence[Scope]) -> bool:
    """Whether any of the rows lies in another."""
    elements = {row.element for row in rows}
    return any(ancestor in elements for element in elements for ancestor in element.iterancestors())


def spread(items: Sequence[T], most: int = _MAX_SCOPES) -> Sequence[T]:
    """At `most` so many of them, evenly taken."""
    return items[:: -(-len(items) // most) or 1]
