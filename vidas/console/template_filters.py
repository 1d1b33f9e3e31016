"""The filters by which the templates put records into words."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from flask import url_for
from markupsafe import Markup, escape

from vidas.console.charts import Bar
from vidas.monitor.incidents import Cause
from vidas.monitor.repairs import State
from vidas.reporting.text import CAUSES, CLOSINGS, describe_doubt, describe_status
from vidas.services.incident_detail import Change
from vidas.store.records import AlarmRecord, IncidentRecord, RunRecord, StatusRecord
from vidas.store.repairs import IN_FORCE
from vidas.times import ago, span, stamp
from vidas.words import count, shorten

F = TypeVar("F", bound=Callable[..., Any])

FILTERS: dict[str, Callable[..., Any]] = {
    "ago": ago,
    "count": count,
    "doubt": describe_doubt,
    "shorten": shorten,
    "span": span,
    "stamp": stamp,
}

_TONES = {
    "bad": ("unchecked", "broken", "unfinished", "overdue", "not mended", "rejected"),
    "warn": ("repaired", "mended", "corrected", "applied", "suggested", "emptied"),
    "info": ("learning", "running", "provisional", "released"),
    "good": ("healthy", "accepted", "recovered", "current"),
}
_WHAT_TO_DO = {
    Cause.BLOCKED: "No selector can mend this. Look at the spider's pace, headers and cookies.",
    Cause.UNREACHABLE: "No selector can mend this. Check the site's URL and the network.",
    Cause.PIPELINE: "Look at the item pipelines, and at the values that reach them.",
    Cause.FORM_CHANGE: "Update what the spider fills in, or where it sends it.",
    Cause.MOVED: "No selector can mend this. Update the start URLs, allowed_domains or rules.",
    Cause.SPIDER_ERROR: "Look at the spider's last edit and at its log.",
    Cause.FIELD_GONE: (
        "If the field has only moved, correct it below. If it is gone for good, accept that."
    ),
    Cause.BAD_VALUES: (
        "Compare the values. If the new ones are right, accept them. If not, correct the query."
    ),
}


def _filter(function: F) -> F:
    FILTERS[function.__name__] = function
    return function


@_filter
def tone(word: str) -> str:
    """Return the CSS class that colours a state."""
    return next((name for name, words in _TONES.items() if word in words), "plain")


@_filter
def digits(number: int) -> str:
    """Return a number with its thousands separated."""
    return f"{number:,}"


@_filter
def percent(share: float) -> str:
    """Return a share in per cent. Only all is 100%, and only none is 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


@_filter
def upper_first(text: str) -> str:
    """Return `text` with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


@_filter
def prose(message: str) -> Markup:
    """Return a message that was written for a terminal as HTML, with its `commands` as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


@_filter
def path(url: str) -> str:
    """Return a URL without its scheme and its host."""
    return re.sub(r"^\w+://[^/]*", "", url) or "/"


@_filter
def box(bar: Bar) -> Markup:
    """Return a bar's attributes, for an SVG rectangle."""
    return Markup(' x="{0.x}" y="{0.y}" width="{0.width}" height="{0.height}"').format(bar)


@_filter
def spider_url(record: StatusRecord | IncidentRecord, tab: str | None = None) -> str:
    """Return the URL of the page of the record's spider."""
    return url_for("spiders.spider", name=record.spider, project=record.project, tab=tab)


@_filter
def listed(names: Sequence[str], most: int = 8) -> str:
    """Return the first few names, shortened, and how many more there are.

    >>> listed(["a", "b", "c" * 50]), listed(["a", "b", "c"], 2)
    ('a, b, ccccccccccccccccccccccccccccccccccccccc…', 'a, b and 1 more')
    """
    rest = f" and {len(names) - most} more" if names[most:] else ""
    return ", ".join(shorten(name, 40) for name in names[:most]) + rest


@_filter
def trouble(status: StatusRecord) -> str:
    """Return what is the matter with a spider, besides its incidents."""
    text = "; ".join(describe_status(status))
    return text if text.startswith("vidas") else upper_first(text)


@_filter
def outcome(run: RunRecord) -> str:
    """Return a run's verdict, or that it is still running."""
    return "running" if run.running else run.verdict


@_filter
def cause(kind: Cause) -> str:
    """Return a cause as a heading."""
    return upper_first(CAUSES[kind])


@_filter
def state(incident: IncidentRecord) -> str:
    """Return how an incident was closed, or else whether it is mended."""
    return incident.state if incident.closed_at else incident.standing


@_filter
def advice(incident: IncidentRecord) -> str:
    """Return what an incident did to the items, and what to do about it."""
    if incident.closed_at:
        return f"This incident is closed: {CLOSINGS[incident.state]}."
    fields = f", affecting {listed(incident.fields)}" if incident.fields else ""
    if incident.mended:
        queries = "a query" if len(incident.alarms) == 1 else f"{len(incident.alarms)} queries"
        return f"vidas repaired {queries} during the run{fields}. Check the values, then accept."
    if incident.is_corrected:
        return (
            f"Items were missing or wrong{fields}. "
            "Each query now has a repair, and the next run will tell."
        )
    what_to_do = _WHAT_TO_DO.get(incident.cause, "Correct what is not mended, or edit the spider.")
    if any(repair.state is State.SUGGESTED for repair in incident.repairs):
        what_to_do = "A suggested repair is used once you accept it."
    return f"Items are missing or wrong{fields}. {what_to_do}"


@_filter
def sentence(alarm: AlarmRecord) -> str:
    """Return an alarm as a sentence."""
    subject = "The query" if alarm.query else alarm.field
    return f"{subject} {alarm.reason}." if subject else f"{upper_first(alarm.reason)}."


@_filter
def name(change: Change) -> str:
    """Return the heading of a change."""
    return change.field or {"link": "Links", "query": "Query"}.get(change.kind, "The run")


@_filter
def standing(change: Change, incident: IncidentRecord) -> str:
    """Return the state of a change's repair, or that there is none."""
    if (repair := change.repair) is None:
        return "corrected" if incident.is_corrected else "not mended"
    return (
        "emptied" if repair.replacement is None and repair.state is State.APPLIED else repair.state
    )


@_filter
def gist(change: Change) -> str:
    """Return what a field now holds, if it is repaired, or else what is wrong."""
    repair = change.repair
    if repair and repair.doubt:
        return describe_doubt(repair)
    if change.field and repair and repair.examples and repair.state in IN_FORCE:
        return " · ".join(shorten(example.value, 60) for example in repair.examples)
    if change.alarms and (change.field or not change.query):
        return upper_first(change.alarms[0].reason)
    return change.query
