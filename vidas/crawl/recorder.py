"""What a watched response's selectors report to, and ask."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from parsel import Selector

from vidas.crawl import source
from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.limits import LimitLog
from vidas.documents.links import links_in
from vidas.documents.page import Element, Page, normalize_text
from vidas.documents.query import Expression, Query
from vidas.monitor.callback import CallbackMonitor
from vidas.monitor.limits import MAX_HITS, MAX_QUERIES, Limit
from vidas.monitor.page import Use, Visit
from vidas.monitor.site import SiteMonitor

S = TypeVar("S", bound=Selector)


class Recorder:
    def __init__(
        self,
        site: SiteMonitor,
        guard: CallbackMonitor,
        visit: Visit,
        spider: type,
        fuse: ErrorBoundary,
        log: LimitLog,
    ) -> None:
        self.site = site
        self.guard = guard
        self.visit = visit
        #: Whether what the callback yields can teach anything about the queries that it has run so far.
        self.wants_items = False
        self._spider = spider
        self._fuse = fuse
        self._log = log
        self._ledger = site.ledgers[guard.callback]
        visit.applied = {q: repair for q, repair in visit.plan.items() if guard.applies(repair)}
        self._applied = set(visit.applied)
        self._has_ended = False

    def answer(self, query: Query) -> Expression | None:
        """What to run for `query`; None if it must find nothing."""
        return self.visit.plan[query].replacement if query in self._applied else query.expression

    def permitted(
        self, query: Query, answer: Expression | None, scope: Element, found: Sequence[S]
    ) -> Sequence[S]:
        """`found`, without the links that a repair must not lead to."""
        if answer is None or not self._applied or self._applied.isdisjoint(query.lineage):
            return found
        with self._fuse:
            refused = [
                hit
                for hit in answer.hits(scope)
                if not self.guard.permits(query, hit, self.visit.page)
            ]
            for hit in refused:
                self.visit.refused.update(link.value for link in links_in(hit, self.visit.page))
            unwanted = {hit.element if hit.is_element else hit.value for hit in refused}
            return [
                hit
                for hit in found
                if (normalize_text(hit.root) if isinstance(hit.root, str) else hit.root)
                not in unwanted
            ]
        return []

    def note(self, query: Query, hits: int) -> Use | None:
        uses = self.visit.uses
        if hits > MAX_HITS:
            self.visit.limit = Limit.HITS
        if use := uses.get(query):
            return use
        tally = self._ledger.tallies.get(query)
        # Under rows, a query with no hit on the first may have some on the next.
        self.wants_items |= (tally is None or tally.wants_items) and bool(hits or query.parent)
        with self._fuse:
            if tally and tally.pages_run > 1:
                uses[query] = use = Use(tally.source)
            elif tally or len(uses) <= MAX_QUERIES:  # One too many, for the ledger to see.
                uses[query] = use = Use(source.caller(self._spider, query.expression.text))
        return use

    def end(self) -> None:
        """The callback is done with the page. Calls after the first do nothing."""
        if self._has_ended:
            return
        self._has_ended, visit = True, self.visit
        self.site.end_visit(self.guard.callback, visit)
        if (visit.uses or self.guard.examiners) and visit.limit:
            self._log.page(visit.limit, visit.page.url)
        if self._ledger.has_overflowed:
            self._log.queries(self.guard.callback)
        # The page refers to the response, and that to the page: left so, both would wait for the collector.
        self.visit = Visit(Page("", visit.page.url), plan=visit.plan)
