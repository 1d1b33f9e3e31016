"""Grouping a run's findings by cause, and matching them with the incidents that are already open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from vidas.monitor.finding import ACCESS, PARTIAL, Finding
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
