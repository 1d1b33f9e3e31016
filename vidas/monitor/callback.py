"""Checking each page before its callback runs, and keeping the repairs that the pages need."""

from __future__ import annotations

from collections import Counter, deque
from dataclasses import replace
from functools import cache, partial
from itertools import count

from vidas.documents.actions import is_action
from vidas.documents.layout import marks
from vidas.documents.limits import MAX_HITS
from vidas.documents.links import links_in
from vidas.documents.page import Hit, Page
from vidas.documents.query import Query
from vidas.documents.query_profile import Cells
from vidas.monitor.baseline import Sample
from vidas.monitor.block_pages import BlockPageDetector
from vidas.monitor.page import Anomaly, CallbackTrace, PageCheck, has_hits, scopes_on
from vidas.monitor.query_checker import QueryChecker
from vidas.monitor.query_stats import CallbackStats
from vidas.monitor.repair_job import PageCopy, RepairJob, RepairResult
from vidas.monitor.repairs import Mode, Repair
from vidas.monitor.run import Run, SiteState
from vidas.monitor.summary import CallbackSummary, PageCount, RepairSummary
from vidas.monitor.trial import Trials

#: A review sees this many pages at most, and is worth starting as soon as it can have them.
BATCH = 8
#: Of large pages it sees fewer, as many as have this many characters together.
_BATCH_CHARACTERS = 8_000_000
#: It compares them with this many pages of the run on which the query works.
_WORKING = 3
#: More reviewed pages than this are never on their way to the callback at once.
_REVIEWED_REMEMBERED = 1024
#: A query that fails on this share of its pages shows that the site has changed.
_CHANGED_SHARE = 0.3


