"""Standing before one callback: examining its pages, and keeping the repairs that they need."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Mapping, Sequence

from vidas.documents.actions import is_action
from vidas.documents.links import links_in
from vidas.documents.page import Hit, Page
from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.limits import MAX_HITS, Limit
from vidas.monitor.lookout import BlockPageDetector
from vidas.monitor.page import Anomaly, Ticket, Visit
from vidas.monitor.query_checker import QueryChecker
from vidas.monitor.repair_job import PageCopy, RepairJob, Result
from vidas.monitor.repairs import Mode, Repair
from vidas.monitor.run import Run
from vidas.monitor.trial import Trial

#: A review sees this many pages at most, and is worth starting as soon as it can have them.
BATCH = 8
#: Of large pages it sees fewer, as many as have this many characters together.
_BATCH_CHARACTERS = 8_000_000
#: It compares them with this many pages of the run on which the query works.
_WORKING = 3


class CallbackMonitor:
    def __init__(
        self,
        callback: str,
        queries: Sequence[KnownQuery],
        samples: Mapping[str, Sample],
        *,
        repairs: Sequence[Repair] = (),
        accepted: Collection[Repair] = (),
        rejected: Sequence[Repair] = (),
        run: Run,
    ) -> None:
        self.callback = callback
        self.examiners = {known.query: QueryChecker(known, queries) for known in queries}
        #: The repairs made in this run, and the pages that each was made from.
        self.made: dict[Repair, int] = {}
        #: For each query, the last repair that fell short of proof. These answer on no page.
        self.suggestions: dict[Query, Repair] = {}
        self.reviews = 0
        self._reviewed: tuple[tuple[str, str], ...] = ()
        self._twin: tuple[str, str] | None = None
        self._sampled = {
            samples[digest].url
            for known in queries
            for digest in known.samples
            if digest in samples
        }
        self._samples = samples
        self._rejected = tuple(repair for repair in rejected if repair.callback == callback)
        self._accepted = accepted
        self._mode = run.mode
        self._run = run
        self._trials: dict[Repair, Trial] = {}
        #: For each query, the last pages of this run on which it worked.
        self._working = {known.query: deque[PageCopy](maxlen=_WORKING) for known in queries}
        self._odd_pages: dict[Ticket, PageCopy] = {}
        self._under_review: list[Ticket] = []
        self._lookout = BlockPageDetector(queries, samples)
        for repair in repairs:
            # One that fell short of proof is sought anew, as this run's pages may prove it.
            is_unproven = repair.doubt and not repair.is_withdrawn and repair not in accepted
            if repair.callback == callback and repair.query in self.examiners and not is_unproven:
                self.examiners[repair.query].repairs.append(repair)

    def admit(self, visit: Visit) -> None:
        """Examine a page that has just arrived."""
        self._examine(visit)
        if self.examiners and not visit.is_wall and not visit.limit:
            for examiner in self.examiners.values():
                examiner.count(visit)
            self._keep_if_odd(visit)
            self._keep_if_working(visit)
            if not self._twin and (visit.odd or visit.plan) and visit.page.url in self._sampled:
                self._twin = visit.page.html, visit.page.url

    @property
    def reviewed(self) -> tuple[tuple[str, str], ...]:
        """The HTML and address of the last pages reviewed, and of one that the baseline has too, for comparison."""
        if self._twin and self._reviewed and self._twin not in self._reviewed:
            return (self._twin, *self._reviewed[1 - BATCH :])
        return self._reviewed

    def reexamine(self, visit: Visit) -> None:
        """Examine a held page again after a review, which may have been of other pages."""
        self._examine(visit)
        self._keep_if_working(visit)
        if not visit.ticket.is_reviewed:
            self._keep_if_odd(visit)

    def _keep_if_odd(self, visit: Visit) -> None:
        self._odd_pages.pop(visit.ticket, None)
        if visit.odd and not visit.is_wall:
            self._odd_pages[visit.ticket] = PageCopy.of(visit)
        if len(self._odd_pages) > 2 * BATCH:
            del self._odd_pages[next(iter(self._odd_pages))]

    def _keep_if_working(self, visit: Visit) -> None:
        copy = PageCopy.of(visit)
        for query, cells in visit.cells.items():
            if query not in visit.odd and any(hits for _, hits in cells):
                self._working[query].append(copy)

    def _examine(self, visit: Visit) -> None:
        """Fill in the visit's hits, plan and oddities, by what is known now."""
        visit.cells, visit.plan, visit.odd = {}, {}, {}
        if not self.examiners or visit.limit:
            return
        for query, examiner in self.examiners.items():
            examiner.examine(visit)
            if sum([len(hits) for _, hits in visit.cells[query]]) > MAX_HITS:
                visit.cells, visit.plan, visit.odd, visit.limit = {}, {}, {}, Limit.HITS
                return
        has_changed = self._has_changed(visit)
        for examiner in self.examiners.values():
            examiner.note_hits(visit, has_changed=has_changed)
        visit.odd = {
            query: oddity
            for query, oddity in visit.odd.items()
            if not self._is_excused(query, visit)
        }
        visit.is_wall = self._lookout.is_wall(visit)
        if (
            visit.is_wall
        ):  # It takes several copies to know a wall, and the first ones are no evidence either.
            self._odd_pages = {
                key: page for key, page in self._odd_pages.items() if page.html != visit.page.html
            }

    @staticmethod
    def _has_changed(visit: Visit) -> bool:
        return bool(visit.plan) or Anomaly.MISSING in visit.odd.values()

    def _is_excused(self, query: Query, visit: Visit) -> bool:
        repair = visit.plan.get(query)
        if (
            repair
            and repair in self._accepted
            and (not repair.replacement or visit.odd[query] is Anomaly.DIFFERENT)
        ):
            return True  # The operator has seen what it gives.
        is_lacking = visit.odd[query] is Anomaly.LACKING
        return is_lacking and self.examiners[query].excuses_lack(
            visit, has_changed=self._has_changed(visit)
        )

    def should_hold(self, visit: Visit) -> bool:
        """Whether a review may yet change what this page gives."""
        if self._mode is not Mode.APPLY or visit.is_wall or visit.ticket.is_reviewed:
            return False
        waiting = [
            self.examiners[query] for query in visit.odd if not self._is_excused(query, visit)
        ]
        return any(not examiner.is_paused and not examiner.is_settled for examiner in waiting)

    @property
    def has_batch(self) -> bool:
        return len(self._odd_pages) >= BATCH

    def take_review(self, *, is_last: bool = False) -> RepairJob | None:
        """The review that the odd pages so far call for, if any."""
        waiting = self._odd_pages
        due = {query for query, examiner in self.examiners.items() if examiner.is_due}
        if (
            is_last and self._mode is not Mode.APPLY
        ):  # Nothing was held, so a query's last pages say little.
            counts = Counter(query for page in waiting.values() for query in page.odd)
            due |= {query for query, count in counts.items() if count >= BATCH}
        if not (tickets := [ticket for ticket, page in waiting.items() if page.odd & due]):
            return None
        tickets = [
            ticket for ticket in tickets if waiting[ticket].plan == waiting[tickets[-1]].plan
        ][-BATCH:]
        while (
            len(tickets) > 1
            and sum(len(waiting[ticket].html) for ticket in tickets) > _BATCH_CHARACTERS
        ):
            del tickets[0]
        pages = [waiting.pop(ticket) for ticket in tickets]
        self._under_review = tickets
        odd = frozenset[Query]().union(*(page.odd for page in pages))
        return RepairJob(
            callback=self.callback,
            run_facts=self._run,
            queries=tuple(examiner.known for examiner in self.examiners.values()),
            samples=self._samples,
            pages=tuple((page.html, page.url) for page in pages),
            working={query: tuple(pages) for query, pages in self._working.items()},
            plan=pages[-1].plan,
            suspects=frozenset(query for query in odd if not self.examiners[query].is_paused),
            approved=frozenset(
                query for query, examiner in self.examiners.items() if examiner.is_approved
            ),
            rejected=self._rejected,
        )

    def adopt(self, review: RepairJob, result: Result) -> None:
        self.reviews += 1
        self._reviewed = (*self._reviewed, *review.pages)[-BATCH:]
        for ticket in self._under_review:
            ticket.is_reviewed = True
        proven = [repair for repair in result.repairs if not repair.doubt]
        doubted = {repair.query: repair for repair in result.repairs if repair.doubt}
        self.suggestions |= doubted
        for repair in proven:
            self.examiners[repair.query].repairs.append(repair)
            self.made[repair] = len(review.pages)
            self.suggestions.pop(repair.query, None)
        mended = {repair.query for repair in proven if repair.replacement}
        for query in review.suspects | mended:
            decision = None if query in doubted else result.decisions.get(query)
            cells = decision.cells if decision else ()
            self.examiners[query].note_review(cells, is_mended=query in mended)
        if proven:
            self._odd_pages.clear()

    def receive(self, repair: Repair) -> None:
        """Take over a repair that another worker has made. Among equals, this one's own come first."""
        if repair.query in self.examiners:
            self.examiners[repair.query].repairs.insert(0, repair)
            self._odd_pages.clear()
            self.reviews += 1

    def accuse(self, field: str) -> None:
        for examiner in self.examiners.values():
            examiner.is_accused |= field in examiner.known.fields

    def applies(self, repair: Repair) -> bool:
        """Return whether a repair may answer for its query now."""
        if self._mode is not Mode.OFF and repair in self._accepted:
            return True
        has_failed = repair in self._trials and self._trials[repair].failure
        # What it finds, or what is found under it, may feed a request other than a GET.
        may_post = any(
            examiner.known.may_post and repair.query in query.lineage
            for query, examiner in self.examiners.items()
        )
        return self._mode is Mode.APPLY and not (repair.doubt or has_failed or may_post)

    def _trials_for(self, visit: Visit) -> dict[Query, Trial]:
        trials = {}
        for query, repair in visit.plan.items():
            if repair.replacement and repair not in self._accepted and self.applies(repair):
                if repair not in self._trials:
                    queries = [examiner.known for examiner in self.examiners.values()]
                    self._trials[repair] = Trial(self.examiners[query].known, queries)
                if not self._trials[repair].is_over:
                    trials[query] = self._trials[repair]
        return trials

    def must_await_trial(self, visit: Visit) -> bool:
        """Return whether other pages are still trying a repair that this one would use."""
        return any(trial.is_full for trial in self._trials_for(visit).values())

    def join_trials(self, visit: Visit) -> None:
        """Count a page among those that are trying its repairs."""
        visit.trials = self._trials_for(visit)
        for trial in visit.trials.values():
            trial.running += 1

    def end_trials(self, visit: Visit) -> None:
        """Judge the repairs that a page tried by what its callback did."""
        for query, trial in visit.trials.items():
            trial.running -= 1
            has_hits = any(hits for _, hits in visit.cells.get(query, ()))
            if has_hits and query in visit.uses and query in visit.applied:
                trial.judge(visit.checked, has_output=visit.has_output, error=visit.error)

    def close_trials(self) -> dict[Repair, str]:
        """Decide the open trials, and return why each withdrawn repair failed."""
        for trial in self._trials.values():
            trial.close()
        return {repair: trial.failure for repair, trial in self._trials.items() if trial.failure}

    def permits(self, query: Query, hit: Hit, page: Page) -> bool:
        """Whether a hit that a repair led to may reach the callback, by the rule for links."""
        examiner = self.examiners.get(query)
        if examiner and examiner.known.usual.is_link:
            return all(examiner.allows(link, page) for link in links_in(hit, page))
        is_anchor = hit.element.tag == "a" and (hit.is_element or hit.attribute == "href")
        return not is_anchor or not any(map(is_action, links_in(hit, page)[:1]))
