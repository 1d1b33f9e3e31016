"""Repairing one selector from saved pages, with no crawl."""

from __future__ import annotations

from collections.abc import Sequence

from cssselect import SelectorError
from lxml import etree

from vidas.documents.page import Hit, Page
from vidas.documents.query import Expression, Query, scopes_of
from vidas.documents.query_profile import QueryProfile, QueryProfiler
from vidas.errors import VidasError
from vidas.repair.engine import Decision, DecisionKind, decide_repairs
from vidas.repair.published import METHODS, relocate
from vidas.repair.target import RepairTarget

_ADDRESS = "string(//link[@rel='canonical']/@href | //meta[@property='og:url']/@content)"


def repair_selector(
    *,
    css: str | None = None,
    xpath: str | None = None,
    old: Sequence[str],
    new: Sequence[str],
    method: str = "default",
) -> str | None:
    """An XPath that finds on the `new` pages what the selector found on the `old` ones, or None if unsure.

    The pages are HTML, and need not be about the same records. A selector that still works comes back as it is.
    `method` may name a published one instead, for comparison: "stm", "ctm", "xtpath" or "sg-wram".

    >>> old, new = '<p>Tea <b class="price">$4.50</b></p>', '<p>Jam <i id="price">$6.20</i></p>'
    >>> repair_selector(css="b.price::text", old=[old], new=[new])
    "descendant-or-self::i[@id = 'price']/text()"
    """
    if (css is None) == (xpath is None):
        raise VidasError("Give the selector as either css= or xpath=.")
    expression = Expression("xpath", xpath or "") if css is None else Expression("css", css)
    decision = decide_on_saved_pages(expression, _pages("old", old), _pages("new", new), method)
    return (decision.replacement or expression).xpath if decision.works else None


def decide_on_saved_pages(
    expression: Expression, old: Sequence[Page], new: Sequence[Page], method: str = "default"
) -> Decision:
    if method != "default" and method not in METHODS:
        raise VidasError(
            f"There is no repair method {method!r}; use default, {', '.join(METHODS)}."
        )
    _address(old)
    _address(new)
    sums = QueryProfiler()
    try:
        cells = [(scope, expression.hits(scope.element)) for scope in scopes_of(None, old)]
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise VidasError(f"{expression} is not a valid selector: {error}.") from None
    sums.add(cells)
    if not sums.filled:
        raise VidasError(
            f"{expression} finds nothing on the old pages. Give pages on which it worked."
        )
    if method in METHODS:
        return _by_published(
            method, expression, next(scope.page for scope, hits in cells if hits), new
        )
    now = tuple((scope, tuple(expression.hits(scope.element))) for scope in scopes_of(None, new))
    before = {_values(hits) for _, hits in cells}
    if all(
        any(values := _values(hits)) and values in before for _, hits in now
    ):  # No evidence could say more.
        return Decision(DecisionKind.KEEP, cells=now)
    target = RepairTarget(Query(expression), sums.added_to(QueryProfile()), old, expression)
    return decide_repairs([target], new).get(target.query, Decision(DecisionKind.ABSTAIN))


def _values(hits: Sequence[Hit]) -> tuple[str, ...]:
    return tuple(hit.value for hit in hits)


def _by_published(method: str, expression: Expression, old: Page, new: Sequence[Page]) -> Decision:
    if (answer := relocate(method, expression, old, new[0])) is None:
        return Decision(DecisionKind.ABSTAIN)
    cells = tuple((scope, tuple(answer.hits(scope.element))) for scope in scopes_of(None, new))
    return (
        Decision(DecisionKind.KEEP, cells=cells)
        if answer == expression
        else Decision(DecisionKind.REPLACE, answer, cells=cells)
    )


def _address(pages: Sequence[Page]) -> None:
    """Give saved pages the addresses that they state, by which a record is known again, unless they state the same."""
    stated = [page.root.xpath(_ADDRESS) for page in pages]
    for page, address in zip(pages, stated, strict=True):
        if stated.count(address) == 1:
            page.url = page.url or address.rpartition("//")[2].partition("/")[2].strip("/")


def _pages(name: str, pages: Sequence[str]) -> list[Page]:
    if (
        isinstance(pages, str | bytes)
        or not pages
        or not all(isinstance(page, str) for page in pages)
    ):
        raise VidasError(f"{name}= takes a list of one or more pages, each a string of HTML.")
    return [Page(page) for page in pages]