class CallbackMonitor:
    """Checks one callback's pages, asks for reviews of the suspect ones, and takes the results."""

    def __init__(self, callback: str, state: SiteState, run: Run) -> None:
        known = state.baseline.queries.get(callback, ()) if state.baseline else ()
        watched = run.watched(known)
        self.callback = callback
        self.stats = CallbackStats(callback, known)
        self.trials = Trials(watched, state.accepted, run.mode)
        #: The repairs made in this run, each with the number of pages that it was made from.
        self.made: dict[Repair, int] = {}
        #: Goes up whenever a page might be checked with another result than before.
        self.version = 0
        self._state, self._run = state, run
        self._checkers = {one.query: QueryChecker(one, watched) for one in watched}
        self._block_pages = BlockPageDetector(watched, state.samples)
        self._numbers = count()
        #: For each known query, the pages on which it fails or needs a new repair.
        self._changed_pages = Counter[Query]()
        #: For each query, the last repair that fell short of proof. These answer on no page.
        self._suggestions: dict[Query, Repair] = {}
        #: The pages that wait for a review, by number.
        self._suspects: dict[int, PageCopy] = {}
        #: For each query, the last pages on which it worked.
        self._working = {query: deque[PageCopy](maxlen=_WORKING) for query in self._checkers}
        self._reviewed_numbers = deque[int](maxlen=_REVIEWED_REMEMBERED)
        self._last_reviewed = deque[PageCopy](maxlen=BATCH)
        #: A changed page whose URL is among the samples, so that an operator can compare the two.
        self._comparable: PageCopy | None = None
        digests = {digest for one in watched for digest in one.samples} & state.samples.keys()
        self._sampled_urls = {state.samples[digest].url for digest in digests}
        for repair in state.repairs:
            # One that fell short of proof is sought anew, as this run's pages may prove it.
            is_unproven = repair.doubt and not repair.is_withdrawn and repair not in state.accepted
            if self._is_own(repair) and not is_unproven:
                self._checkers[repair.query].repairs.append(repair)
            if self._is_own(repair) and repair.new_urls and repair in state.accepted:
                for query, checker in self._checkers.items():
                    if repair.query in query.lineage:
                        checker.allow_urls_like(repair.new_urls)

    def _is_own(self, repair: Repair) -> bool:
        return repair.callback == self.callback and repair.query in self._checkers

    def check(self, page: Page) -> PageCheck:
        """Return what the known queries find on a page that has just arrived."""
        check = self._try_queries(page, next(self._numbers))
        if check.cells and not check.is_block_page:
            for query, cells in check.cells.items():
                if query in check.anomalies or has_hits(cells):
                    self._checkers[query].count_page(page, check.anomalies.get(query))
            self._keep_copy(check)
            if (check.anomalies or check.plan) and page.url in self._sampled_urls:
                self._comparable = self._comparable or PageCopy.of(check)
        return check

    def check_again(self, earlier: PageCheck) -> PageCheck:
        """Return the check of a held page after a review, which may have been of other pages."""
        check = self._try_queries(earlier.page, earlier.number)
        self._keep_copy(check)
        return check

    def _try_queries(self, page: Page, number: int) -> PageCheck:
        unchecked = PageCheck(page, number)
        if not self._checkers or unchecked.limit:
            return unchecked
        cells: dict[Query, Cells] = {}
        plan: dict[Query, Repair] = {}
        anomalies: dict[Query, Anomaly] = {}
        layout = cache(partial(marks, page))
        for query, checker in self._checkers.items():
            cells[query], repair, anomaly = checker.check(scopes_on(page, query, cells), layout)
            if sum(len(hits) for _, hits in cells[query]) > MAX_HITS:
                return PageCheck(page, number, has_too_many_hits=True)
            if repair:
                plan[query] = repair
            if anomaly:
                anomalies[query] = anomaly
        check = PageCheck(page, number, cells, plan, anomalies)
        for query, checker in self._checkers.items():
            if query not in anomalies and has_hits(cells[query]):
                checker.note_success(has_changed=_has_changed(check))
        anomalies = self._unexcused(check)
        is_block_page = self._block_pages.is_block_page(page, anomalies)
        if is_block_page:
            # It takes several copies to know one, and the first of them are no evidence either.
            self._suspects = {n: c for n, c in self._suspects.items() if c.html != page.html}
        says_empty = self._block_pages.says_empty(page, anomalies)
        return replace(
            check, anomalies=anomalies, is_block_page=is_block_page, says_empty=says_empty
        )

    def _unexcused(self, check: PageCheck) -> dict[Query, Anomaly]:
        unexcused = {}
        for query, anomaly in check.anomalies.items():
            repair = check.plan.get(query)
            is_accepted = repair is not None and repair in self._state.accepted
            if repair and is_accepted and (not repair.replacement or anomaly is Anomaly.DIFFERENT):
                continue  # The operator has seen what it gives.
            checker, has_changed = self._checkers[query], _has_changed(check)
            if anomaly is Anomaly.LACKING and checker.excuses_lack(
                check.page, has_changed=has_changed
            ):
                continue
            unexcused[query] = anomaly
        return unexcused

    def _keep_copy(self, check: PageCheck) -> None:
        """Keep the page for a review: as a suspect, or as one on which queries work."""
        copy = PageCopy.of(check)
        for query, cells in check.cells.items():
            if query not in check.anomalies and has_hits(cells):
                self._working[query].append(copy)
        self._suspects.pop(check.number, None)
        if check.anomalies and not check.is_block_page and not self._was_reviewed(check):
            self._suspects[check.number] = copy
        if len(self._suspects) > 2 * BATCH:
            del self._suspects[next(iter(self._suspects))]

    def _was_reviewed(self, check: PageCheck) -> bool:
        return check.number in self._reviewed_numbers

    def should_hold(self, check: PageCheck) -> bool:
        """Return whether a review may yet change what this page gives."""
        if not check.anomalies or self._run.mode is not Mode.APPLY:
            return False
        if check.is_block_page or self._was_reviewed(check):
            return False
        return any(self._checkers[query].is_worth_waiting_for for query in self._unexcused(check))

    @property
    def has_batch(self) -> bool:
        """Whether enough suspect pages have gathered for a review."""
        return len(self._suspects) >= BATCH

    def take_job(self, *, is_last: bool = False) -> RepairJob | None:
        """Return the review that the suspect pages so far call for, if any."""
        due = {query for query, checker in self._checkers.items() if checker.is_due}
        if is_last and self._run.mode is not Mode.APPLY:
            # Nothing was held, so a query's last pages say little.
            failures = Counter(query for page in self._suspects.values() for query in page.failed)
            due |= {query for query, pages in failures.items() if pages >= BATCH}
        pages = [page for page in self._suspects.values() if page.failed & due]
        if not pages:
            return None
        pages = [page for page in pages if page.plan == pages[-1].plan][-BATCH:]
        while len(pages) > 1 and sum(len(page.html) for page in pages) > _BATCH_CHARACTERS:
            del pages[0]
        for page in pages:
            del self._suspects[page.number]
        failed = {query for page in pages for query in page.failed}
        return RepairJob(
            callback=self.callback,
            run=self._run,
            queries=tuple(checker.known for checker in self._checkers.values()),
            samples=self._state.samples,
            pages=tuple(pages),
            working={query: tuple(copies) for query, copies in self._working.items()},
            suspects=frozenset(query for query in failed if not self._checkers[query].is_paused),
            approved=frozenset(q for q, checker in self._checkers.items() if checker.is_approved),
            rejected=tuple(filter(self._is_own, self._state.rejected)),
            in_force=frozenset(
                repair.replacement
                for checker in self._checkers.values()
                for repair in filter(self.trials.applies, checker.repairs)
            ),
        )

    def adopt(self, job: RepairJob, result: RepairResult) -> None:
        """Take in the result of a review."""
        self.version += 1
        self._last_reviewed += job.pages
        self._reviewed_numbers += (page.number for page in job.pages)
        proven = [repair for repair in result.repairs if not repair.doubt]
        doubted = {repair.query: repair for repair in result.repairs if repair.doubt}
        self._suggestions |= doubted
        for repair in proven:
            self._checkers[repair.query].repairs.append(repair)
            self.made[repair] = len(job.pages)
            self._suggestions.pop(repair.query, None)
        mended = {repair.query for repair in proven if repair.replacement}
        for query in job.suspects | mended:
            decision = None if query in doubted else result.decisions.get(query)
            cells = decision.cells if decision else ()
            self._checkers[query].note_review(cells, is_mended=query in mended)
            if result.was_stopped:  # Another would take as long.
                self._checkers[query].give_up()
        if proven:
            self._suspects.clear()

    def receive(self, repair: Repair) -> None:
        """Take over a repair that another worker has made. Among equals, this one's come first."""
        if self._is_own(repair):
            self._checkers[repair.query].repairs.insert(0, repair)
            self._suspects.clear()
            self.version += 1

    def flag(self, field: str) -> None:
        """Have the queries reviewed that feed a field on which the verifier has raised an alarm."""
        for checker in self._checkers.values():
            checker.is_flagged |= field in checker.known.fields

    def permits(self, query: Query, hit: Hit, page: Page) -> bool:
        """Return whether a hit that a repair led to may reach the callback, if it is a link."""
        checker = self._checkers.get(query)
        if checker and checker.known.usual.is_link:
            return all(checker.allows(link, page) for link in links_in(hit, page))
        is_anchor = hit.element.tag == "a" and (hit.is_element or hit.attribute == "href")
        return not is_anchor or not any(map(is_action, links_in(hit, page)[:1]))

    def end_page(self, check: PageCheck, trace: CallbackTrace) -> None:
        """Take in what the callback did with a page."""
        self.trials.leave(check, trace)
        if not check.is_block_page:
            # An absence that no review has looked into may be the first page of a rollout.
            missing = [q for q, anomaly in check.anomalies.items() if anomaly is Anomaly.MISSING]
            is_unexplained = missing and not self._was_reviewed(check)
            self._changed_pages.update(
                {query for query, how in check.anomalies.items() if how is not Anomaly.LACKING}
                | {query for query, repair in check.plan.items() if repair in self.made}
            )
            self.stats.add(check, trace, unlearned=missing if is_unexplained else ())

    def summary(self) -> CallbackSummary:
        """Return all that was seen of the callback, once the crawl has ended."""
        stats, failures = self.stats, self.trials.close()
        repairs = (
            RepairSummary(
                repair=repair,
                id=self._state.repairs.get(repair),
                is_applied=self.trials.applies(repair),
                made_from=self.made.get(repair, 0),
                fitted=stats.fitted[repair],
                touched=stats.touched.get(repair, PageCount()),
                failure=failures.get(repair, ""),
            )
            for repair in {**self.made, **stats.fitted}
        )
        shown = list(self._last_reviewed)
        if shown and self._comparable and self._comparable.number not in {p.number for p in shown}:
            shown = [self._comparable, *shown[1 - BATCH :]]
        return CallbackSummary(
            pages=stats.pages,
            raised=stats.raised,
            queries=stats.query_summaries(self._run.modules),
            repairs=tuple(repairs),
            suggestions=tuple(self._suggestions.values()),
            refused=stats.refused,
            changed_fields=frozenset(
                field
                for query, pages in self._changed_pages.items()
                if pages >= _CHANGED_SHARE * stats.pages
                for field in self._checkers[query].known.fields
            ),
            samples=stats.samples,
            reviewed=tuple(Sample.of(Page(page.html, page.url)) for page in shown),
        )


def _has_changed(check: PageCheck) -> bool:
    return bool(check.plan) or Anomaly.MISSING in check.anomalies.values()
