"""What a worker saw, as plain data. A run is judged on the sum of its workers' summaries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from vidas.documents.query import Query
from vidas.monitor.baseline import Count, KnownQuery, Sample
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending
from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.profile import Profile

_TROUBLES = (Symptom.BLOCKED, Symptom.UNREACHABLE, Symptom.RAISED)
_REFUSALS = frozenset({401, 402, 403, 407, 429, 451})


@dataclass(slots=True)
class _Trouble:
    count: int = 0
    last_request: int = 0
    examples: list[Example] = field(default_factory=list)


def symptom_of(status: int) -> Symptom | None:
    return (
        Symptom.BLOCKED if status in _REFUSALS else Symptom.UNREACHABLE if status >= 400 else None
    )


@dataclass(slots=True)
class Traffic:
    #: How many items of each kind.
    kinds: dict[str, int] = field(default_factory=dict)
    requests: int = 0
    troubles: dict[Symptom, _Trouble] = field(
        default_factory=lambda: {symptom: _Trouble() for symptom in _TROUBLES}
    )

    def __add__(self, other: Traffic) -> Traffic:
        total = Traffic(
            dict(Counter(self.kinds) + Counter(other.kinds)), self.requests + other.requests
        )
        for symptom, trouble in total.troubles.items():
            for part in (part for part in (self, other) if part.troubles[symptom].count):
                its = part.troubles[symptom]
                trouble.count += its.count
                trouble.last_request = max(
                    trouble.last_request, its.last_request + total.requests - part.requests
                )
                trouble.examples = (trouble.examples + its.examples)[:3]
        return total

    def note(self, symptom: Symptom, what: str, url: str) -> None:
        trouble = self.troubles[symptom]
        trouble.count += 1
        trouble.last_request = self.requests
        if len(trouble.examples) < 3:
            trouble.examples.append(Example(what, url))

    @property
    def items(self) -> int:
        return sum(self.kinds.values())

    @property
    def count(self) -> Count:
        blocked, unreachable, raised = (trouble.count for trouble in self.troubles.values())
        return Count(
            items=dict(self.kinds),
            requests=self.requests,
            failed=blocked + unreachable,
            raised=raised,
        )


K = TypeVar("K")


@dataclass(slots=True)
class PageCount:
    """A count of pages, with the addresses of the first ones."""

    limit: int = 3
    count: int = 0
    urls: list[str] = field(default_factory=list)

    def add(self, url: str) -> None:
        self.count += 1
        if len(self.urls) < self.limit:
            self.urls.append(url)


@dataclass(frozen=True, slots=True, kw_only=True)
class QuerySummary:
    query: Query
    source: str
    #: On how many pages the callback could have run it, and did.
    reached: int
    ran: int
    #: In how many places it was tried, and found something.
    scopes: int
    filled: int
    #: The pages on which it was odd when the callback ran it, with no repair in its place.
    missing: PageCount
    lacking: PageCount
    different: PageCount
    #: What the next baseline knows of it, if it turns out to be sound.
    taught: KnownQuery | None
    #: Whether its values may be on their way into any request, perhaps one that another worker sends.
    may_be_sent: bool

    def __add__(self, other: QuerySummary) -> QuerySummary:
        taught = (
            (self.taught or other.taught)
            if self.ran >= other.ran
            else (other.taught or self.taught)
        )
        may_post = any(known.may_post for known in (self.taught, other.taught) if known)
        return QuerySummary(
            query=self.query,
            source=self.source if self.ran else other.source,
            reached=self.reached + other.reached,
            ran=self.ran + other.ran,
            scopes=self.scopes + other.scopes,
            filled=self.filled + other.filled,
            missing=_pages(self.missing, other.missing),
            lacking=_pages(self.lacking, other.lacking),
            different=_pages(self.different, other.different),
            taught=replace(taught, may_post=may_post) if taught else None,
            may_be_sent=self.may_be_sent or other.may_be_sent,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairSummary:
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

    @property
    def key(self) -> object:
        """Workers that meet a change at the same time each make the same repair."""
        return self.id or (self.repair.query, self.repair.replacement, self.repair.misread)

    def __add__(self, other: RepairSummary) -> RepairSummary:
        return replace(
            self,
            is_applied=self.is_applied and other.is_applied,
            made_from=self.made_from + other.made_from,
            fitted=self.fitted + other.fitted,
            touched=_pages(self.touched, other.touched),
            failure=self.failure or other.failure,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class CallbackSummary:
    pages: int
    raised: int
    #: Each after the query that it runs under.
    queries: tuple[QuerySummary, ...]
    repairs: tuple[RepairSummary, ...]
    #: Pages to learn from, by digest, and the last odd ones that were reviewed.
    samples: dict[str, Sample]
    reviewed: tuple[Sample, ...]
    #: The repairs that fell short of proof.
    suggestions: tuple[Repair, ...] = ()
    #: The links that repairs led to and the rule for links refused.
    refused: PageCount = field(default_factory=PageCount)

    @property
    def by_query(self) -> dict[Query, QuerySummary]:
        return {entry.query: entry for entry in self.queries}

    def idle(self) -> set[Query]:
        """The queries that had their chance to run and did not, with those under them."""
        idle = {entry.query for entry in self.queries if entry.reached and not entry.ran}
        return {entry.query for entry in self.queries if idle.intersection(entry.query.lineage)}

    def __add__(self, other: CallbackSummary) -> CallbackSummary:
        return CallbackSummary(
            pages=self.pages + other.pages,
            raised=self.raised + other.raised,
            queries=_merged((*self.queries, *other.queries), lambda entry: entry.query),
            repairs=_merged((*self.repairs, *other.repairs), lambda entry: entry.key),
            samples=self.samples | other.samples,
            reviewed=max(self.reviewed, other.reviewed, key=len),
            suggestions=(*self.suggestions, *other.suggestions),
            refused=_pages(self.refused, other.refused),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemSummary:
    """One kind of item. Each worker verifies its own, and the one that saw the most speaks for the rest."""

    items: int
    profile: Profile
    alarms: tuple[Alarm, ...]
    #: The fields with too few values to judge.
    unjudged: frozenset[str]
    #: By field, in about how many of the items it had a value.
    filled: dict[str, float]

    def __add__(self, other: ItemSummary) -> ItemSummary:
        larger, smaller = (
            (self, other) if self.profile.items >= other.profile.items else (other, self)
        )
        named = {alarm.field for alarm in larger.alarms}
        return ItemSummary(
            items=self.items + other.items,
            profile=larger.profile,
            alarms=(
                *larger.alarms,
                *(alarm for alarm in smaller.alarms if alarm.field not in named),
            ),
            unjudged=self.unjudged & other.unjudged,
            filled=_summed(self.filled, other.filled),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteSummary:
    traffic: Traffic = field(default_factory=Traffic)
    callbacks: dict[str, CallbackSummary] = field(default_factory=dict)
    #: Also those of the baseline that did not come.
    kinds: dict[str, ItemSummary] = field(default_factory=dict)
    #: The fields that had a value in any item.
    filled: frozenset[str] = frozenset()
    #: Whether the spider sent anything but GET requests.
    posts: bool = False

    @property
    def is_uneventful(self) -> bool:
        """Whether there were no items, and nothing went wrong that would explain it."""
        count = self.traffic.count
        is_odd = any(
            seen.repairs
            or any(entry.missing.count or entry.different.count for entry in seen.queries)
            for seen in self.callbacks.values()
        )
        return not (count.items or count.failed or count.raised or is_odd)

    def __add__(self, other: SiteSummary) -> SiteSummary:
        return SiteSummary(
            traffic=self.traffic + other.traffic,
            callbacks=_summed(self.callbacks, other.callbacks),
            kinds=_summed(self.kinds, other.kinds),
            filled=self.filled | other.filled,
            posts=self.posts or other.posts,
        )


def add_up(parts: Iterable[Mapping[str, SiteSummary]]) -> dict[str, SiteSummary]:
    """Workers' accounts, each by site, as one."""
    total: dict[str, SiteSummary] = {}
    for part in parts:
        total = _summed(total, part)
    return total


