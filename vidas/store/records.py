"""What the store gives back. With ``--json`` the commands print these as they are, so their fields are public."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from vidas.verify.alarm import Example, Symptom
from vidas.watch.finding import Finding
from vidas.watch.incidents import Cause
from vidas.watch.repairs import State
from vidas.watch.run import Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class AlarmRecord:
    field: str
    symptom: Symptom
    reason: str
    share: float
    before: tuple[str, ...]
    after: tuple[Example, ...]
    #: Empty unless the alarm is about a query.
    query: str
    source: str
    mended: bool

    @classmethod
    def of(cls, finding: Finding) -> AlarmRecord:
        alarm = finding.alarm
        return cls(
            field=alarm.field,
            symptom=alarm.symptom,
            reason=alarm.reason,
            share=round(alarm.share, 3),
            before=alarm.before,
            after=alarm.after,
            query=str(finding.query.expression) if finding.query else "",
            source=finding.source,
            mended=finding.is_mended,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairRecord:
    id: int
    incident: int
    project: str
    spider: str
    site: str
    state: State
    created_at: datetime
    fields: tuple[str, ...]
    source: str
    #: Both as they are written in a spider. No replacement leaves the query empty.
    query: str
    replacement: str | None
    confidence: float
    evidence: tuple[str, ...]
    examples: tuple[Example, ...]
    #: On how many pages it answered for the query, in the runs still on record.
    pages: int


@dataclass(frozen=True, slots=True, kw_only=True)
class TouchRecord:
    run: int
    started_at: datetime
    pages: int
    urls: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class IncidentRecord:
    id: int
    project: str
    spider: str
    site: str
    cause: Cause
    fields: tuple[str, ...]
    mended: bool
    opened_at: datetime
    last_seen_at: datetime
    closed_at: datetime | None
    runs: int
    #: Those of the last run that it showed in.
    alarms: tuple[AlarmRecord, ...]
    repairs: tuple[RepairRecord, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class StatusRecord:
    project: str
    spider: str
    verdict: Verdict
    #: Scrapy's reason for closing, or what stopped vidas.
    reason: str
    started_at: datetime
    ended_at: datetime | None
    items: int
    alarms: int
    open_incidents: int


@dataclass(frozen=True, slots=True, kw_only=True)
class BaselineRecord:
    project: str
    spider: str
    site: str
    version: int
    current: bool
    created_at: datetime
    #: How it came about: a run, a reset, a rollback.
    origin: str
    provisional: bool
    fields: tuple[str, ...]
    queries: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class QuarantineRecord:
    id: int
    project: str
    spider: str
    created_at: datetime
    url: str
    reasons: tuple[str, ...]
    #: Whether it waits for the spider's next run.
    released: bool
