"""Grouping a run's findings by cause, and matching them with the open incidents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from vidas.monitor.alarms import ACCESS, PARTIAL, Finding, query_subject
from vidas.monitor.baseline import Baseline, KnownQuery, Sample
from vidas.monitor.summary import CallbackSummary, SiteSummary
from vidas.verify.alarm import Symptom


class Cause(StrEnum):
    REDESIGN = "redesign"
    FIELD_SWAP = "field-swap"
    FIELD_GONE = "field-gone"
    PAGINATION = "pagination"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"
    SPIDER_ERROR = "spider-error"
    BAD_VALUES = "bad-values"


ACCESS_CAUSES = (Cause.BLOCKED, Cause.UNREACHABLE)
_LOSSES = frozenset({Symptom.ABSENT, Symptom.EMPTY, Symptom.UNMATCHED})


@dataclass(frozen=True, slots=True)
class OpenIncident:
    id: int
    cause: Cause
    subjects: frozenset[str]
    fields: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Group:
    """The findings that share a cause, and the open incident that they continue, if any."""

    cause: Cause
    findings: tuple[Finding, ...]
    continues: OpenIncident | None = None

    @property
    def fields(self) -> list[str]:
        return sorted({field for finding in self.findings for field in finding.fields})


def group(
    findings: Sequence[Finding], incidents: Sequence[OpenIncident], *, is_edited: bool = False
) -> list[Group]:
    """A site that shuts the spider out is one cause; whatever else is newly wrong in one run is another."""
    groups = []
    if access := [finding for finding in findings if finding.symptom in ACCESS]:
        cause = Cause(access[0].symptom.value)
        # A wall also empties fields, shrinks the run and trips up callbacks.
        explained = [f for f in findings if f.repair is None and f.symptom is not Symptom.GARBLED]
        earlier = next(
            (incident for incident in incidents if incident.cause in ACCESS_CAUSES), None
        )
        groups.append(Group(cause, tuple(explained), earlier))
        findings = [finding for finding in findings if finding not in explained]
    members: dict[OpenIncident | None, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.symptom in PARTIAL):
        home = next((incident for incident in incidents if _belongs(finding, incident)), None)
        if (
            home is None and finding.symptom in PARTIAL and members
        ):  # It follows from what else was found.
            is_unmended = [
                incident
                for incident, found in members.items()
                if not all(f.is_mended for f in found)
            ]
            home = next(iter(is_unmended), None)
        members.setdefault(home, []).append(finding)
    return groups + [
        Group(
            incident.cause if incident else diagnose(found, is_edited=is_edited),
            tuple(found),
            incident,
        )
        for incident, found in members.items()
    ]


def _belongs(finding: Finding, incident: OpenIncident) -> bool:
    is_same = finding.subject in incident.subjects or not incident.fields.isdisjoint(finding.fields)
    return is_same and incident.cause not in ACCESS_CAUSES


def diagnose(findings: Sequence[Finding], *, is_edited: bool = False) -> Cause:
    symptoms = {finding.symptom for finding in findings}
    queries = [finding for finding in findings if finding.query]
    if is_edited and not queries:
        return Cause.SPIDER_ERROR
    if queries and all(finding.is_pager for finding in queries):
        return Cause.PAGINATION
    moved = [f for f in queries if f.symptom is Symptom.MOVED]
    misread = [f for f in queries if f.symptom is Symptom.MISREAD]
    lost = [f for f in queries if f.symptom is Symptom.UNMATCHED]
    # When a column is dropped, the last one's query is left with nothing: that alone is no redesign.
    if (
        len(moved) > bool(misread)
        or len(lost) > 2
        or any(len(f.fields) != 1 for f in (*lost, *moved))
    ):
        return Cause.REDESIGN
    if misread or Symptom.SWAPPED in symptoms:
        return Cause.FIELD_SWAP
    if lost:
        return Cause.FIELD_GONE
    if Symptom.RAISED in symptoms:
        return Cause.SPIDER_ERROR
    if symptoms & _LOSSES:
        return Cause.FIELD_GONE
    return Cause.PAGINATION if symptoms & {Symptom.FEWER, Symptom.REPEATED} else Cause.BAD_VALUES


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
    return seen.reviewed or tuple(seen.samples.values())[:8]
