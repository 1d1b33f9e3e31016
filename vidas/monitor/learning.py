"""The next baseline: what a run teaches, and what an operator can have forgotten."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from vidas.documents.query import Query
from vidas.monitor.baseline import Baseline, KnownQuery
from vidas.monitor.finding import PARTIAL, count_subject, field_subject, query_subject
from vidas.monitor.incidents import OpenIncident
from vidas.monitor.outcome import Outcome
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending
from vidas.verify.alarm import Symptom
from vidas.verify.profile import Profile, merge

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
        counts = outcome.traffic.added_to(counts, outcome.run.arguments)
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
