"""Checking each JSON document before its callback runs, and keeping the repairs that they need."""

from __future__ import annotations

import json
from collections import Counter, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from vidas.documents.json.paths import collect, parent_of, rows_of
from vidas.documents.json.scripts import Scripts, place_of
from vidas.documents.json.shape import Presence
from vidas.documents.json.text import TOO_DEEP, Document, TooComplexError, read_exactly, write
from vidas.documents.page import Page
from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery, PageOutput, Sample
from vidas.monitor.callback import BATCH
from vidas.monitor.json.checker import Reading, ShapeChecker
from vidas.monitor.json.learning import ShapeLearner
from vidas.monitor.json.paths import (
    callback_of,
    document_of,
    is_of_scripts,
    move_of,
    path_of,
    query_for,
    sample_of,
    shortened,
    texts_of,
)
from vidas.monitor.json.review import JsonReview, Suspect
from vidas.monitor.json.spider_code import SpiderCode
from vidas.monitor.json.stats import PathStats, describe_change
from vidas.monitor.page import KEPT_ITEMS, Anomaly, CallbackTrace, PageCheck, QueryUse
from vidas.monitor.repairs import Mode, Repair
from vidas.monitor.run import Run, SiteState
from vidas.monitor.summary import CallbackSummary, PageCount, RepairSummary
from vidas.monitor.trial import Trials

#: After this many reviews that lead nowhere, a path has to fail ever more often for the next.
_FREE_REVIEWS, _FIRST_PAUSE = 3, 16
#: A review sees fewer than `BATCH` documents if those would have more characters than this.
_BATCH_CHARACTERS = 2_000_000
#: The trial looks for an item's values among this many of a repair's.
_TRIED_VALUES = 500


@dataclass(frozen=True, eq=False)
class JsonCheck(PageCheck):
    """How a callback's known paths stand in a document. The page's `html` is the reply's text."""

    #: The document as it came, and its reading after the plan. The callback may change both.
    value: Any = None
    reading: Reading = field(default_factory=lambda: Reading(None))
    scripts: Scripts | None = None
    values: Mapping[Query, set[str]] = field(default_factory=dict)

    def values_of(self, query: Query) -> set[str]:
        """Return the values that a repaired path gives."""
        return self.values.get(query, set())


