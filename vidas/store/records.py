"""What the store gives back. The commands print these as JSON, so their fields are public."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from vidas.monitor.alarms import Finding
from vidas.monitor.incidents import Cause
from vidas.monitor.repairs import State
from vidas.monitor.run import Verdict
from vidas.verify.alarm import Example, Symptom


@dataclass(frozen=True, slots=True, kw_only=True)
class AlarmRecord:
    """An alarm of a run or an incident. It is stored, so its fields are a file format."""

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
    #: Names the field, query or count. Empty in an alarm that version 0.1.0 stored.
    subject: str = ""

    @classmethod
    def of(cls, finding: Finding) -> AlarmRecord:
        """Return the record of a finding."""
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
            subject=finding.subject,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairRecord:
    """A stored repair, with its state."""

    id: int
    incident: int
    project: str
    spider: str
    site: str
    state: State
    created_at: datetime
    fields: tuple[str, ...]
    source: str
    #: Names the query with its callback, as its alarms do.
    subject: str
    #: Both as they are written in a spider. No replacement leaves the query empty.
    query: str
    replacement: str | None
    confidence: float
    evidence: tuple[str, ...]
    #: Why it is only suggested, if it fell short of proof or failed its trial.
    doubt: str = ""
    examples: tuple[Example, ...]
    #: On how many pages it answered for the query, in the runs still on record.
    pages: int


@dataclass(frozen=True, slots=True, kw_only=True)
class TouchRecord:
    """The pages on which a repair answered in one run."""

    run: int
    started_at: datetime
    pages: int
    urls: tuple[str, ...]


class IncidentState(StrEnum):
    """How an incident stands. In the first three states it is open."""

    NEW = "new"
    ACKNOWLEDGED = "acknowledged"
    MUTED = "muted"
    #: A run showed that it is over.
    RECOVERED = "recovered"
    ACCEPTED = "accepted"
    FALSE_ALARM = "false-alarm"
    #: Its baseline was reset, or its spider retired.
    DROPPED = "dropped"


@dataclass(frozen=True, slots=True, kw_only=True)
class IncidentRecord:
    """An incident, with its alarms, its repairs and the operator's decisions."""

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
    state: IncidentState
    acknowledged_at: datetime | None
    #: None once the time has passed.
    muted_until: datetime | None
    #: What the operator wrote with the latest decision.
    note: str
    #: Those of the last run that it showed in.
    alarms: tuple[AlarmRecord, ...]
    repairs: tuple[RepairRecord, ...]

    def is_for(self, repair: RepairRecord, alarm: AlarmRecord) -> bool:
        """Return whether `repair` is for the query or the field that `alarm` is about."""
        if not alarm.query:
            return alarm.field in repair.fields
        if alarm.subject:
            return alarm.subject == repair.subject
        # With no subject, only the line tells queries with the same text apart. It serves for no
        # more than that, as an edit moves a query to another line.
        sources = {other.source for other in self.alarms if other.query == alarm.query}
        return repair.query == alarm.query and repair.source not in sources - {alarm.source}

    @property
    def is_corrected(self) -> bool:
        """Return whether the operator has accepted a repair for all that the run left unmended."""
        accepted = [r for r in self.repairs if r.state is State.ACCEPTED and r.replacement]
        rejected = [repair for repair in self.repairs if repair.state is State.REJECTED]
        # A small run or an exception follows from what else was broken.
        unmended = [
            alarm
            for alarm in self.alarms
            if not alarm.mended or any(self.is_for(repair, alarm) for repair in rejected)
            if alarm.symptom not in (Symptom.FEWER, Symptom.RAISED)
        ]
        answered = (any(self.is_for(repair, alarm) for repair in accepted) for alarm in unmended)
        return bool(unmended) and all(answered)

    @property
    def standing(self) -> str:
        """Return "mended", "corrected" or "not mended"."""
        if self.mended:
            return "mended"
        return "corrected" if self.is_corrected else "not mended"

    @property
    def empty_fields(self) -> list[str]:
        """Return the fields that lack values, and that stay so if the incident is accepted."""
        in_force = [r for r in self.repairs if r.state not in (State.REJECTED, State.RETIRED)]
        filling = [repair for repair in in_force if repair.replacement and not repair.doubt]
        # A repair that was applied to every page has had its chance to fill its field.
        mended = [alarm for alarm in self.alarms if alarm.mended]
        untried = [r for r in filling if not any(self.is_for(r, alarm) for alarm in mended)]
        empty: list[str] = []
        for alarm in self.alarms:
            if alarm.symptom in (Symptom.EMPTY, Symptom.ABSENT):
                if not any(self.is_for(repair, alarm) for repair in untried):
                    empty.append(alarm.field)
            elif alarm.query and not any(self.is_for(repair, alarm) for repair in filling):
                is_emptied = any(self.is_for(r, alarm) for r in in_force if not r.doubt)
                if is_emptied or alarm.symptom is not Symptom.MISREAD:
                    empty += alarm.field.split(", ")
        return sorted(set(empty) - {""})


@dataclass(frozen=True, slots=True, kw_only=True)
class StatusRecord:
    """How a spider stands."""

    project: str
    spider: str
    #: This and the next five are of the newest run that is over, or else of the running one.
    verdict: Verdict
    #: Scrapy's reason for closing, or what stopped vidas.
    reason: str
    #: None if the spider has a schedule and has never run.
    started_at: datetime | None
    ended_at: datetime | None
    items: int
    alarms: int
    open_incidents: int
    running: bool
    #: The seconds between runs, and when the next should start. None with no schedule.
    interval: int | None
    due_at: datetime | None
    overdue: bool
    retired: bool
    #: All that in a word: the verdict, "overdue", "running" or "retired". For a broken run whose
    #: incidents the operator has dealt with, it is "muted" or "settled".
    state: str
    needs_attention: bool
    #: The items in quarantine that wait for a decision.
    quarantined: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class BaselineRecord:
    """One version of a site's baseline."""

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
    #: How it differs from the last version before it that is still kept, in phrases.
    changes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class QuarantineRecord:
    """An item in quarantine, without its values."""

    id: int
    project: str
    spider: str
    created_at: datetime
    url: str
    reasons: tuple[str, ...]
    #: Whether it waits for the spider's next run.
    released: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class RunRecord:
    """One run of a spider."""

    id: int
    started_at: datetime
    ended_at: datetime | None
    running: bool
    #: Unfinished while it is running.
    verdict: Verdict
    reason: str
    items: int
    #: By field, the share of the run's items that had a value for it.
    fills: dict[str, float]
