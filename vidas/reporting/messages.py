"""What a notification says."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from vidas.monitor.repairs import State
from vidas.reporting import text
from vidas.reporting.apprise_worker import Message
from vidas.safety import printable
from vidas.store.records import IncidentRecord, StatusRecord
from vidas.words import count, moment, shorten, span

_ALARMS_SHOWN, _MAX_LINE = 8, 400


def of_state(incident: IncidentRecord, *, has_changed: bool = False) -> Message:
    """Return how an incident stands, as it opens or after it `has_changed` for the worse."""
    if incident.closed_at:
        state = "over by now"
    elif incident.mended:
        state = "repaired"
    else:
        state = "now broken" if has_changed else "broken"
    title = f"{incident.spider}: {incident.cause}, {state}"
    advice = f"See `vidas incidents show {incident.id}`."
    if any(r.replacement and r.state is not State.REJECTED for r in incident.repairs):
        advice += " `vidas repairs diff` gives the repairs as a patch."
    return _of_incident(
        incident, title, advice, "warning" if incident.mended or incident.closed_at else "failure"
    )


def of_closing(incident: IncidentRecord) -> Message:
    title = f"{incident.spider}: {incident.cause}, closed"
    return _of_incident(
        incident, title, f"It is closed because {text.CLOSINGS[incident.state]}.", "success"
    )


def _of_incident(incident: IncidentRecord, title: str, last_line: str, kind: str) -> Message:
    lines = list(text.describe_incident(replace(incident, alarms=incident.alarms[:_ALARMS_SHOWN])))
    if more := len(incident.alarms[_ALARMS_SHOWN:]):
        lines.append(f"  and {count(more, 'more alarm')}")
    return _message(
        f"{title} (incident {incident.id})",
        [*lines, "", last_line],
        kind,
        f"incident {incident.id}",
    )


def of_lapse(lapse: str, status: StatusRecord) -> Message:
    if not (status.overdue if lapse == "overdue" else status.state == lapse):
        what = f"was {lapse}, and is no longer. Its state is now: {status.state}."
    elif lapse == "overdue" and status.due_at and status.interval:
        what = (
            f"runs every {span(status.interval)}, and was due to start by {moment(status.due_at)}."
        )
    elif lapse == "unchecked":
        what = f"ran unchecked, because vidas failed: {status.reason}"
    else:
        what = (
            f"was cut short: {status.reason}."
            if status.ended_at
            else "died in the middle of a run."
        )
    last_run = (
        f"Its last run started {moment(status.started_at)}."
        if status.started_at
        else "It has never run."
    )
    lines = [
        f"The spider {status.spider} of {status.project} {what}",
        last_run,
        "",
        "See `vidas status`.",
    ]
    return _message(f"{status.spider}: {lapse}", lines, "failure")


def of_test() -> Message:
    return _message("a test", ["Notifications from vidas will reach this address."], "info")


def _message(title: str, lines: Iterable[str], kind: str, thread: str = "") -> Message:
    body = "\n".join(shorten(printable(line), _MAX_LINE) for line in lines)
    return Message(printable(f"[vidas] {title}"), body, kind, thread)
