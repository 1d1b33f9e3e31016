"""Trying one known query on a page before the callback runs, to see if it behaves as usual."""

from __future__ import annotations

import math
import sys
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from vidas.documents.labels import label_of
from vidas.documents.links import LinkRule, page_number
from vidas.documents.page import Hit, Page, Scope, whole_text
from vidas.documents.query_profile import Cells
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.page import Anomaly, has_hits, read_cells, read_repaired_cells
from vidas.monitor.repairs import Repair
from vidas.verify.features import Shape

#: A query that works on some of its last pages is reviewed only once it failed on several.
_RECENT, _SEVERAL = 16, 3
#: Reviews that lead nowhere are repeated this often before they are spaced out. An optional field
#: may be on none of the first pages, so it gets more.
_FREE_REVIEWS, _FREE_REVIEWS_IF_OPTIONAL = 2, 5
#: A query is missing, and not just lacking, if chance would leave it without hits this seldom.
_CHANCE = 0.03
#: A query that has hits in this share of its scopes is expected to have some.
_EXPECTED = 0.3
#: A value of up to this length may turn up on any page by chance.
_SHORT = 3


class QueryResult(NamedTuple):
    """What a query gives on one page, through the repair that fits the page if there is one."""

    cells: Cells
    repair: Repair | None
    anomaly: Anomaly | None


