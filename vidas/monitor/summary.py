"""What a worker saw, as plain data. A run is judged on the sum of its workers' summaries.

Workers pass their summaries through the store, so these classes' fields are a file format.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TypeVar

from vidas.documents.query import Query
from vidas.documents.query_profile import QueryProfile
from vidas.monitor.baseline import KnownQuery, RunSize, Sample
from vidas.monitor.exceptions import Raised
from vidas.monitor.forms.changes import FormsSummary
from vidas.monitor.lost_requests import LostRequests
from vidas.monitor.pipelines import PipelineLosses
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending
from vidas.monitor.violations import ViolationCounts
from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.profile import Profile

_TROUBLES = (Symptom.BLOCKED, Symptom.UNREACHABLE, Symptom.RAISED)
_REFUSALS = frozenset({401, 402, 403, 407, 429, 451})
_EXAMPLES = 3


def symptom_of(status: int) -> Symptom | None:
    """Return the trouble that an HTTP status stands for, if any."""
    if status in _REFUSALS:
        return Symptom.BLOCKED
    return Symptom.UNREACHABLE if status >= 400 else None


@dataclass(slots=True)
class _Trouble:
    """The requests that had one kind of trouble."""

    count: int = 0
    #: How many requests had been made when the last of them came.
    last_request: int = 0
    examples: list[Example] = field(default_factory=list)


@dataclass(slots=True)
class Traffic:
    """The counts of a site's items, requests, failed requests and exceptions."""

    #: How many items of each kind.
    kinds: dict[str, int] = field(default_factory=dict)
    requests: int = 0
    troubles: dict[Symptom, _Trouble] = field(
        default_factory=lambda: {symptom: _Trouble() for symptom in _TROUBLES}
    )
    #: Whether a page said in words that it has nothing to list.
    says_empty: bool = False
    lost: LostRequests = field(default_factory=LostRequests)
    pipelines: PipelineLosses = field(default_factory=PipelineLosses)
    #: For each callback that raised, its first exception.
    exceptions: dict[str, Raised] = field(default_factory=dict)

    def note(self, symptom: Symptom, what: str, url: str) -> None:
        """Count a request that was blocked, failed or ended in an exception."""
        trouble = self.troubles[symptom]
        trouble.count += 1
        trouble.last_request = self.requests
        if len(trouble.examples) < _EXAMPLES:
            trouble.examples.append(Example(what, url))

    @property
    def items(self) -> int:
        """Return the number of items of all kinds."""
        return sum(self.kinds.values())

    @property
    def is_declared_empty(self) -> bool:
        """Return whether there are no items, and a page said that it has nothing to list."""
        return self.says_empty and not self.items

    @property
    def size(self) -> RunSize:
        """Return the counts that a baseline keeps."""
        blocked, unreachable, raised = (self.troubles[symptom].count for symptom in _TROUBLES)
        return RunSize(
            items=dict(self.kinds),
            requests=self.requests,
            failed=blocked + unreachable,
            raised=raised,
            lost=self.lost.counts,
            dropped=self.pipelines.counts(Symptom.DROPPED),
            failed_items=sum(self.pipelines.counts(Symptom.FAILED).values()),
        )

    def __add__(self, other: Traffic) -> Traffic:
        total = Traffic(_summed(self.kinds, other.kinds), self.requests + other.requests)
        total.says_empty = self.says_empty or other.says_empty
        total.lost = self.lost + other.lost
        total.pipelines = self.pipelines + other.pipelines
        total.exceptions = other.exceptions | self.exceptions
        for symptom, trouble in total.troubles.items():
            for worker, elsewhere in ((self, other), (other, self)):
                own = worker.troubles[symptom]
                if own.count:
                    trouble.count += own.count
                    # It stays as near to the end of the run as it was to the end of its worker.
                    last_request = own.last_request + elsewhere.requests
                    trouble.last_request = max(trouble.last_request, last_request)
                    trouble.examples = (trouble.examples + own.examples)[:_EXAMPLES]
        return total


@dataclass(slots=True)
class PageCount:
    """A count of pages, with the URLs of the first ones."""

    limit: int = _EXAMPLES
    count: int = 0
    urls: list[str] = field(default_factory=list)

    def add(self, url: str) -> None:
        """Count one more page."""
        self.count += 1
        if len(self.urls) < self.limit:
            self.urls.append(url)

    def __add__(self, other: PageCount) -> PageCount:
        limit = max(self.limit, other.limit)
        return PageCount(limit, self.count + other.count, (self.urls + other.urls)[:limit])


