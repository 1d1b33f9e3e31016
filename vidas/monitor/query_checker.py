"""Trying the known queries on a page before its callback runs, to see whether any behaves oddly."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

from vidas.documents.labels import label_of
from vidas.documents.links import LinkRule, page_number
from vidas.documents.page import Hit, Page, Scope
from vidas.documents.query import Expression
from vidas.documents.query_profile import Cells
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.page import Anomaly, Visit, read_cells
from vidas.monitor.repairs import Repair
from vidas.verify.features import Shape

#: A query that works on some of its last pages is reviewed only once it was odd on several.
_RECENT, _SEVERAL = 16, 3
#: Reviews that lead nowhere are repeated this often before they are spaced out. An optional field
#: may be on none of the first pages, so it gets more.
_FREE_REVIEWS = {True: 2, False: 5}


class QueryChecker:
    """Judges one known query on page after page."""

    def __init__(self, known: KnownQuery, others: Sequence[KnownQuery]) -> None:
        """`others` are all of the callback's queries."""
        self.known = known
        self._values = frozenset(known.usual.values)
        self.repairs: list[Repair] = []
        #: Set when the item verifier has doubts about the query's field.
        self.is_accused = False
        #: Set once a review in this run has approved its hits. Some unusual values are then no proof against it.
        self.is_approved = False
        self._has_children = any(other.query.parent == known.query for other in others)
        self._siblings = [
            other
            for other in others
            if other.query.parent == known.query.parent and other is not known
        ]
        self._labels = {known.usual.label}
        #: Whether it has found anything in this run, on pages that had changed and on those that had not.
        self._has_worked = {False: False, True: False}
        self._recently_odd: deque[bool] = deque(maxlen=_RECENT)
        self._reviews = 0
        self._pause = 0

    @cached_property
    def _shape(self) -> Shape:
        return Shape(self.known.usual.values)

    @cached_property
    def _foreign_values(self) -> frozenset[str]:
        """Those of the queries beside it, unless it shares values with them. Numbers coincide too easily."""
        distinct = (
            other.usual.values
            for other in self._siblings
            if self._values.isdisjoint(other.usual.values)
        )
        return frozenset(
            value for values in distinct for value in values if any(map(str.isalpha, value))
        )

    @cached_property
    def link_rule(self) -> LinkRule:
        return LinkRule(self.known.usual.values)

    @cached_property
    def _only_leads_on(self) -> bool:
        """Whether it is a pager that only ever gave a later page than the one it was on."""
        steps = [(url, link) for url, links in self.known.usual.records.items() for link in links]
        return self.link_rule.is_paging and all(_is_later(link, url) for url, link in steps)

    def allows(self, link: Hit, page: Page) -> bool:
        """A pager repaired on the first page has not yet met the link back, which may look just the same."""
        is_backwards = (
            self._only_leads_on and page_number(page.url) and not _is_later(link.value, page.url)
        )
        return not is_backwards and self.link_rule.allows(link, page)

    def examine(self, visit: Visit) -> None:
        """Choose what answers for the query on this page, and note its hits and whether they are odd."""
        query, repair = self.known.query, self._fitting_repair(visit)
        cells = self._read(query.expression, visit)
        oddity = self._oddity(cells)
        if repair:
            repaired = self._read(repair.replacement, visit)
            # Where the query found nothing, it is still used on any page where it works. Where it found the wrong
            # thing, that may look fine on one page, so the layout decides or, if that is the same, the values do.
            if oddity or (
                repair.misread
                and (repair.layout or self._likeness(repaired) > self._likeness(cells))
            ):
                visit.plan[query], cells, oddity = repair, repaired, self._oddity(repaired)
            elif not any(hits for _, hits in cells):
                visit.plan[query], cells = repair, repaired
        visit.cells[query] = cells
        if oddity:
            visit.odd[query] = oddity

    def _fitting_repair(self, visit: Visit) -> Repair | None:
        """Of the repairs whose layout the page has, the best match, and the newest among equals."""
        if not self.repairs:
            return None
        scored = [
            (repair.layout.resemblance(visit.marks), repair) for repair in reversed(self.repairs)
        ]
        fitting = [pair for pair in scored if pair[0] > 0 or not pair[1].layout]
        return max(fitting, key=lambda pair: pair[0])[1] if fitting else None

    def _read(self, expression: Expression | None, visit: Visit) -> Cells:
        scopes = visit.scopes(self.known.query)
        return read_cells(self.known.usual, expression, scopes)

    def _likeness(self, cells: Cells) -> tuple[float, float]:
        if not (values := [hit.value for _, hits in cells for hit in hits]):
            return 0, -math.inf
        return fmean(value in self._values for value in values), fmean(
            map(self._shape.log_likelihood, values)
        )

    def _oddity(self, cells: Cells) -> Anomaly | None:
        usual = self.known.usual
        if not cells or not usual.filled:
            return None
        if filled := [(scope, hits) for scope, hits in cells if hits]:
            return Anomaly.DIFFERENT if not self._has_children and self._differs(filled) else None
        if cells[0][0].is_page and usual.records.get(cells[0][0].page.url) == ():
            return None
        return Anomaly.MISSING if (1 - usual.fill_rate) ** len(cells) <= 0.03 else Anomaly.LACKING

    def _differs(self, filled: Sequence[tuple[Scope, list[Hit]]]) -> bool:
        usual, (scope, hits) = self.known.usual, filled[0]
        values = [hit.value for _, hits in filled[:8] for hit in hits[:4]]
        if usual.is_link:
            return not any(map(self.link_rule.resembles, values))
        if self.is_accused or (usual.label and _label(hits[0], scope) not in self._labels):
            return True
        if sum(value in self._foreign_values for value in values) > len(values) / 2:
            return True
        if (
            usual.most_hits == 1
            and usual.filled >= 10
            and sum(len(hits) > 1 for _, hits in filled) > len(filled) / 2
        ):
            return True
        misfits = [
            value for value in values if value not in self._values and not self._shape.fits(value)
        ]
        return len(misfits) > len(values) / 2 and self._shape.size >= 20

    def excuses_lack(self, visit: Visit, *, has_changed: bool) -> bool:
        """Whether finding nothing is unremarkable, for a query that sometimes does."""
        if self.is_accused:
            return False
        usual = self.known.usual
        expected = has_changed or usual.fill_rate >= 0.3 or usual.records.get(visit.page.url)
        return self._has_worked[has_changed] or not expected

    def note_hits(self, visit: Visit, *, has_changed: bool) -> None:
        query = self.known.query
        self._has_worked[has_changed] |= query not in visit.odd and any(
            hits for _, hits in visit.cells[query]
        )

    def count(self, visit: Visit) -> None:
        """Take a page into account, once."""
        query = self.known.query
        if query in visit.odd or any(hits for _, hits in visit.cells.get(query, ())):
            self._recently_odd.append(query in visit.odd)
        self._pause -= self._pause > 0 and query in visit.odd

    @property
    def is_paused(self) -> bool:
        return self._pause > 0

    @property
    def is_due(self) -> bool:
        """Whether it has been odd often enough to be reviewed."""
        odd = sum(self._recently_odd)
        return not self.is_paused and odd >= min(_SEVERAL, len(self._recently_odd) or 1)

    @property
    def is_settled(self) -> bool:
        """Whether so many pages were fine since the last odd one that more are not worth waiting for."""
        return len(self._recently_odd) > _RECENT / 2 and not any(
            list(self._recently_odd)[-_RECENT // 2 :]
        )

    def note_review(self, cells: Sequence[tuple[Scope, Sequence[Hit]]], *, is_mended: bool) -> None:
        """Take the hits that a review approved as normal, and space out the reviews that change nothing."""
        self.is_accused = False
        self._labels.update(_label(hits[0], scope) for scope, hits in cells if hits)
        self.is_approved |= bool(cells)
        self._reviews += 1
        if (
            not is_mended
            and (beyond := self._reviews - _FREE_REVIEWS[self.known.usual.is_required]) >= 0
        ):
            self._pause = _RECENT << min(beyond, 20)


def _is_later(link: str, url: str) -> bool:
    return (page_number(link) or 0) > (page_number(url) or 0)


def _label(hit: Hit, scope: Scope) -> str:
    return label.key if (label := label_of(hit, scope.element)) else ""
