"""What a watched response's selectors report to, and ask."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from parsel import Selector

from vidas.crawl import source
from vidas.crawl.fuse import Fuse
from vidas.repair.page import Element, Page, tidy
from vidas.repair.query import Expression, Query
from vidas.watch.guard import Guard
from vidas.watch.ledger import MAX_QUERIES
from vidas.watch.site import SiteWatch
from vidas.watch.visit import Use, Visit

S = TypeVar("S", bound=Selector)


class Recorder:
    def __init__(self, site: SiteWatch, guard: Guard, visit: Visit, spider: type, fuse: Fuse) -> None:
        self.site = site
        self.guard = guard
        self.visit = visit
        self._spider = spider
        self._fuse = fuse
        self._applied = {query for query, repair in visit.plan.items() if guard.applies(repair)}
        self._has_ended = False

    def answer(self, query: Query) -> Expression | None:
        """What to run for `query`; None if it must find nothing."""
        return self.visit.plan[query].replacement if query in self._applied else query.expression

    def permitted(self, query: Query, answer: Expression | None, scope: Element, found: Sequence[S]) -> Sequence[S]:
        """`found`, without the links that a repair must not lead to."""
        if answer is None or self._applied.isdisjoint(query.lineage):
            return found
        with self._fuse:
            refused = [hit for hit in answer.hits(scope) if not self.guard.permits(query, hit, self.visit.page)]
            unwanted = {hit.element if hit.is_element else hit.value for hit in refused}
            return [hit for hit in found if (tidy(hit.root) if isinstance(hit.root, str) else hit.root) not in unwanted]
        return []

    def note(self, query: Query) -> Use | None:
        uses = self.visit.uses
        if query not in uses and len(uses) < MAX_QUERIES:
            with self._fuse:
                uses[query] = Use(source.caller(self._spider, query.expression.text))
        return uses.get(query)

    def end(self) -> None:
        """The callback is done with the page. Calls after the first do nothing."""
        if not self._has_ended:
            self._has_ended = True
            self.site.end_visit(self.guard.callback, self.visit)
            # The page refers to the response, and that to the page: left so, both would wait for the collector.
            self.visit = Visit(Page("", self.visit.page.url), plan=self.visit.plan)
