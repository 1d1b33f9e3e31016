"""The queries behind an incident, and the pages that are kept for an operator to see them on."""

from __future__ import annotations

from vidas.monitor.baseline import Baseline, KnownQuery, Sample
from vidas.monitor.callback import BATCH
from vidas.monitor.finding import query_subject
from vidas.monitor.incidents import ACCESS_CAUSES, Group, OpenIncident
from vidas.monitor.summary import CallbackSummary, SiteSummary


def queries_in(baseline: Baseline, incident: OpenIncident) -> list[tuple[str, KnownQuery]]:
    """Each after its callback: those that it is about, those under them, and those that feed its other fields."""
    queries = [
        (callback, known)
        for callback, its_queries in baseline.queries.items()
        for known in its_queries
    ]
    named = [
        (callback, known)
        for callback, known in queries
        if any(query_subject(callback, step) in incident.subjects for step in known.query.lineage)
    ]
    if incident.cause in ACCESS_CAUSES:  # A wall empties fields whose queries are sound.
        return named
    unexplained = incident.fields.difference(*(known.fields for _, known in named))
    return named + [
        (callback, known) for callback, known in queries if unexplained.intersection(known.fields)
    ]


def pages_for(
    group: Group, baseline: Baseline, account: SiteSummary
) -> dict[str, tuple[Sample, ...]]:
    """By callback. One that this run has no page of is left out, and keeps those of an earlier run."""
    incident = OpenIncident(
        0, group.cause, frozenset(f.subject for f in group.findings), frozenset(group.fields)
    )
    callbacks = {
        callback for callback, _ in queries_in(baseline, incident)
    } & account.callbacks.keys()
    return {
        callback: pages for callback in callbacks if (pages := _pages(account.callbacks[callback]))
    }


def _pages(seen: CallbackSummary) -> tuple[Sample, ...]:
    """Values may be wrong without any one page looking odd, and then the first pages of the run have to do."""
    return seen.reviewed or tuple(seen.samples.values())[:BATCH]