class JsonMonitor:
    """Checks one callback's JSON, asks for reviews of what has changed, and takes the results."""

    def __init__(
        self, name: str, state: SiteState, run: Run, takes_first: Callable[[], bool]
    ) -> None:
        """`name` is the one that the callback's paths are kept under.

        `takes_first` returns whether the callback reads only a page's first block of JSON-LD.
        """
        queries = state.baseline.queries if state.baseline else {}
        self.callback, self.in_scripts = name, is_of_scripts(name)
        self._state, self._run, self._code = state, run, SpiderCode(name, run)
        self._known = {known.query: known for known in queries.get(name, ())}
        #: The paths that the spider's edit has left behind.
        self._left = self._left_by_edit() if state.edit(run) else {}
        self._known = {q: known for q, known in self._known.items() if q not in self._left}
        self._checker = ShapeChecker(run.watched(self._known.values()), self._code.reads)
        self._checker.repairs += (
            repair
            for repair in filter(self._is_own, state.repairs)
            if not repair.doubt or repair.is_withdrawn or repair in state.accepted
        )
        self._takes_first = takes_first
        self.trials = Trials(list(self._checker.known.values()), state.accepted, run.mode)
        self.learner = ShapeLearner(self._code, in_scripts=self.in_scripts)
        #: The repairs made in this run, each with the number of documents that it was made from.
        self.made: dict[Repair, int] = {}
        #: Goes up whenever a document might be checked with another result than before.
        self.version = 0
        #: What a document has had too much of, if anything.
        self.limit = ""
        self._stats, self._numbers = PathStats(), count()
        self._suggestions: dict[Query, Repair] = {}
        self._suspects: dict[int, Suspect] = {}
        self._reviewed = deque[Suspect](maxlen=BATCH)
        self._reviewed_numbers = deque[int](maxlen=1024)
        self._working: set[Query] = set()
        self._fruitless: Counter[Query] = Counter()
        self._pauses: Counter[Query] = Counter()
        self._old_keys: dict[Query, set[str]] = {}
        self._old_values: dict[str, Any] = {}
        #: The latest reply that led nowhere and came too late to be learned from.
        self._end: Page | None = None

    def _left_by_edit(self) -> dict[Query, KnownQuery]:
        left: dict[Query, KnownQuery] = {}
        repairs = [repair for repair in self._state.repairs if repair.callback == self.callback]
        for query, known in self._known.items():
            moves = [move_of(repair) for repair in repairs if repair.query == query]
            if query.parent in left or self._code.has_left(known, moves):
                left[query] = known
        return left

    def _is_own(self, repair: Repair) -> bool:
        return repair.callback == self.callback and repair.query in self._checker.known

    @property
    def has_paths(self) -> bool:
        """Whether there is anything to check in a document."""
        return bool(self._checker.known)

    @property
    def wants_documents(self) -> bool:
        """Whether there is anything to check or to learn in another document."""
        return self.has_paths or self.learner.wants_more or bool(self.learner.mapping.sent)

    def check(self, page: Page, value: Any = None) -> JsonCheck:
        """Return how the paths stand in a reply with this `value`, or in a page's scripts."""
        scripts = self._scripts_of(page) if self.in_scripts and self.has_paths else None
        value = scripts.value if scripts else value
        check = self._checked(JsonCheck(page, next(self._numbers), value=value, scripts=scripts))
        self._pauses -= Counter(check.anomalies.keys())
        return check

    def _scripts_of(self, page: Page) -> Scripts:
        """Return a page's scripts. JSON-LD whose type the spider ignores keeps its usual key."""
        scripts = Scripts(page.html, takes_first=self._takes_first())
        usual = [str(path[0]) for path in map(path_of, self._checker.known) if len(path) == 1]
        for name in (name for name in usual if name not in scripts.value):
            if name == place_of(name) or self._code.mentions(name.partition(":")[2]):
                continue
            for other in (
                n for n in scripts.value if place_of(n) == place_of(name) and n not in usual
            ):
                failed = self._checker.read({name: scripts.value[other]}).failed
                if not any(
                    self._known[q].usual.is_required and len(path_of(q)) > 1 for q in failed
                ):
                    scripts.rename(other, name)
                    break
        return scripts

    def check_again(self, earlier: JsonCheck) -> JsonCheck:
        """Return the check of a held document after a review, which may have been of others."""
        return self._checked(earlier)

    def _checked(self, check: JsonCheck) -> JsonCheck:
        reading, plan = self._checker.read_repaired(check.value)
        anomalies = {}
        for query in reading.failed:
            new_keys = self._new_keys(query, reading)
            if self._is_required(query) or reading.failed[query] is Presence.RETYPED:
                anomalies[query] = Anomaly.MISSING
            elif new_keys:  # Otherwise it is a key that is only not there today.
                anomalies[query] = Anomaly.LACKING
            if query in anomalies and query not in self._stats.changes:
                self._stats.changes[query] = describe_change(query, reading, new_keys)
        if not plan:
            self._working |= reading.held
        values = {query: self._values(query, reading) for query in plan}
        check = replace(check, reading=reading, plan=plan, anomalies=anomalies, values=values)
        self._suspects.pop(check.number, None)
        is_due = any(not self._pauses[query] for query in anomalies)
        if is_due and check.number not in self._reviewed_numbers:
            self._keep(check)
        return check

    def _is_required(self, query: Query) -> bool:
        """Return whether a path is in every document. A cursor that has led on may well end."""
        known = self._known[query]
        is_cursor = known.path and known.path.is_sent and not rows_of(path_of(query))
        return known.usual.is_required and not (is_cursor and query in self._working)

    def _values(self, query: Query, reading: Reading) -> set[str]:
        found = collect([reading.value], path_of(query))[:_TRIED_VALUES]
        return {*texts_of(found), *("" for value in found if isinstance(value, dict | list))}

    def _new_keys(self, query: Query, reading: Reading) -> set[str]:
        """Return the keys beside a failed path that its samples do not have."""
        if query not in self._old_keys:
            digests = self._state.samples.keys() & self._known[query].samples
            for digest in digests - self._old_values.keys():
                self._old_values[digest] = document_of(self._state.samples[digest]).value
            old = collect(map(self._old_values.get, digests), parent_of(path_of(query)))
            self._old_keys[query] = _keys_of(old)
        return _keys_of(reading.holders[query]) - self._old_keys[query]

    def _keep(self, check: JsonCheck) -> None:
        try:
            document, text = shortened(Document(check.page.url, check.value))
        except TooComplexError as error:
            self.limit = str(error)
            return
        text, failed = check.page.html if self.in_scripts else text, frozenset(check.anomalies)
        self._suspects[check.number] = Suspect(check.number, document, text, failed)
        if len(self._suspects) > 2 * BATCH:
            del self._suspects[next(iter(self._suspects))]

    def should_hold(self, check: JsonCheck) -> bool:
        """Return whether a review may yet change what this document gives."""
        is_open = self._run.mode is Mode.APPLY and check.number not in self._reviewed_numbers
        return is_open and not self.limit and any(not self._pauses[q] for q in check.anomalies)

    @property
    def has_batch(self) -> bool:
        """Whether enough suspect documents have gathered for a review."""
        return len(self._suspects) >= BATCH

    def take_job(self, *, is_last: bool = False) -> JsonReview | None:
        """Return the review that the suspect documents so far call for, if any."""
        # The first ones are likeliest to have the records of the samples.
        suspects = list(self._suspects.values())[:BATCH]
        while len(suspects) > 1 and sum(len(each.text) for each in suspects) > _BATCH_CHARACTERS:
            suspects.pop()
        for suspect in suspects:
            del self._suspects[suspect.number]
        if not suspects:
            return None
        return JsonReview(
            callback=self.callback,
            run=self._run,
            known=self._checker.known,
            samples=self._state.samples,
            suspects=tuple(suspects),
            working=frozenset(self._working),
            rejected=tuple(filter(self._is_own, self._state.rejected)),
        )

    def adopt(self, job: JsonReview, result: tuple[Repair, ...]) -> None:
        """Take in the result of a review."""
        self.version += 1
        self._reviewed += job.suspects
        self._reviewed_numbers += (suspect.number for suspect in job.suspects)
        in_use = {repair.key for repair in self._checker.repairs}
        mended = set[Query]()
        for repair in (repair for repair in result if repair.key not in in_use):
            if repair.doubt:
                self._suggestions[repair.query] = repair
            else:
                self._checker.repairs.append(repair)
                self.made[repair] = len(job.suspects)
                self._suggestions.pop(repair.query, None)
                mended.update(repair.query.lineage)
        for query in job.failed - mended:
            self._fruitless[query] += 1
            if (over := self._fruitless[query] - _FREE_REVIEWS) >= 0:
                self._pauses[query] = _FIRST_PAUSE * 2 ** min(over, 20)
        if mended:
            self._suspects.clear()

    def receive(self, repair: Repair) -> None:
        """Take over a repair that another worker has made. Among equals, this one's come first."""
        if self._is_own(repair):
            self._checker.repairs.insert(0, repair)
            self._suspects.clear()
            self.version += 1

    def start_page(self, check: JsonCheck) -> tuple[CallbackTrace, str | None]:
        """Count a document that is going to its callback, and return its text if it is repaired."""
        stats, url = self._stats, check.page.url
        stats.pages += 1
        applied: dict[Query, Repair] = {}
        for query, repair in check.plan.items():
            above = (step in applied for step in query.lineage[:-1] if step in check.plan)
            if self.trials.applies(repair) and all(above):
                applied[query] = repair
        text, refused = self._repaired(check, list(applied.values())) if applied else (None, {})
        for query, repair in check.plan.items():
            stats.fitted[repair] += 1
            if query in applied and text:
                stats.touched[repair].add(url)
            if query in refused or (query in applied and not text):
                stats.failures[query, Anomaly.MISSING].add(url)
        for link in sorted(set[str]().union(*refused.values())):
            stats.refused.add(link)
        for query, anomaly in check.anomalies.items():
            stats.failures[query, anomaly].add(url)
        stats.held.update(check.reading.held)
        if not (check.plan or self.learner.wants_more):
            stats.absences.update({q: len(rows) for q, rows in check.reading.holders.items()})
        uses = {query: QueryUse(repair.source) for query, repair in applied.items() if text}
        return CallbackTrace(applied, uses), text

    def _repaired(
        self, check: JsonCheck, repairs: list[Repair]
    ) -> tuple[str | None, dict[Query, set[str]]]:
        try:
            value = check.scripts.value if check.scripts else read_exactly(check.page.html)
            restored, refused = self._checker.restore(value, check.page.url, repairs)
            if not check.scripts:
                return write(restored), refused
            whole = (move for move in map(move_of, repairs) if len(move.old) == len(move.new) == 1)
            renamed = {str(move.old[0]): str(move.new[0]) for move in whole}
            return check.scripts.rewritten(restored, renamed), refused
        except RecursionError:
            return None, {}

    def learns_from(self, check: JsonCheck) -> bool:
        """Return whether the baseline may learn from a document."""
        return self.learner.wants_more and not check.plan

    def end_page(self, check: JsonCheck, trace: CallbackTrace) -> None:
        """Take in what the callback did with a document."""
        self.trials.leave(check, trace)
        self._stats.raised += bool(trace.error)
        self._stats.idle += not trace.has_output
        # A reply that gave nothing may be an error, or part of a login.
        if self.learns_from(check) and trace.has_output and not trace.error:
            try:
                self._learn(check, trace)
            except TooComplexError as error:
                self.limit = str(error)
                self.learner.stop()
        elif not (check.plan or trace.requests or trace.error or self.in_scripts):
            self._end = check.page

    def _learn(self, check: JsonCheck, trace: CallbackTrace) -> None:
        page = check.page
        if self.in_scripts:
            value = (check.scripts or Scripts(page.html, takes_first=self._takes_first())).value
            if not any(map(self._code.finds_script, value)):
                self.learner.skip()
                return
        else:
            try:  # Again, as the callback may have changed what it was given.
                value = json.loads(page.html, strict=False)
            except ValueError:
                self.learner.skip()
                return
            except RecursionError:
                raise TooComplexError(TOO_DEEP) from None
        output = PageOutput(
            callback=callback_of(self.callback),
            items=tuple(trace.items[:KEPT_ITEMS]),
            item_count=trace.item_count,
            has_requests=bool(trace.requests),
        )
        self.learner.add(Document(page.url, value), trace, None if self.in_scripts else output)

    def summary(self) -> CallbackSummary:
        """Return all that was seen of the callback's JSON, once the crawl has ended."""
        stats, failures = self._stats, self.trials.close()
        repairs = tuple(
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
        if self._end and self.learner.mapping.sent:
            with suppress(ValueError, RecursionError, TooComplexError):
                value = json.loads(self._end.html, strict=False)
                self.learner.add_end(Document(self._end.url, value))
        idle_share = round((stats.idle + 0.5) / (stats.pages + 1), 3)
        learned = self.learner.learned(self._known, stats.absences, idle_share)
        repaired = {use.repair.query for use in repairs} | self._suggestions.keys()
        carried = set(map(query_for, self.learner.mapping.carried))
        queries = stats.summaries(self._known, learned, repaired, carried)
        left = stats.summaries(
            {q: k for q, k in self._left.items() if q not in learned}, {}, (), ()
        )
        shown = self._reviewed or list(self._suspects.values())[:BATCH]
        return CallbackSummary(
            pages=stats.pages,
            raised=stats.raised,
            queries=(*queries, *(replace(entry, ran=0) for entry in left)),
            repairs=repairs,
            suggestions=tuple(self._suggestions.values()),
            refused=stats.refused,
            samples=self.learner.samples,
            reviewed=tuple(map(self._sample_of, shown)),
        )

    def _sample_of(self, suspect: Suspect) -> Sample:
        url, text = suspect.document.url, suspect.text
        return Sample.of(Page(text, url)) if self.in_scripts else sample_of(url, text)


def _keys_of(holders: list[Any]) -> set[str]:
    return set[str]().union(*(holder for holder in holders if isinstance(holder, dict)))
