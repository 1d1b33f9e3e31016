"""Turning findings into incidents: their causes, their pages, and which incidents are over."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from vidas.monitor.alarms import ACCESS, PARTIAL, PIPELINE, Finding
from vidas.monitor.baseline import (
    Baseline,
    KnownQuery,
    Sample,
    count_subject,
    field_subject,
    query_subject,
)
from vidas.monitor.exceptions import Fault
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending
from vidas.monitor.verdict import Assessment
from vidas.verify.alarm import Symptom


class Cause(StrEnum):
    """What is behind an incident."""

    REDESIGN = "redesign"
    FIELD_SWAP = "field-swap"
    FIELD_GONE = "field-gone"
    PAGINATION = "pagination"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"
    SPIDER_ERROR = "spider-error"
    BAD_VALUES = "bad-values"
    MOVED = "moved"
    PIPELINE = "pipeline"
    FORM_CHANGE = "form-change"


_ACCESS_CAUSES = {
    Cause.BLOCKED: Symptom.BLOCKED,
    Cause.UNREACHABLE: Symptom.UNREACHABLE,
    Cause.MOVED: Symptom.REDIRECTED,
}
_FAULTS = {Fault.VALUE: Cause.BAD_VALUES, Fault.STRUCTURE: Cause.REDESIGN}
#: The elements by which a query picks a column.
_CELL = re.compile(r"\b(?:td|th|dd|tr)\b")
#: Where no query tells the cause, the first of these symptoms that a run shows does.
_CAUSES = {
    Symptom.RAISED: Cause.SPIDER_ERROR,
    Symptom.ABSENT: Cause.FIELD_GONE,
    Symptom.EMPTY: Cause.FIELD_GONE,
    Symptom.FEWER: Cause.PAGINATION,
    Symptom.REPEATED: Cause.PAGINATION,
}
#: An incident keeps up to this many of a callback's sample pages.
_SAMPLES_KEPT = 8


@dataclass(frozen=True, slots=True)
class OpenIncident:
    """An open incident, with all the subjects and fields that it has been about."""

    id: int
    cause: Cause
    subjects: frozenset[str]
    fields: frozenset[str] = frozenset()

    def covers(self, finding: Finding) -> bool:
        """Return whether `finding` is about one of the incident's subjects or fields."""
        return finding.subject in self.subjects or not self.fields.isdisjoint(finding.fields)


@dataclass(frozen=True, slots=True)
class Group:
    """The findings that share a cause, and the open incident that they continue, if any."""

    cause: Cause
    findings: tuple[Finding, ...]
    continues: OpenIncident | None = None

    @property
    def subjects(self) -> frozenset[str]:
        """Return the subjects of the findings."""
        return frozenset(finding.subject for finding in self.findings)

    @property
    def fields(self) -> frozenset[str]:
        """Return the fields that the findings affect."""
        return frozenset(field for finding in self.findings for field in finding.fields)


def group_by_cause(
    findings: Sequence[Finding], incidents: Sequence[OpenIncident], *, is_edited: bool = False
) -> list[Group]:
    """Return a run's findings in groups, one for each incident that they open or continue.

    A site that keeps the spider out is one cause, unless the spider sends it a form that no longer
    fits. Whatever else is newly wrong is another.
    """
    groups = []
    access = [finding for finding in findings if finding.symptom in ACCESS]
    if access and not any(finding.spoils_requests for finding in findings):
        # A block page also empties fields, shrinks the run and trips up callbacks.
        unproven = (f for f in findings if f.repair is None or f.repair.doubt)
        explained = [finding for finding in unproven if finding.symptom is not Symptom.GARBLED]
        earlier = next((each for each in incidents if each.cause in _ACCESS_CAUSES), None)
        groups.append(Group(_access_cause(access), tuple(explained), earlier))
        findings = [finding for finding in findings if finding not in explained]
    others = [incident for incident in incidents if incident.cause not in _ACCESS_CAUSES]
    # The key None stands for a new incident.
    members: dict[OpenIncident | None, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.symptom in PARTIAL):
        incident = next((each for each in others if each.covers(finding)), None)
        if incident is None and finding.symptom in PARTIAL:
            # A small run or an exception follows from what else is broken, so it is sorted last.
            broken = (each for each, its in members.items() if not all(f.is_mended for f in its))
            incident = next(broken, None)
        members.setdefault(incident, []).append(finding)
    for incident, found in members.items():
        cause = incident.cause if incident else diagnose(found, is_edited=is_edited)
        groups.append(Group(cause, tuple(found), incident))
    return groups


def _access_cause(findings: Sequence[Finding]) -> Cause:
    # A redirect that ends at a refusal is a block, wherever it led.
    widest = max(findings, key=lambda f: (f.symptom is Symptom.BLOCKED, f.alarm.share))
    return next(cause for cause, symptom in _ACCESS_CAUSES.items() if symptom is widest.symptom)


