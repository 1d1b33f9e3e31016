"""Updating the baseline, after a run or after a decision on an incident."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import copysign
from operator import itemgetter

from vidas.documents.query import Query
from vidas.monitor.alarms import PARTIAL, count_subject, field_subject, query_subject
from vidas.monitor.baseline import Baseline, Count, KnownQuery
from vidas.monitor.incidents import Group, OpenIncident
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending
from vidas.monitor.summary import Traffic
from vidas.monitor.verdict import Outcome
from vidas.verify.alarm import Symptom
from vidas.verify.checks import Check
from vidas.verify.items import text_of
from vidas.verify.profile import SAMPLE_SIZE, FieldProfile, FieldStats, Profile, merge

#: A wrong encoding touches every field, though it shows only in those with accents.
_TAINTING = PARTIAL | {Symptom.GARBLED}
_TRIAL_ITEMS = 30


def next_baseline(outcome: Outcome) -> Baseline | None:
    """None if the run teaches nothing. A field or query with a finding stays as it was, even if it was mended."""
    old = outcome.baseline
    is_first = outcome.memory.baseline is None
    if outcome.ending is Ending.INTERRUPTED or outcome.symptoms & _TAINTING:
        return None
    if not outcome.traffic.items and (is_first or outcome.findings):
        return None
    damaged = {field for finding in outcome.findings for field in finding.fields}
    # A short trial shows too little of an edit, which then stays new to the next run.
    is_edit_seen = outcome.is_edited and (outcome.is_whole or outcome.traffic.items >= _TRIAL_ITEMS)
    counts = {} if is_edit_seen else old.counts
    if outcome.is_whole and outcome.is_mended:
        counts = _added_to(outcome.traffic, counts, outcome.run.arguments)
    return Baseline(
        provisional=is_first or (old.provisional and bool(outcome.findings)),
        code=outcome.run.code if is_first or is_edit_seen else old.code,
        profiles=_profiles(outcome, damaged),
        queries=_queries(outcome, damaged),
        counts=counts,
    )


def _profiles(outcome: Outcome, damaged: set[str]) -> dict[str, Profile]:
    profiles = {} if outcome.is_edited and outcome.is_whole else dict(outcome.baseline.profiles)
    for kind, seen in outcome.account.kinds.items():
        if seen.items:
            old, new = outcome.baseline.profiles.get(kind), seen.profile
            profiles[kind] = (
                merge(old, new, skip=damaged, relearn=outcome.relearn.get(kind, ())) if old else new
            )
    return profiles


def _queries(outcome: Outcome, fields: set[str]) -> dict[str, tuple[KnownQuery, ...]]:
    queries = {
        name: known
        for name, known in outcome.baseline.queries.items()
        if name not in outcome.dropped
    }
    for callback, seen in outcome.account.callbacks.items():
        old = {known.query: known for known in outcome.baseline.queries.get(callback, ())}
        damaged = {f.query for f in outcome.findings if f.query and f.callback == callback}
        damaged |= {query for query, known in old.items() if fields.intersection(known.fields)}
        taught: dict[Query, KnownQuery] = {}
        for query, entry in seen.by_query.items():
            if query in outcome.dropped[callback] or (query.parent and query.parent not in taught):
                continue
            if entry.taught and damaged.isdisjoint(query.lineage):
                may_post = entry.taught.may_post or (entry.may_be_sent and outcome.account.posts)
                taught[query] = replace(entry.taught, may_post=may_post)
            elif query in old:
                taught[query] = replace(old[query], source=entry.source)
        queries[callback] = tuple(taught.values())
    return queries


def forget(baseline: Baseline, incident: OpenIncident, repairs: Collection[Repair]) -> Baseline:
    """`baseline` without what the incident is about, for the next run to learn anew.

    A query with one of the `repairs` stays, as a repair stands in for a known query.
    """
    subjects = incident.subjects - {
        query_subject(repair.callback, repair.query) for repair in repairs
    }
    profiles = {
        kind: merge(
            profile,
            Profile(),
            skip=set(profile.fields) - incident.fields,
            relearn=_about(kind, incident),
        )
        for kind, profile in baseline.profiles.items()
    }
    queries = {
        callback: tuple(
            k
            for k in known
            if subjects.isdisjoint(query_subject(callback, q) for q in k.query.lineage)
        )
        for callback, known in baseline.queries.items()
    }
    is_about_traffic = not PARTIAL.isdisjoint(subjects)
    counts = {
        key: runs for key, runs in baseline.counts.items() if count_subject(key) not in subjects
    }
    return replace(
        baseline, profiles=profiles, queries=queries, counts={} if is_about_traffic else counts
    )


def _about(kind: str, incident: OpenIncident) -> set[str]:
    """The incident's fields. To a profile, the empty path stands for whole records."""
    return {*incident.fields, *([""] if field_subject(kind, "") in incident.subjects else [])}


_FIRST_RUNS, _LAST_RUNS, _ARGUMENTS_KEPT = 3, 7, 100


