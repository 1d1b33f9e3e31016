"""Recording what a callback does with one page, and answering its queries with repairs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from itemadapter import ItemAdapter, is_item
from parsel import Selector
from scrapy import Request

from vidas.crawl import source
from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.limits import LimitLog
from vidas.crawl.sites import SITE_META
from vidas.documents.limits import MAX_HITS, PageLimit
from vidas.documents.links import links_in
from vidas.documents.page import Element, Hit, Page, normalize_text
from vidas.documents.query import Expression, Query
from vidas.monitor.callback import CallbackMonitor
from vidas.monitor.page import (
    KEPT_ITEMS,
    MAX_QUERIES,
    CallbackTrace,
    PageCheck,
    QueryUse,
    SentRequest,
)
from vidas.monitor.site import SiteMonitor
from vidas.safety import scrub
from vidas.verify.items import flatten

S = TypeVar("S", bound=Selector)

#: Of a page's GET requests, this many are looked at.
_REQUESTS = 1000
_MAX_PAYLOAD = 100_000
_NOT_CARRIED = frozenset({"depth", "rule", "link_text", SITE_META})


class PageRecorder:
    """What a watched response's selectors and the spider middleware report to.

    It alone writes the page's `CallbackTrace`, which it hands to the site's monitor at the end.
    """

    def __init__(
        self,
        site: SiteMonitor,
        callback: CallbackMonitor,
        check: PageCheck,
        spider: type,
        boundary: ErrorBoundary,
        log: LimitLog,
    ) -> None:
        self._site, self._callback, self._check = site, callback, check
        self._spider, self._boundary, self._log = spider, boundary, log
        applied = {query: r for query, r in check.plan.items() if callback.trials.applies(r)}
        self._trace = CallbackTrace(applied)
        #: Whether what the callback yields can teach anything about the queries run so far.
        self._wants_items = False
        self._has_ended = False

    @property
    def page(self) -> Page:
        """The page that the callback is reading."""
        return self._check.page

    @property
    def has_anomalies(self) -> bool:
        """Whether any known query behaves unusually on the page."""
        return bool(self._check.anomalies)

    def answer(self, query: Query) -> Expression | None:
        """Return what to run for `query`, or None if it must find nothing."""
        repair = self._trace.applied.get(query)
        return repair.replacement if repair else query.expression

    def permitted(self, query: Query, scope: Element, found: Sequence[S]) -> Sequence[S]:
        """Return `found` without a repair's surplus hits, or links that it must not lead to."""
        applied = self._trace.applied
        if not applied or applied.keys().isdisjoint(query.lineage):
            return found
        with self._boundary:
            answer, unwanted = self.answer(query), set[object]()
            hits = answer.hits(scope) if answer else []
            if query in applied and (single := applied[query].single_hit):
                found = _only(found, single.among(hits), hits)
            for hit in hits:
                if not self._callback.permits(query, hit, self.page):
                    unwanted.add(_key_of(hit))
                    self._trace.refused.update(scrub(ln.value) for ln in links_in(hit, self.page))
            return [selector for selector in found if _node_of(selector) not in unwanted]
        return []

    def note_query(self, query: Query, hits: int) -> QueryUse | None:
        """Note that the callback ran a query, and return where to note its use of the hits."""
        uses = self._trace.uses
        self._trace.has_too_many_hits |= hits > MAX_HITS
        if query in uses:
            return uses[query]
        stats = self._callback.stats.queries.get(query)
        # Under rows, a query with no hit on the first may have some on the next.
        self._wants_items |= (stats is None or stats.wants_items) and bool(hits or query.parent)
        with self._boundary:
            if stats and stats.pages_run > 1:
                uses[query] = QueryUse(stats.source)
            elif stats or len(uses) <= MAX_QUERIES:  # One too many, so that the overflow shows.
                uses[query] = QueryUse(source.caller(self._spider, query.expression.text))
        return uses.get(query)

    def use_of(self, query: Query) -> QueryUse | None:
        """Return where the use of a query's hits is noted, if it is."""
        return self._trace.uses.get(query)

    def note_drop(self) -> None:
        """Note that the callback removed an element from the tree."""
        self._trace.has_dropped_elements = True

    def note_item(self, item: object, kind: Callable[[], str]) -> None:
        """Note an item that the callback yielded."""
        trace = self._trace
        trace.item_count += 1
        if self._wants_items and len(trace.items) < KEPT_ITEMS:
            trace.items.append(flatten(item))
        if self._callback.trials.has_joined(self._check) and len(trace.checked) < KEPT_ITEMS:
            trace.checked.append(self._site.check_for_trial(kind(), flatten(item)))

    def note_request(self, request: Request) -> None:
        """Note a request that the callback yielded."""
        trace, is_get = self._trace, request.method == "GET"
        if is_get and len(trace.requests) >= _REQUESTS:
            return
        trace.requests.append(SentRequest(scrub(request.url), is_get, payload_of(request)))
        if (
            self._wants_items
            and len(trace.carried) < KEPT_ITEMS
            and (carried := carried_by(request))
        ):
            trace.carried.append(flatten(carried))

    def end(self, error: str = "") -> None:
        """Note that the callback is done with the page. Calls after the first do nothing."""
        if self._has_ended:
            return
        self._has_ended, check, trace = True, self._check, self._trace
        trace.error = error
        self._site.end_page(self._callback.callback, check, trace)
        stats = self._callback.stats
        if trace.has_too_many_hits:
            self._log.page(PageLimit.HITS, check.page.url)
        elif (trace.uses or stats.queries) and check.limit:
            self._log.page(check.limit, check.page.url)
        if stats.has_overflowed:
            self._log.queries(self._callback.callback)
        # The page and the response refer to each other, and would wait for the garbage collector.
        self._check = PageCheck(Page("", check.page.url), check.number)
        self._trace = CallbackTrace(trace.applied)


def _only(found: Sequence[S], kept: Sequence[Hit], hits: Sequence[Hit]) -> Sequence[S]:
    """Return the selectors of the `kept` hits, if those are not all the `hits`."""
    if len(kept) == len(hits):
        return found
    keys = set(map(_key_of, kept))
    return [selector for selector in found if _node_of(selector) in keys][: len(kept)]


def _key_of(hit: Hit) -> object:
    return hit.element if hit.is_element else hit.value


def _node_of(selector: Selector) -> object:
    return normalize_text(selector.root) if isinstance(selector.root, str) else selector.root


def payload_of(request: Request) -> str:
    """Return the headers and the body of a request, unless it is a GET."""
    if request.method == "GET":
        return ""
    return f"{request.headers!r} {request.body[:_MAX_PAYLOAD].decode(errors='replace')}"


def carried_by(request: Request) -> dict[str, Any]:
    """Return what the callback hands on. An item in the making goes by its fields' names."""
    values: dict[str, Any] = {}
    for name, value in (request.meta | request.cb_kwargs).items():
        if name not in _NOT_CARRIED:
            values |= ItemAdapter(value) if is_item(value) else {name: value}
    return values