@dataclass(frozen=True, slots=True, kw_only=True)
class QuerySummary:
    """What one query found."""

    query: Query
    source: str
    #: On how many pages the callback could have run it, and did.
    reached: int
    ran: int
    #: In how many places it was tried, and found something.
    scopes: int
    filled: int
    #: The pages on which it had an anomaly when the callback ran it, with no repair in its place.
    missing: PageCount
    lacking: PageCount
    different: PageCount
    #: What the next baseline knows of it, if it turns out to be sound.
    taught: KnownQuery | None
    #: Whether its values may be on their way into any request, even one of another worker.
    may_be_sent: bool
    #: What has become of a JSON path that failed, in words.
    change: str = ""
    #: Its known profile, with the records that repairs gave in this run.
    under_repair: QueryProfile | None = None

    def __add__(self, other: QuerySummary) -> QuerySummary:
        busier, quieter = (self, other) if self.ran >= other.ran else (other, self)
        learned = [known for known in (busier.taught, quieter.taught) if known]
        may_post = any(known.may_post for known in learned)
        return QuerySummary(
            query=self.query,
            source=self.source if self.ran else other.source,
            reached=self.reached + other.reached,
            ran=self.ran + other.ran,
            scopes=self.scopes + other.scopes,
            filled=self.filled + other.filled,
            missing=self.missing + other.missing,
            lacking=self.lacking + other.lacking,
            different=self.different + other.different,
            taught=replace(learned[0], may_post=may_post) if learned else None,
            may_be_sent=self.may_be_sent or other.may_be_sent,
            change=self.change or other.change,
            under_repair=busier.under_repair or quieter.under_repair,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairSummary:
    """How one repair was used."""

    repair: Repair
    #: None if it was made in this run.
    id: int | None
    is_applied: bool
    #: How many pages it was made from in this run.
    made_from: int
    #: How many pages it fitted, and those on which it answered.
    fitted: int = 0
    touched: PageCount
    #: Why it failed its trial in this run, if it did.
    failure: str = ""

    def __add__(self, other: RepairSummary) -> RepairSummary:
        return replace(
            self,
            is_applied=self.is_applied and other.is_applied,
            made_from=self.made_from + other.made_from,
            fitted=self.fitted + other.fitted,
            touched=self.touched + other.touched,
            failure=self.failure or other.failure,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class CallbackSummary:
    """What happened on the pages of one callback."""

    pages: int
    raised: int
    #: Each after the query that it runs under.
    queries: tuple[QuerySummary, ...]
    repairs: tuple[RepairSummary, ...]
    #: Pages to learn from, by digest, and the last ones that the repair engine was given.
    samples: dict[str, Sample]
    reviewed: tuple[Sample, ...]
    #: The repairs that fell short of proof.
    suggestions: tuple[Repair, ...] = ()
    #: The links that repairs led to and the rule for links refused.
    refused: PageCount = field(default_factory=PageCount)
    #: The fields whose known queries show a change of the site, even if they are no longer run.
    changed_fields: frozenset[str] = frozenset()

    def unused_queries(self) -> set[Query]:
        """Return the queries that had their chance to run and did not, with those under them."""
        unused = {entry.query for entry in self.queries if entry.reached and not entry.ran}
        return {entry.query for entry in self.queries if unused.intersection(entry.query.lineage)}

    def __add__(self, other: CallbackSummary) -> CallbackSummary:
        return CallbackSummary(
            pages=self.pages + other.pages,
            raised=self.raised + other.raised,
            queries=_merged(self.queries + other.queries, lambda entry: entry.query),
            # Workers that meet a change at the same time each make the same repair.
            repairs=_merged(self.repairs + other.repairs, lambda use: use.id or use.repair.key),
            samples=self.samples | other.samples,
            reviewed=max(self.reviewed, other.reviewed, key=len),
            suggestions=self.suggestions + other.suggestions,
            refused=self.refused + other.refused,
            changed_fields=self.changed_fields | other.changed_fields,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemSummary:
    """What the verifier made of one kind of item."""

    items: int
    profile: Profile
    alarms: tuple[Alarm, ...]
    #: The fields with too few values to judge.
    unjudged: frozenset[str]
    #: By field, in about how many of the items it had a value.
    filled: dict[str, float]

    def __add__(self, other: ItemSummary) -> ItemSummary:
        # Each worker verifies its own items, and the one that saw the most speaks for the rest.
        larger, smaller = sorted((self, other), key=lambda seen: seen.profile.items, reverse=True)
        alarmed = {alarm.field for alarm in larger.alarms}
        further = tuple(alarm for alarm in smaller.alarms if alarm.field not in alarmed)
        return ItemSummary(
            items=self.items + other.items,
            profile=larger.profile,
            alarms=larger.alarms + further,
            unjudged=self.unjudged & other.unjudged,
            filled=_summed(self.filled, other.filled),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteSummary:
    """All that was seen of one site."""

    traffic: Traffic = field(default_factory=Traffic)
    callbacks: dict[str, CallbackSummary] = field(default_factory=dict)
    #: By kind of item, also for the baseline's kinds that did not come.
    kinds: dict[str, ItemSummary] = field(default_factory=dict)
    #: The fields that had a value in any item.
    filled: frozenset[str] = frozenset()
    #: Whether the spider sent anything but GET requests.
    posts: bool = False
    #: For each callback that runs no query, a sample of what it reads.
    replies: dict[str, Sample] = field(default_factory=dict)
    violations: ViolationCounts = field(default_factory=ViolationCounts)
    forms: FormsSummary = field(default_factory=FormsSummary)

    @property
    def is_uneventful(self) -> bool:
        """Return whether there were no items, and nothing went wrong that would explain it."""
        size = self.traffic.size
        has_anomaly = any(
            seen.repairs or any(q.missing.count or q.different.count for q in seen.queries)
            for seen in self.callbacks.values()
        )
        return not (size.items or size.failed or size.raised or has_anomaly)

    def __add__(self, other: SiteSummary) -> SiteSummary:
        return SiteSummary(
            traffic=self.traffic + other.traffic,
            callbacks=_summed(self.callbacks, other.callbacks),
            kinds=_summed(self.kinds, other.kinds),
            filled=self.filled | other.filled,
            posts=self.posts or other.posts,
            replies=other.replies | self.replies,
            violations=self.violations + other.violations,
            forms=self.forms + other.forms,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class WorkerSummary:
    """All that one process saw. A run that is not shared has one."""

    ending: Ending
    #: Scrapy's reason for closing, or what stopped vidas.
    reason: str
    #: Whether items went unchecked, as when vidas itself failed.
    has_failed: bool = False
    #: Whether it visited sites past the limit, which have no summary.
    has_unwatched: bool = False
    #: Each site's summary, by domain.
    accounts: dict[str, SiteSummary] = field(default_factory=dict)

    @property
    def is_idle(self) -> bool:
        """Return whether it found nothing to do."""
        is_uneventful = all(site.is_uneventful for site in self.accounts.values())
        return is_uneventful and not (self.has_failed or self.has_unwatched)

    def fill_rates(self) -> dict[str, float]:
        """Return, by field, the share of items with a value, among the kinds that have it."""
        filled, items = defaultdict[str, float](float), Counter[str]()
        kinds = (kind for site in self.accounts.values() for kind in site.kinds.values())
        for kind in (kind for kind in kinds if kind.items):
            for name, count in kind.filled.items():
                filled[name] += count
                items[name] += kind.items
        return {name: round(filled[name] / items[name], 3) for name in filled}


def combine(workers: Sequence[WorkerSummary]) -> WorkerSummary:
    """Return a run's summary, given its workers' in the order in which they ended."""
    endings = {worker.ending for worker in workers}
    if workers[-1].ending is Ending.INTERRUPTED:
        ending = Ending.INTERRUPTED
    elif Ending.STOPPED in endings:
        ending = Ending.STOPPED
    else:
        # The others may have done the work of one that left early, or it may have cleared
        # their queue.
        ending = Ending.FINISHED if endings == {Ending.FINISHED} else Ending.LIMITED
    worst = max(reversed(workers), key=lambda w: (w.has_failed, w.ending is not Ending.FINISHED))
    return replace(
        worst,
        ending=ending,
        has_unwatched=any(worker.has_unwatched for worker in workers),
        accounts=reduce(_summed, (worker.accounts for worker in workers)),
    )


S = TypeVar("S", int, float, QuerySummary, RepairSummary, CallbackSummary, ItemSummary, SiteSummary)


def _summed(one: Mapping[str, S], other: Mapping[str, S]) -> dict[str, S]:
    """Return both mappings as one, with the values under a shared key added."""
    shared = {key: one[key] + other[key] for key in one if key in other}
    return {**one, **other, **shared}


def _merged(entries: Iterable[S], key: Callable[[S], object]) -> tuple[S, ...]:
    """Return the entries, with those that share a key added."""
    merged: dict[object, S] = {}
    for entry in entries:
        name = key(entry)
        merged[name] = merged[name] + entry if name in merged else entry
    return tuple(merged.values())
