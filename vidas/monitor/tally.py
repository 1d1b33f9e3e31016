"""What one query found in this run, and what that teaches."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from vidas.documents.links import links_in
from vidas.documents.page import Hit, Scope
from vidas.documents.query import Query
from vidas.documents.query_profile import Cells, QueryProfile, QueryProfiler
from vidas.monitor import field_mapping
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.page import Use, Visit, read_cells

#: Its fields are worked out from this many pages.
_TIED_PAGES = 12
#: Whether it gives links is looked into on this many pages that send requests, and then on one in as many.
_FOLLOWED_PAGES = 20


class QueryStats:
    def __init__(self, query: Query, known: KnownQuery | None) -> None:
        self.query = query
        self.known = known
        self.source = known.source if known else ""
        #: How its hits are to be read; its counts are those of earlier runs.
        self.reading = known.usual if known else QueryProfile()
        self.pages_run = 0
        self.found = QueryProfiler()
        self.samples: list[str] = []
        self.samples_without_hits = 0
        self._pages_with_hits = self._idle_pages = 0
        self._took_all = False
        self._took_slice = False
        self._is_posted = False
        self._tied_pages = 0
        self._requesting_pages = 0
        self._last_use: Use | None = None
        self._has_children = False
        self._fields: Counter[str] = Counter()
        self._carried: Counter[str] = Counter()

    @property
    def wants_items(self) -> bool:
        """Whether it is still being worked out which fields it feeds."""
        return self._tied_pages < _TIED_PAGES and not self._has_children

    def note_use(self, use: Use, scopes: list[Scope], visit: Visit, *, has_children: bool) -> None:
        """Learn what the callback does with the query's hits under `scopes`."""
        self.pages_run += 1
        self.source = use.source
        if (
            use == self._last_use
            and not (visit.requests or self.wants_items)
            and has_children == self._has_children
        ):
            return
        self._last_use, self._has_children = use, has_children
        self._took_all |= use.took_all
        self._took_slice |= use.took_slice
        first_only = not (self._took_all or has_children) and (
            use.took_first or self.reading.first_only
        )
        attribute = None if has_children else self.reading.attribute or use.attribute
        if use.took_attributes and not (attribute or has_children) and self.wants_items:
            cells = read_cells(QueryProfile(), self.query.expression, scopes[:30])
            attribute = field_mapping.attribute_used(
                [hit for _, found in cells for hit in found], visit
            )
        self._requesting_pages += bool(visit.requests)
        is_link = self.reading.is_link and not has_children
        is_turn = (
            self._requesting_pages <= _FOLLOWED_PAGES
            or not self._requesting_pages % _FOLLOWED_PAGES
        )
        may_be_link = (
            bool(visit.requests) and not (is_link or has_children) and (is_turn or self.wants_items)
        )
        may_be_posted = not self._is_posted and not all(
            request.is_get for request in visit.requests
        )
        hits: list[Hit] = []
        if may_be_link or may_be_posted or self.wants_items:
            cells = read_cells(
                QueryProfile(attribute=attribute), self.query.expression, scopes[:30]
            )
            hits = [hit for _, found in cells for hit in found]
        is_link = is_link or (
            may_be_link and field_mapping.is_followed(hits, visit.page, visit.requests)
        )
        if (first_only, attribute, is_link) != (
            self.reading.first_only,
            self.reading.attribute,
            self.reading.is_link,
        ):
            self.reading = QueryProfile(first_only=first_only, attribute=attribute, is_link=is_link)
            self.found = QueryProfiler()
        self._is_posted = self._is_posted or (
            may_be_posted and field_mapping.is_posted(hits, visit.requests)
        )
        if hits and self.wants_items:
            self._tied_pages += 1
            hits = (
                [link for hit in hits[:30] for link in links_in(hit, visit.page)]
                if is_link
                else hits
            )
            self._fields.update(
                field_mapping.fields_fed(
                    hits[:1] if first_only and not self.query.parent else hits, visit.items
                )
            )
            self._carried.update(field_mapping.fields_fed(hits, visit.carried))

    def add(self, visit: Visit) -> None:
        """Count the query's hits on a page, and whether the callback made anything of them."""
        cells = visit.cells[self.query]
        self.found.add(cells)
        if any(hits for _, hits in cells):
            self._pages_with_hits += 1
            self._idle_pages += not visit.has_output

    def wants_sample(self, cells: Cells) -> bool:
        """A few pages with hits show where they sit; one without shows what a normal miss looks like."""
        if any(hits for _, hits in cells):
            return len(self.samples) - self.samples_without_hits < 5
        return bool(cells) and self.samples_without_hits < 2

    def _fed(self) -> tuple[str, ...]:
        as_before = self.known.fields if self.known and not self._tied_pages else ()
        return self._best(self._fields) or self._best(self._carried) or as_before

    @property
    def is_untraced(self) -> bool:
        """Whether its values are handed on, or go where vidas cannot see."""
        return not self.reading.is_link and (bool(self._best(self._carried)) or not self._fed())

    def taught(self) -> KnownQuery:
        """The query as the next baseline knows it."""
        return KnownQuery(
            query=self.query,
            usual=replace(self.found.added_to(self.reading), is_sliced=self._took_slice),
            source=self.source,
            fields=self._fed(),
            may_post=self._is_posted,
            idle_share=round((self._idle_pages + 0.5) / (self._pages_with_hits + 1), 3),
            samples=tuple(self.samples),
        )

    def _best(self, scores: Counter[str]) -> tuple[str, ...]:
        bar = max(0.3 * self._tied_pages, 0.95 * max(scores.values(), default=0))
        return tuple(name for name, score in scores.items() if score >= bar)