def fill_rates(accounts: Iterable[SiteSummary]) -> dict[str, float]:
    """By field, the share of items that had a value, among the kinds that have the field."""
    filled: dict[str, float] = {}
    items: dict[str, float] = {}
    for kind in (kind for account in accounts for kind in account.kinds.values() if kind.items):
        filled = _summed(filled, kind.filled)
        items = _summed(items, dict.fromkeys(kind.filled, kind.items))
    return {name: round(filled[name] / items[name], 3) for name in filled}


S = TypeVar("S", float, QuerySummary, RepairSummary, CallbackSummary, ItemSummary, SiteSummary)


def _summed(one: Mapping[K, S], other: Mapping[K, S]) -> dict[K, S]:
    return {
        **one,
        **{key: one[key] + value if key in one else value for key, value in other.items()},
    }


def _merged(entries: Iterable[S], key: Callable[[S], object]) -> tuple[S, ...]:
    merged: dict[object, S] = {}
    for entry in entries:
        name = key(entry)
        merged[name] = merged[name] + entry if name in merged else entry
    return tuple(merged.values())


def _pages(one: PageCount, other: PageCount) -> PageCount:
    limit = max(one.limit, other.limit)
    return PageCount(limit, one.count + other.count, (one.urls + other.urls)[:limit])


@dataclass(frozen=True, slots=True, kw_only=True)
class WorkerSummary:
    ending: Ending
    #: Scrapy's reason for closing, or what stopped vidas.
    reason: str
    #: Whether vidas itself failed, so that items went unchecked.
    has_failed: bool = False
    #: Whether it visited sites past the limit, which are in no account.
    has_unwatched: bool = False
    #: By site.
    accounts: dict[str, SiteSummary] = field(default_factory=dict)

    @property
    def is_idle(self) -> bool:
        """Whether it found nothing to do."""
        return not (self.has_failed or self.has_unwatched) and all(
            a.is_uneventful for a in self.accounts.values()
        )


def combine(parts: Sequence[WorkerSummary]) -> WorkerSummary:
    """A run, from its workers' parts in the order in which they ended."""
    endings = {part.ending for part in parts}
    if parts[-1].ending is Ending.INTERRUPTED:
        ending = Ending.INTERRUPTED
    elif Ending.STOPPED in endings:
        ending = Ending.STOPPED
    else:  # The others may have done the work of one that left early, or it may have cleared their queue.
        ending = Ending.FINISHED if endings == {Ending.FINISHED} else Ending.LIMITED
    telling = max(
        reversed(parts), key=lambda part: (part.has_failed, part.ending is not Ending.FINISHED)
    )
    has_unwatched = any(part.has_unwatched for part in parts)
    return replace(
        telling,
        ending=ending,
        has_unwatched=has_unwatched,
        accounts=add_up(p.accounts for p in parts),
    )