def _added_to(
    traffic: Traffic, counts: Mapping[str, tuple[Count, ...]], arguments: str
) -> dict[str, tuple[Count, ...]]:
    others = [(key, runs) for key, runs in counts.items() if key != arguments][
        1 - _ARGUMENTS_KEPT :
    ]
    runs = (*counts.get(arguments, ()), traffic.count)
    return {**dict(others), arguments: runs[:_FIRST_RUNS] + runs[_FIRST_RUNS:][-_LAST_RUNS:]}


_Sample = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class PendingUpdate:
    """This class is stored."""

    #: By kind of item, the fields as the run had them.
    profiles: dict[str, Profile] = field(default_factory=dict)
    #: The run's size, under the hash of its arguments. Empty if the run did not finish.
    counts: dict[str, Count] = field(default_factory=dict)

    @property
    def is_outage(self) -> bool:
        """Whether the run failed and gave no items. As normal, that would excuse whatever came after it."""
        return any(
            not count.items and count.failed + count.raised for count in self.counts.values()
        )

    def about(self, group: Group) -> PendingUpdate:
        """Without the fields that the incident has nothing to do with."""
        fields = {*group.fields, *(group.continues.fields if group.continues else ())}
        profiles = {
            kind: replace(
                profile,
                fields={path: own for path, own in profile.fields.items() if path in fields},
            )
            for kind, profile in self.profiles.items()
        }
        return replace(self, profiles=profiles)


def apply_update(
    forgotten: Baseline,
    incident: OpenIncident,
    lesson: PendingUpdate,
    *,
    beside: Baseline | None = None,
) -> Baseline:
    """Fill the gaps that forgetting the incident has left, so that the very next run is checked again.

    The lesson is all that is normal from then on, unless it is put `beside` what was normal before.
    """
    profiles = dict(forgotten.profiles)
    for kind, profile in profiles.items():
        old, new = (
            source.profiles.get(kind, Profile()) if source else Profile()
            for source in (beside, lesson)
        )
        fields = {path: _both(old.fields.get(path), new, path) for path in sorted(incident.fields)}
        profiles[kind] = replace(
            profile,
            fields=profile.fields | {path: own for path, own in fields.items() if own},
            records=new.records
            if field_subject(kind, "") in incident.subjects
            else profile.records,
        )
    counts = dict((beside or forgotten).counts)
    for arguments, count in lesson.counts.items():
        if count_subject(arguments) in incident.subjects or not PARTIAL.isdisjoint(
            incident.subjects
        ):
            counts[arguments] = (
                count,
                *counts.get(arguments, ()),
            )  # The first runs are kept for good.
    return replace(forgotten, profiles=profiles, counts=counts)


def _both(old: FieldProfile | None, run: Profile, path: str) -> FieldProfile | None:
    new = run.fields.get(path)
    if old is None or not run.items:
        return old or new
    tally = new.origin if new else FieldStats(runs=1, items=run.items, longest_gap=run.items)
    return replace(old, origin=_widened(old.origin, tally))


def _widened(old: FieldStats, new: FieldStats) -> FieldStats:
    """A tally to which runs like either are normal: each has half the weight, however many items it had."""
    items = old.items + new.items
    present = round(items * (old.present / old.items + new.present / new.items) / 2)
    filled = round(items * (old.filled / old.items + new.filled / new.items) / 2)
    both = [tally for tally in (old, new) if tally.filled] or [old]
    sample = _blend(old.sample, new.sample)

    def overlaps(of_old: dict[str, int], of_new: dict[str, int]) -> dict[str, int]:
        shares = Counter(
            {path: round(count * len(sample) / len(old.sample)) for path, count in of_old.items()}
        )
        return dict(
            shares
            | Counter(
                {path: round(n * len(sample) / len(new.sample)) for path, n in of_new.items()}
            )
        )

    return FieldStats(
        runs=old.runs + new.runs,
        items=items,
        present=present,
        filled=filled,
        lists=round(filled * min(tally.lists / (tally.filled or 1) for tally in both)),
        unchanged=round(filled * max(tally.unchanged / (tally.filled or 1) for tally in both)),
        longest_streak=max(old.longest_streak, new.longest_streak),
        longest_gap=max(old.longest_gap, new.longest_gap),
        sample=sample,
        starts_with=overlaps(old.starts_with, new.starts_with),
        ends_with=overlaps(old.ends_with, new.ends_with),
    )


def _blend(one: _Sample, other: _Sample) -> _Sample:
    """Values of both sorts in each third, or training would take the step between them for the site's drift."""
    if not (one and other):
        return one or other
    size, share = min(SAMPLE_SIZE, 2 * max(len(one), len(other))), 0.5
    # Of all the signs in values, only this one takes more than half of them to count as how the field is.
    lean = _one_word_share(one) - _one_word_share(other)
    if abs(lean) > 0.5:
        share += copysign(Check.ONE_WORD.ceiling + 0.02 - share, lean)
    quotas = ((one, round(size * share)), (other, size - round(size * share)))
    spread = [
        (at * 3 // quota, own[at * len(own) // quota])
        for own, quota in quotas
        for at in range(quota)
    ]
    return tuple(values for _, values in sorted(spread, key=itemgetter(0)))


def _one_word_share(sample: _Sample) -> float:
    return sum(" " not in text_of(values) for values in sample) / len(sample)
