"""Repairing one selector from saved pages, with no crawl."""

from __future__ import annotations

from collections.abc import Sequence

from cssselect import SelectorError
from lxml import etree

from vidas.documents.limits import require_within_limits
from vidas.documents.page import Hit, Page, Scope
from vidas.documents.query import Expression, Query, scopes_of
from vidas.documents.query_profile import QueryProfile, QueryProfiler
from vidas.errors import VidasError
from vidas.repair.engine import Decision, DecisionKind, decide_repairs
from vidas.repair.published import METHODS, relocate
from vidas.repair.target import RepairTarget

_STATED_URL = "string(//link[@rel='canonical']/@href | //meta[@property='og:url']/@content)"


def repair_selector(
    *,
    css: str | None = None,
    xpath: str | None = None,
    old: Sequence[str],
    new: Sequence[str],
    method: str = "default",
) -> str | None:
    """Return an XPath that finds on the `new` pages what the selector found on the `old` ones.

    The answer is None if vidas is unsure, and the selector itself if it still works. The pages are
    HTML, and need not be about the same records. `method` may name a published one instead, for
    comparison: "stm", "ctm", "xtpath" or "sg-wram".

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
    """Return the decision on an expression that worked on the `old` pages."""
    if method != "default" and method not in METHODS:
        choices = ", ".join(METHODS)
        raise VidasError(f"There is no repair method {method!r}; use default, {choices}.")
    _set_stated_urls(old)
    _set_stated_urls(new)
    try:
        before = _cells(expression, old)
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise VidasError(f"{expression} is not a valid selector: {error}.") from None
    if not (working := [scope.page for scope, hits in before if hits]):
        raise VidasError(
            f"{expression} finds nothing on the old pages. Give pages on which it worked."
        )
    if method in METHODS:
        return _by_published(method, expression, working[0], new)
    now = _cells(expression, new)
    known = {_values(hits) for _, hits in before}
    # If every page gives what an old one gave, no evidence could say more.
    if all(any(_values(hits)) and _values(hits) in known for _, hits in now):
        return Decision(DecisionKind.KEEP, cells=now)
    profiler = QueryProfiler()
    profiler.add([(scope, list(hits)) for scope, hits in before])
    target = RepairTarget(Query(expression), profiler.added_to(QueryProfile()), old, expression)
    decision = decide_repairs([target], new).get(target.query)
    return decision if decision and not decision.doubt else Decision(DecisionKind.ABSTAIN)


def _by_published(method: str, expression: Expression, old: Page, new: Sequence[Page]) -> Decision:
    if (answer := relocate(method, expression, old, new[0])) is None:
        return Decision(DecisionKind.ABSTAIN)
    if answer == expression:
        return Decision(DecisionKind.KEEP, cells=_cells(answer, new))
    return Decision(DecisionKind.REPLACE, answer, cells=_cells(answer, new))


def _cells(
    expression: Expression, pages: Sequence[Page]
) -> tuple[tuple[Scope, tuple[Hit, ...]], ...]:
    return tuple((scope, tuple(expression.hits(scope.element))) for scope in scopes_of(None, pages))


def _values(hits: Sequence[Hit]) -> tuple[str, ...]:
    return tuple(hit.value for hit in hits)


def _set_stated_urls(pages: Sequence[Page]) -> None:
    """Give each page the path of the URL that it alone states, by which its record is known."""
    stated = [page.root.xpath(_STATED_URL) for page in pages]
    for page, url in zip(pages, stated, strict=True):
        if not page.url and stated.count(url) == 1:
            host_and_path = url.rpartition("//")[2]
            page.url = host_and_path.partition("/")[2].strip("/")


def _pages(name: str, pages: Sequence[str]) -> list[Page]:
    is_list = pages and not isinstance(pages, str | bytes)
    if not is_list or not all(isinstance(page, str) for page in pages):
        raise VidasError(f"{name}= takes a list of one or more pages, each a string of HTML.")
    return [require_within_limits(Page(page), f"A page in {name}=") for page in pages]
