"""An alarm, with what it is about and what was done about it."""

from __future__ import annotations

from dataclasses import dataclass

from vidas.documents.query import Query
from vidas.monitor.repairs import Repair
from vidas.verify.alarm import Alarm, Symptom

ACCESS = frozenset({Symptom.BLOCKED, Symptom.UNREACHABLE})
#: With these, a run has not seen all that it should, so its silence on other things proves nothing.
PARTIAL = ACCESS | {Symptom.FEWER, Symptom.REPEATED, Symptom.RAISED}


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    alarm: Alarm
    #: Names the field, query or count, the same from run to run.
    subject: str
    fields: tuple[str, ...] = ()
    #: For an alarm about a query.
    callback: str = ""
    query: Query | None = None
    source: str = ""
    is_pager: bool = False
    repair: Repair | None = None
    #: Whether a repair was applied to every page affected.
    is_mended: bool = False

    @property
    def symptom(self) -> Symptom:
        return self.alarm.symptom


def field_finding(kind: str, alarm: Alarm) -> Finding:
    return Finding(
        alarm=alarm,
        subject=field_subject(kind, alarm.field),
        fields=(alarm.field,) if alarm.field else (),
    )


def field_subject(kind: str, field: str) -> str:
    return f"field {kind}: {field}"


def query_subject(callback: str, query: Query) -> str:
    return f"query {callback}: {query}"


def count_subject(arguments: str) -> str:
    return f"count {arguments}"
