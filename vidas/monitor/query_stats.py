"""What a callback's queries found in this run, and what the next baseline learns from that."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache

from vidas.documents.links import links_in
from vidas.documents.page import Hit, Page, Scope
from vidas.documents.positions import MAX_POSITIONS, Order, OrderCounter
from vidas.documents.query import Expression, Query
from vidas.documents.query_profile import Cells, QueryProfile, QueryProfiler
from vidas.documents.usage import Usage, find_usage, lines_of
from vidas.monitor import field_mapping
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.page import (
    MAX_QUERIES,
    Anomaly,
    CallbackTrace,
    PageCheck,
    QueryUse,
    has_hits,
    read_cells,
    scopes_on,
)
from vidas.monitor.repairs import Repair
from vidas.monitor.summary import PageCount, QuerySummary

#: A callback keeps this many sample pages; a query this many with hits, and this many without.
_MAX_SAMPLES, _WITH_HITS, _WITHOUT_HITS = 14, 5, 2
#: A repair lists this many of the pages that it touched in one run, and counts the rest.
MAX_TOUCHED = 10_000
#: A query's fields are worked out from this many pages, and from this many rows of each.
_MAPPED_PAGES, _MAPPED_ROWS = 12, 30
#: Whether it gives links is looked into on this many pages, and then on one in as many.
_FOLLOWED_PAGES = 20
#: The order of its hits is learned from this many pages, and from this many rows of each.
_ORDERED_PAGES, _ORDERED_ROWS = 20, 3
#: A new query that ran once, where it had this many chances, was built for that one page.
_ONE_OFF_AMONG = 5


class CallbackStats:
    """Counts what one callback did with its pages, and picks the pages to keep as samples."""

    def __init__(self, callback: str, queries: Collection[KnownQuery]) -> None:
        self._callback = callback
        self.queries = {known.query: QueryStats(known.query, known) for known in queries}
        self.pages = 0
        self.raised = 0
        self.samples: dict[str, Sample] = {}
        #: The pages on which each repair answered, and how many it fitted, applied or not.
        self.touched: dict[Repair, PageCount] = defaultdict(lambda: PageCount(MAX_TOUCHED))
        self.fitted: Counter[Repair] = Counter()
        #: The links that repairs led to and the rule for links refused.
        self.refused = PageCount()
        #: Whether the callback has run more queries than are watched.
        self.has_overflowed = False
        self._sends_requests = False
        #: The queries that are no one-offs, each after its parent. They are tried on every page.
        self._regular = dict(self.queries)
        self._parents = {query.parent for query in self.queries}

    def add(self, check: PageCheck, trace: CallbackTrace, unlearned: Collection[Query]) -> None:
        """Take in a page whose callback has ended. The `unlearned` queries learn nothing of it."""
        self.pages += 1
        self.raised += bool(trace.error)
        self._sends_requests |= bool(trace.requests)
        for url in sorted(trace.refused):
            self.refused.add(url)
        for query in trace.uses if check.plan or check.anomalies else ():
            if repair := check.plan.get(query):
                self.fitted[repair] += 1
                if query in trace.applied:
                    self.touched[repair].add(check.page.url)
            elif anomaly := check.anomalies.get(query):
                self.queries[query].anomalies[anomaly].add(check.page.url)
        if not (trace.uses or self._regular) or trace.has_too_many_hits or check.limit:
            return
        others = [query for query in trace.uses if query not in self._regular]
        self._admit([query for query in others if query not in self.queries], trace)
        occasional = [self.queries[query] for query in others if query in self.queries]
        self._count([*self._regular.values(), *occasional], check, trace, unlearned)
        self._regular |= {stats.query: stats for stats in occasional if stats.pages_run > 1}

    def _admit(self, new: Sequence[Query], trace: CallbackTrace) -> None:
        if len(self.queries) + len(new) > MAX_QUERIES:
            self.has_overflowed = True
            # Queries made for one page must not crowd out those that come later.
            for query in self.queries.keys() - self._regular.keys() - trace.uses.keys():
                del self.queries[query]
            self._parents = {query.parent for query in self.queries}
        for query in new:
            has_place = query.parent is None or query.parent in self.queries
            if has_place and len(self.queries) < MAX_QUERIES:
                self.queries[query] = QueryStats(query, None)
                self._parents.add(query.parent)

    def _count(
        self,
        queries: Sequence[QueryStats],
        check: PageCheck,
        trace: CallbackTrace,
        unlearned: Collection[Query],
    ) -> None:
        page, cells = check.page, dict(check.cells)
        if trace.has_dropped_elements:  # The next run's check will see the page whole.
            page, cells = Page(page.html, page.url), {}
        learning = []
        for stats in queries:
            query, reading = stats.query, stats.reading
            use, scopes = trace.uses.get(query), scopes_on(page, query, cells)
            stats.pages_reached += bool(scopes)
            if use:
                stats.pages_run += 1
                stats.source = use.source
            if check.is_repaired(query):
                if use and query not in check.anomalies and not trace.error:
                    stats.add_repaired(check, trace)
                continue
            if use:
                stats.note_use(use, scopes, page, trace, has_children=query in self._parents)
            was_read_alike = stats.reading is reading and stats.known and reading.scopes
            if query not in cells or not was_read_alike:
                cells[query] = read_cells(stats.reading, query.expression, scopes)
            if query not in unlearned:
                stats.add(cells[query], has_output=trace.has_output)
                learning.append(stats)
        if len(self.samples) >= _MAX_SAMPLES:
            return
        if wanting := [stats for stats in learning if stats.wants_sample(cells[stats.query])]:
            sample = Sample.of(page, trace.output(self._callback))
            self.samples[digest := sample.digest] = sample
            for stats in wanting:
                stats.samples.append((digest, has_hits(cells[stats.query])))

    def query_summaries(self, modules: Sequence[ast.Module]) -> tuple[QuerySummary, ...]:
        """Return what was seen of each query, each after the query that it runs under.

        `modules` are the spider's source.
        """
        lines = lines_of({query: stats.source for query, stats in self.queries.items()})
        usage = cache(lambda: find_usage(modules, lines))
        return tuple(
            QuerySummary(
                query=query,
                source=stats.source,
                reached=stats.pages_reached,
                ran=stats.pages_run,
                scopes=stats.found.scopes,
                filled=stats.found.filled,
                missing=stats.anomalies[Anomaly.MISSING],
                lacking=stats.anomalies[Anomaly.LACKING],
                different=stats.anomalies[Anomaly.DIFFERENT],
                taught=stats.learned(usage) if self._has_learned(stats) else None,
                may_be_sent=self._may_be_sent(stats),
                under_repair=stats.under_repair(),
            )
            for query, stats in self.queries.items()
        )

    def _has_learned(self, stats: QueryStats) -> bool:
        if not stats.found.scopes:
            return False
        if stats.known:
            return any(with_hits for _, with_hits in stats.samples)
        parent = stats.query.parent
        chances = self.queries[parent].pages_run if parent else self.pages
        return stats.pages_run > 1 or chances < _ONE_OFF_AMONG

    def _may_be_sent(self, stats: QueryStats) -> bool:
        """Return whether a query's values may be on their way into any of the spider's requests."""
        return self._sends_requests and stats.query not in self._parents and stats.is_untraced


class QueryStats:
    """Counts what one query finds, and works out what the callback does with that."""

    def __init__(self, query: Query, known: KnownQuery | None) -> None:
        self.query = query
        self.known = known
        self.source = known.source if known else ""
        #: How its hits are to be read. The counts in it are those of earlier runs.
        self.reading = known.usual if known else QueryProfile()
        #: On how many pages the callback could have run it, and did.
        self.pages_reached = self.pages_run = 0
        self.found = QueryProfiler()
        #: The pages on which the callback ran it with an anomaly, and no repair in its place.
        self.anomalies = {anomaly: PageCount() for anomaly in Anomaly}
        #: The digests of its sample pages, each with whether it had hits there.
        self.samples: list[tuple[str, bool]] = []
        self._pages_with_hits = self._idle_pages = 0
        self._mapped_pages = self._requesting_pages = 0
        self._took_all = self._took_slice = self._is_posted = self._has_children = False
        self._repaired = QueryProfiler()
        self._repaired_by: dict[Expression | None, None] = {}
        self._order = OrderCounter()
        self._positions: set[int] = set()
        self._was_iterated = False
        self._last_use: QueryUse | None = None
        #: How closely the fields of items, and the values handed on, follow its hits.
        self._fields: Counter[str] = Counter()
        self._carried: Counter[str] = Counter()

    @property
    def wants_items(self) -> bool:
        """Whether it is still being worked out which fields it feeds."""
        return self._mapped_pages < _MAPPED_PAGES and not self._has_children

    def note_use(
        self,
        use: QueryUse,
        scopes: Sequence[Scope],
        page: Page,
        trace: CallbackTrace,
        *,
        has_children: bool,
    ) -> None:
        """Learn what the callback does with the query's hits under `scopes`."""
        is_as_before = use == self._last_use and has_children == self._has_children
        if is_as_before and not (trace.requests or self.wants_items):
            return
        self._last_use, self._has_children = use, has_children
        self._took_all |= use.took_all
        self._took_slice |= use.took_slice
        self._was_iterated |= use.was_iterated
        self._positions |= use.positions
        self._requesting_pages += bool(trace.requests)
        reading = self.reading
        first_only = (use.took_first or reading.first_only) and not (self._took_all or has_children)
        attribute = None if has_children else reading.attribute or use.attribute
        if use.took_attributes and not attribute and self.wants_items:
            attribute = field_mapping.attribute_used(self._hits(None, scopes), page, trace)
        is_region = has_children or use.took_markup
        is_link = reading.is_link and not is_region
        may_be_link = bool(trace.requests) and not (is_link or is_region) and self._is_link_turn
        may_be_posted = not self._is_posted and not all(sent.is_get for sent in trace.requests)
        needs_hits = may_be_link or may_be_posted or self.wants_items
        hits = self._hits(attribute, scopes) if needs_hits else []
        if may_be_link:
            # Of an element, normalize-space() gives the callback the text and not the links.
            is_text = self.query.expression.function and all(hit.is_element for hit in hits)
            is_link = not is_text and field_mapping.is_followed(hits, page, trace.requests)
        if may_be_posted:
            self._is_posted = field_mapping.is_posted(hits, trace.requests)
        way = {"first_only": first_only, "attribute": attribute, "is_link": is_link}
        if any(getattr(reading, name) != value for name, value in way.items()):
            self.reading = QueryProfile(first_only=first_only, attribute=attribute, is_link=is_link)
            self.found = QueryProfiler()
        if hits and self.wants_items:
            self._map_fields(hits, page, trace)

    @property
    def _is_link_turn(self) -> bool:
        pages = self._requesting_pages
        return pages <= _FOLLOWED_PAGES or pages % _FOLLOWED_PAGES == 0 or self.wants_items

    def _hits(self, attribute: str | None, scopes: Sequence[Scope]) -> list[Hit]:
        reading = QueryProfile(attribute=attribute)
        cells = read_cells(reading, self.query.expression, scopes[:_MAPPED_ROWS])
        return [hit for _, hits in cells for hit in hits]

    def _map_fields(self, hits: list[Hit], page: Page, trace: CallbackTrace) -> None:
        self._mapped_pages += 1
        if self.reading.is_link:
            hits = [link for hit in hits[:_MAPPED_ROWS] for link in links_in(hit, page)]
        taken = hits[:1] if self.reading.first_only and not self.query.parent else hits
        self._fields.update(field_mapping.fields_fed(taken, trace.items))
        self._carried.update(field_mapping.fields_fed(hits, trace.carried))

    def add(self, cells: Cells, *, has_output: bool) -> None:
        """Count the query's hits on a page, and whether the callback yielded anything there."""
        self.found.add(cells)
        if has_hits(cells):
            self._pages_with_hits += 1
            self._idle_pages += not has_output
            if self._order.pages < _ORDERED_PAGES and not self._order.is_hopeless:
                self._add_order(cells)

    def add_repaired(self, check: PageCheck, trace: CallbackTrace) -> None:
        """Remember the records of a page on which repairs answered for it, or for its rows."""
        planned = [step for step in self.query.lineage if step in check.plan]
        if all(step in trace.applied for step in planned):
            self._repaired.add(check.cells.get(self.query, []))
            self._repaired_by.update((check.plan[step].replacement, None) for step in planned)

    def under_repair(self) -> QueryProfile | None:
        """Return its known profile, with the records that repairs have given in this run."""
        if not (self.known and self._repaired.filled):
            return None
        by = tuple(filter(None, self._repaired_by))
        return replace(self.known.usual, repaired_records=self._repaired.records, repaired_by=by)

    def _add_order(self, cells: Cells) -> None:
        lists = [(scope.element, hits) for scope, hits in cells if 1 < len(hits) <= MAX_POSITIONS]
        if lists and not self.reading.is_link:
            self._order.add(lists[-_ORDERED_ROWS:])

    def _learned_order(self, usage: Callable[[], dict[str, Usage]]) -> Order:
        """Return the labels of the hits that the callback takes by position, if it takes any."""
        known = self.known.usual.order if self.known else ()
        if not (known or self._order.order([0])):
            return ()
        in_source = usage().get(self.query.expression.text, Usage()).positions
        positions = in_source or (() if self._was_iterated else self._positions)
        # Pages in two orders are a change that is under way, which must not become normal.
        return (self._order.order(positions) or known) if positions else ()

    def wants_sample(self, cells: Cells) -> bool:
        """Return whether to keep the page, to show where hits sit or what a normal miss is like."""
        found = has_hits(cells)
        kept = sum(with_hits == found for _, with_hits in self.samples)
        return bool(cells) and kept < (_WITH_HITS if found else _WITHOUT_HITS)

    @property
    def is_untraced(self) -> bool:
        """Whether its values are handed on, or go where vidas cannot see."""
        return not self.reading.is_link and (bool(self._best(self._carried)) or not self._fed())

    def learned(self, usage: Callable[[], dict[str, Usage]] = dict) -> KnownQuery:
        """Return the query as the next baseline knows it. `usage` reads the spider's source."""
        usual = self.found.added_to(self.reading)
        return KnownQuery(
            query=self.query,
            usual=replace(usual, is_sliced=self._took_slice, order=self._learned_order(usage)),
            source=self.source,
            fields=self._fed(),
            may_post=self._is_posted,
            idle_share=round((self._idle_pages + 0.5) / (self._pages_with_hits + 1), 3),
            samples=tuple(digest for digest, _ in self.samples),
        )

    def _fed(self) -> tuple[str, ...]:
        as_before = self.known.fields if self.known and not self._mapped_pages else ()
        return self._best(self._fields) or self._best(self._carried) or as_before

    def _best(self, scores: Counter[str]) -> tuple[str, ...]:
        least = max(0.3 * self._mapped_pages, 0.95 * max(scores.values(), default=0))
        return tuple(name for name, score in scores.items() if score >= least)