def diagnose(findings: Sequence[Finding], *, is_edited: bool = False) -> Cause:
    """Return the cause of a new incident on a site that lets the spider in."""
    symptoms = {finding.symptom for finding in findings if not finding.is_after_spider}
    queries = [finding for finding in findings if finding.query]
    if not symptoms.isdisjoint({Symptom.RENAMED, Symptom.FORM_CHANGED}):
        return Cause.FORM_CHANGE
    if not queries and _is_in_pipelines(findings):
        return Cause.PIPELINE
    if is_edited and not queries:
        return Cause.SPIDER_ERROR
    if queries and all(finding.is_pager for finding in queries):
        return Cause.PAGINATION
    moved = [finding for finding in queries if finding.symptom is Symptom.MOVED]
    lost = [finding for finding in queries if finding.symptom is Symptom.UNMATCHED]
    is_misread = Symptom.MISREAD in symptoms
    # When a column is dropped, the queries after it misread and the last one finds nothing. That
    # alone is no redesign.
    has_moved = len(moved) > (1 if is_misread else 0)
    is_beyond_single_fields = any(len(finding.fields) != 1 for finding in lost + moved)
    has_moved |= any(finding.repair and finding.repair.query.is_path for finding in lost)
    has_moved |= any(finding.is_in_script for finding in lost)
    if has_moved or len(lost) > 2 or is_beyond_single_fields:
        return Cause.REDESIGN
    if Symptom.SWAPPED in symptoms or (is_misread and _have_changed_places(queries)):
        return Cause.FIELD_SWAP
    if is_misread:
        is_replaced = any(finding.repair and finding.repair.replacement for finding in queries)
        return Cause.REDESIGN if is_replaced else Cause.FIELD_GONE
    if lost:
        return Cause.FIELD_GONE
    if fault := next((finding.fault for finding in findings if finding.fault in _FAULTS), None):
        return _FAULTS[fault]
    return next((_CAUSES[symptom] for symptom in _CAUSES if symptom in symptoms), Cause.BAD_VALUES)


def _is_in_pipelines(findings: Sequence[Finding]) -> bool:
    """Return whether the pipelines did the harm, rather than passed on what reached them."""
    earlier = {finding.symptom for finding in findings if not finding.is_after_spider}
    if any(finding.symptom in PIPELINE for finding in findings):
        return earlier.isdisjoint({Symptom.ABSENT, Symptom.EMPTY})
    return any(finding.is_after_spider for finding in findings) and earlier <= {Symptom.INVALID}


def _have_changed_places(queries: Sequence[Finding]) -> bool:
    """Return whether a query that misreads does so because fields or columns have shifted."""
    return len(queries) > 1 or any(_CELL.search(str(finding.query)) for finding in queries)


def recovered(
    assessment: Assessment, quiet: Iterable[OpenIncident], undecided: Iterable[Repair]
) -> tuple[OpenIncident, ...]:
    """Return those of the `quiet` incidents that this run would have shown, were they not over.

    `undecided` are the repairs that stay in force without the operator's approval.
    """
    summary, baseline = assessment.summary, assessment.baseline
    has_reached_site = summary.traffic.requests or summary.traffic.items
    is_interrupted = assessment.ending is Ending.INTERRUPTED
    if is_interrupted or assessment.symptoms & ACCESS or not has_reached_site:
        return ()
    # The subjects that this run was in no position to judge.
    unjudged = {repair.subject for repair in undecided}
    for arguments in baseline.counts:
        if arguments != assessment.run.arguments or not assessment.is_complete:
            unjudged.add(count_subject(arguments))
    for kind, seen in summary.kinds.items():
        unseen = (field for field in seen.unjudged - summary.filled if not seen.filled.get(field))
        unjudged |= {field_subject(kind, field) for field in unseen}
    for callback in baseline.queries.keys() - assessment.dropped.keys():
        unjudged |= {query_subject(callback, known.query) for known in baseline.queries[callback]}
    return tuple(
        incident
        for incident in quiet
        if not ACCESS.isdisjoint(incident.subjects)
        or (unjudged.isdisjoint(incident.subjects) and not assessment.symptoms & PARTIAL)
    )


def queries_in(baseline: Baseline, incident: OpenIncident | Group) -> list[tuple[str, KnownQuery]]:
    """Return the callback and query of each query behind an incident.

    They are those that it is about, those under them, and those that feed its other fields.
    """
    queries = [(callback, known) for callback, its in baseline.queries.items() for known in its]
    named = [
        (callback, known)
        for callback, known in queries
        if any(query_subject(callback, step) in incident.subjects for step in known.query.lineage)
    ]
    # A block page empties fields whose queries are sound.
    if incident.cause in _ACCESS_CAUSES:
        return named
    other_fields = incident.fields.difference(*(known.fields for _, known in named))
    return named + [(name, k) for name, k in queries if other_fields.intersection(k.fields)]


def pages_for(group: Group, assessment: Assessment) -> dict[str, tuple[Sample, ...]]:
    """Return the pages to keep with an incident, for each callback that this run has any of."""
    callbacks = {callback for callback, _ in queries_in(assessment.baseline, group)}
    return {
        # Values may be wrong with no anomaly on any page, and then the run's first pages must do.
        callback: seen.reviewed or tuple(seen.samples.values())[:_SAMPLES_KEPT]
        for callback, seen in assessment.summary.callbacks.items()
        if callback in callbacks and (seen.reviewed or seen.samples)
    }
