"""Standing behind one callback: what its queries found in this run, and what they teach."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from vidas.documents.page import Page
from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.limits import MAX_QUERIES
from vidas.monitor.page import Anomaly, Visit, read_cells
from vidas.monitor.repairs import Repair
from vidas.monitor.summary import PageCount
from vidas.monitor.tally import QueryStats

_MAX_SAMPLES = 14
#: A repair lists this many of the pages that it touched in one run, and counts the rest.
MAX_TOUCHED = 10_000


class CallbackStats:
    def __init__(self, queries: Collection[KnownQuery]) -> None:
        self.tallies = {known.query: QueryStats(known.query, known) for known in queries}
        self.pages = 0
        self.raised = 0
        self._sends_requests = False
        self.samples: dict[str, Sample] = {}
        #: The pages on which each repair answered, and how many it fitted, applied or not.
        self.touched: dict[Repair, PageCount] = {}
        self.fitted: Counter[Repair] = Counter()
        #: The links that repairs led to and the rule for links refused.
        self.refused = PageCount()
        #: The pages on which a query was odd when the callback ran it, with no repair in its place.
        self.odd: dict[tuple[Query, Anomaly], PageCount] = {}
        #: Whether the callback has run more queries than are watched.
        self.has_overflowed = False
        #: On how many pages the callback could have run each query.
        self.reached: Counter[Query] = Counter()
        #: The tallies that are known not to be one-offs, each after its parent's. They are tried on every page.
        self._regular = dict(self.tallies)
        self._parents = {query.parent for query in self.tallies}

    def enter(self, visit: Visit) -> None:
        """Take in a page whose callback has ended."""
        self.pages += 1
        self.raised += bool(visit.error)
        for url in sorted(visit.refused):
            self.refused.add(url)
        self._sends_requests |= bool(visit.requests)
        for query in visit.uses if visit.plan or visit.odd else ():
            if repair := visit.plan.get(query):
                self.fitted[repair] += 1
                if query in visit.applied:
                    self.touched.setdefault(repair, PageCount(MAX_TOUCHED)).add(visit.page.url)
            elif oddity := visit.odd.get(query):
                self.odd.setdefault((query, oddity), PageCount()).add(visit.page.url)
        if (visit.uses or self._regular) and visit.limit:
            return
        if visit.is_edited:
            visit.page, visit.cells = Page(visit.page.html, visit.page.url), {}
        others = [query for query in visit.uses if query not in self._regular]
        self._admit([query for query in others if query not in self.tallies], visit)
        tallies = [self.tallies[query] for query in others if query in self.tallies]
        self._tally(visit, [*self._regular.values(), *tallies])
        self._regular |= {tally.query: tally for tally in tallies if tally.pages_run > 1}

    def _admit(self, new: list[Query], visit: Visit) -> None:
        if len(self.tallies) + len(new) > MAX_QUERIES:
            self.has_overflowed = True
            self._forget(self.tallies.keys() - self._regular.keys() - visit.uses.keys())
        for query in new:
            if (query.parent is None or query.parent in self.tallies) and len(
                self.tallies
            ) < MAX_QUERIES:
                self.tallies[query] = QueryStats(query, None)
                self._parents.add(query.parent)

    def _forget(self, one_offs: Collection[Query]) -> None:
        """Make room, so that queries made for one page do not crowd out those that come later."""
        for query in one_offs:
            del self.tallies[query], self.reached[query]
        self._parents = {query.parent for query in self.tallies}

    def _tally(self, visit: Visit, tallies: list[QueryStats]) -> None:
        learning = []
        for tally in tallies:
            query, reading = tally.query, tally.reading
            use, scopes = visit.uses.get(query), visit.scopes(query)
            self.reached[query] += bool(scopes)
            if visit.is_repaired(query):
                tally.pages_run += bool(use)
                tally.source = use.source if use else tally.source
                continue
            if use:
                tally.note_use(use, scopes, visit, has_children=query in self._parents)
            if (
                query not in visit.cells
                or tally.reading is not reading
                or not (tally.known and reading.scopes)
            ):
                visit.cells[query] = read_cells(tally.reading, query.expression, scopes)
            # An absence that no review has looked into may be the first page of a rollout.
            if visit.odd.get(query) is not Anomaly.MISSING or visit.ticket.is_reviewed:
                tally.add(visit)
                learning.append(tally)
        if len(self.samples) < _MAX_SAMPLES:
            self._sample(
                visit, [tally for tally in learning if tally.wants_sample(visit.cells[tally.query])]
            )

    def _sample(self, visit: Visit, tallies: list[QueryStats]) -> None:
        if not tallies:
            return
        sample = Sample.of(visit.page)
        self.samples[digest := sample.digest] = sample
        for tally in tallies:
            tally.samples.append(digest)
            tally.samples_without_hits += not any(hits for _, hits in visit.cells[tally.query])

    def taught(self) -> dict[Query, KnownQuery]:
        """What the next baseline knows of each query that turns out to be sound."""
        taught: dict[Query, KnownQuery] = {}
        for query, tally in self.tallies.items():
            if tally.known:
                has_lesson = len(tally.samples) > tally.samples_without_hits
            else:
                has_lesson = tally.pages_run > 1 or self._reached_by(query) < 5
            if has_lesson and tally.found.scopes:
                taught[query] = tally.taught()
        return taught

    def may_send(self, query: Query) -> bool:
        """Whether the query's values may be on their way into any of the spider's requests."""
        return (
            self._sends_requests and query not in self._parents and self.tallies[query].is_untraced
        )

    def _reached_by(self, query: Query) -> int:
        return self.tallies[query.parent].pages_run if query.parent else self.pages