class QueryChecker:
    """Checks one known query on page after page, and knows when it is due for a review."""

    def __init__(self, known: KnownQuery, others: Sequence[KnownQuery]) -> None:
        """`others` are all of the callback's queries."""
        self.known = known
        #: Oldest first.
        self.repairs: list[Repair] = []
        #: Whether the verifier has raised an alarm on the query's field since the last review.
        self.is_flagged = False
        #: Whether a review has approved its hits. A few unusual values then prove nothing.
        self.is_approved = False
        self._values = frozenset(known.usual.values)
        self._has_children = any(other.query.parent == known.query for other in others)
        self._siblings = [
            other for other in others if other.query.parent == known.query.parent and other != known
        ]
        self._new_urls: list[str] = []
        self._labels = {known.usual.label}
        #: Whether it has worked in this run, on pages that had changed and on those that had not.
        self._has_worked = {False: False, True: False}
        self._recent_failures: deque[bool] = deque(maxlen=_RECENT)
        #: Whether, since the last review, it has missed values that their page still shows.
        self._is_urgent = False
        self._reviews = 0
        #: How many more pages it has to fail on before the next review.
        self._pause = 0

    def check(self, scopes: Sequence[Scope], marks: Callable[[], frozenset[int]]) -> QueryResult:
        """Return what answers for the query in `scopes`. `marks` gives their page's layout."""
        usual = self.known.usual
        cells = read_cells(usual, self.known.query.expression, scopes)
        anomaly = Anomaly.DIFFERENT if usual.is_out_of_order(cells) else self._anomaly(cells)
        unrepaired = QueryResult(cells, None, anomaly)
        if (repair := self._fitting_repair(marks)) is None:
            return unrepaired
        repaired = read_repaired_cells(usual, repair, scopes)
        # A query that found nothing is still used wherever it works. One that found the wrong
        # thing may look fine on a page, so the layout decides or, if it is the same, the values do.
        is_misread = repair.misread and (
            repair.layout or self._likeness(repaired) > self._likeness(cells)
        )
        if unrepaired.anomaly or is_misread:
            is_ordered = repair.replacement and repair.replacement.order
            has_shifted = not is_ordered and usual.is_out_of_order(repaired)
            anomaly = Anomaly.DIFFERENT if has_shifted else self._anomaly(repaired)
            return QueryResult(repaired, repair, anomaly)
        return unrepaired if has_hits(cells) else QueryResult(repaired, repair, None)

    def _fitting_repair(self, marks: Callable[[], frozenset[int]]) -> Repair | None:
        """Return the repair whose layout the page matches best, and the newest among equals."""
        scores = {repair: repair.layout.resemblance(marks()) for repair in reversed(self.repairs)}
        fitting = [repair for repair, score in scores.items() if score > 0 or not repair.layout]
        return max(fitting, key=scores.__getitem__, default=None)

    def _likeness(self, cells: Cells) -> tuple[float, float]:
        values = [hit.value for _, hits in cells for hit in hits]
        if not values:
            return 0, -math.inf
        known_share = fmean(value in self._values for value in values)
        return known_share, fmean(map(self._shape.log_likelihood, values))

    def _anomaly(self, cells: Cells) -> Anomaly | None:
        usual = self.known.usual
        if not cells or not usual.filled:
            return None
        if filled := [(scope, hits) for scope, hits in cells if hits]:
            return Anomaly.DIFFERENT if not self._has_children and self._differs(filled) else None
        scope = cells[0][0]
        if scope.is_page and usual.records.get(scope.page.url) == ():  # It had none here before.
            return None
        chance = (1 - usual.fill_rate) ** len(cells)
        return Anomaly.MISSING if chance <= _CHANCE else Anomaly.LACKING

    def _differs(self, filled: Cells) -> bool:
        usual, (scope, first_hits) = self.known.usual, filled[0]
        values = [hit.value for _, hits in filled[:8] for hit in hits[:4]]
        if usual.is_link:
            return not any(map(self._link_rule.resembles, values))
        if self.is_flagged or (usual.label and _label(first_hits[0], scope) not in self._labels):
            return True
        if 2 * sum(value in self._sibling_values for value in values) > len(values):
            return True
        was_single = usual.most_hits == 1 and usual.filled >= 10
        if was_single and 2 * sum(len(hits) > 1 for _, hits in filled) > len(filled):
            return True
        misfits = sum(value not in self._values and not self._shape.fits(value) for value in values)
        return 2 * misfits > len(values) and self._shape.size >= 20

    @cached_property
    def _shape(self) -> Shape:
        return Shape(self.known.usual.values)

    @cached_property
    def _sibling_values(self) -> frozenset[str]:
        """The values of the queries beside it that share none with it."""
        columns = (other.usual.values for other in self._siblings)
        values = (
            value for column in columns if self._values.isdisjoint(column) for value in column
        )
        # Numbers coincide too easily.
        return frozenset(value for value in values if any(map(str.isalpha, value)))

    def allows(self, link: Hit, page: Page) -> bool:
        """Return whether a link that a repair found may be followed."""
        # A pager repaired on the first page has not met the link back, which may look the same.
        if self._only_leads_on and page_number(page.url) and not _is_later(link.value, page.url):
            return False
        return self._link_rule.allows(link, page)

    def allow_urls_like(self, urls: Sequence[str]) -> None:
        """Let repairs lead to URLs of this form too."""
        self._new_urls += urls
        self.__dict__.pop("_link_rule", None)

    @cached_property
    def _link_rule(self) -> LinkRule:
        return LinkRule([*self.known.usual.values, *self._new_urls])

    @cached_property
    def _only_leads_on(self) -> bool:
        """Whether it is a pager that only ever gave a later page than the one it was on."""
        steps = [(url, link) for url, links in self.known.usual.records.items() for link in links]
        return self._link_rule.is_paging and all(_is_later(link, url) for url, link in steps)

    def excuses_lack(self, page: Page, *, has_changed: bool) -> bool:
        """Return whether finding nothing is unremarkable, for a query that sometimes does."""
        usual = self.known.usual
        if self.has_lost_values_on(page):
            return False
        is_expected = has_changed or usual.fill_rate >= _EXPECTED or usual.records.get(page.url)
        return not self.is_flagged and (self._has_worked[has_changed] or not is_expected)

    def has_lost_values_on(self, page: Page) -> bool:
        """Return whether a page on which it finds nothing still shows most of what it found."""
        old = [value for value in self.known.usual.records.get(page.url, ()) if value]
        if not old:
            return False
        if self.known.usual.is_link:
            shown = {page.resolve(anchor.get("href", "")) for anchor in page.root.iter("a")}
            return 2 * len(shown.intersection(old)) > len(old)
        text = "".join(whole_text(page.root).split())
        kept = [value for value in old if len(value) > _SHORT and value.replace(" ", "") in text]
        return 2 * len(kept) > len(old)

    def note_success(self, *, has_changed: bool) -> None:
        """Note that it works on a page, which has or has not changed for other queries."""
        self._has_worked[has_changed] = True

    def count_page(self, page: Page, anomaly: Anomaly | None) -> None:
        """Count a page on which it had hits or an anomaly. Each page counts once."""
        has_failed = anomaly is not None
        if anomaly in (Anomaly.MISSING, Anomaly.LACKING) and not (
            self.is_paused or self._is_urgent
        ):
            self._is_urgent = self.has_lost_values_on(page)
        self._recent_failures.append(has_failed)
        if has_failed and self._pause:
            self._pause -= 1

    @property
    def is_paused(self) -> bool:
        """Whether it is left alone for a while, after reviews that led nowhere."""
        return self._pause > 0

    @property
    def is_due(self) -> bool:
        """Whether it has failed often enough to be reviewed."""
        needed = min(_SEVERAL, len(self._recent_failures) or 1)
        return not self.is_paused and (self._is_urgent or sum(self._recent_failures) >= needed)

    @property
    def is_worth_waiting_for(self) -> bool:
        """Whether a review may come: it is not paused, and has not been fine for many pages."""
        latest = list(self._recent_failures)[-_RECENT // 2 :]
        is_settled = len(self._recent_failures) > _RECENT / 2 and not any(latest)
        return not self.is_paused and (self._is_urgent or not is_settled)

    def note_review(self, cells: Sequence[tuple[Scope, Sequence[Hit]]], *, is_mended: bool) -> None:
        """Take the hits that a review approved as normal, and space out fruitless reviews."""
        self.is_flagged = self._is_urgent = False
        self._labels.update(_label(hits[0], scope) for scope, hits in cells if hits)
        self.is_approved |= bool(cells)
        self._reviews += 1
        free = _FREE_REVIEWS if self.known.usual.is_required else _FREE_REVIEWS_IF_OPTIONAL
        if not is_mended and self._reviews >= free:
            self._pause = _RECENT * 2 ** min(self._reviews - free, 20)

    def give_up(self) -> None:
        """Ask for no more reviews in this run."""
        self._pause = sys.maxsize


def _is_later(link: str, url: str) -> bool:
    return (page_number(link) or 0) > (page_number(url) or 0)


def _label(hit: Hit, scope: Scope) -> str:
    label = label_of(hit, scope.element)
    return label.key if label else ""
