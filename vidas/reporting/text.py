"""Runs, statuses, incidents and repairs in words, for logs, commands and notifications."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from vidas.documents.json.paths import is_written_path
from vidas.monitor.incidents import Cause
from vidas.monitor.repairs import State
from vidas.monitor.run import Verdict
from vidas.safety import escaped
from vidas.store.records import (
    AlarmRecord,
    IncidentRecord,
    IncidentState,
    RepairRecord,
    StatusRecord,
)
from vidas.times import ago, moment
from vidas.verify.alarm import Example, Symptom
from vidas.words import count, quoted, some_of

if TYPE_CHECKING:
    from vidas.store.run_recorder import SiteResult

_VERDICTS = {
    Verdict.UNCHECKED: "Do not trust the feed.",
    Verdict.LEARNING: "There was nothing to compare with yet.",
    Verdict.HEALTHY: "No alarms.",
    Verdict.REPAIRED: "The site has changed, and vidas repaired the queries for this run.",
    Verdict.BROKEN: "Items are missing or wrong.",
    Verdict.UNFINISHED: "The run was cut short, so nothing was learned from it.",
}
_REPAIR_HINT = (
    "`vidas repairs diff` gives the repairs as a patch; `vidas repairs reject ID` undoes one."
)
OUTAGE = (
    "A run that fails and gives no items is never normal, so the next such run raises the alarm "
    "again. To wait for it to pass, mute the incident."
)
CAUSES = {
    Cause.REDESIGN: "the site's markup has changed",
    Cause.FIELD_SWAP: "fields have changed places",
    Cause.FIELD_GONE: "a field is no longer found on the site",
    Cause.PAGINATION: "the spider no longer reaches all the records",
    Cause.BLOCKED: "the site is shutting the spider out",
    Cause.UNREACHABLE: "the site or its pages cannot be reached",
    Cause.SPIDER_ERROR: "the fault seems to be in the spider",
    Cause.BAD_VALUES: "values no longer look as they did",
    Cause.PIPELINE: "the item pipelines lose or spoil more items than usual",
    Cause.FORM_CHANGE: "a form that the spider submits has changed",
    Cause.MOVED: "the site redirects elsewhere, or its URLs have a new form",
}
CLOSINGS = {
    IncidentState.RECOVERED: "a run showed that it is over",
    IncidentState.ACCEPTED: "the change was accepted",
    IncidentState.FALSE_ALARM: "it was a false alarm",
    IncidentState.DROPPED: "its baseline was reset or its spider retired",
}


def describe_run(
    spider: str, verdict: Verdict, reason: str, results: Sequence[SiteResult], quarantined: int
) -> str:
    """Return what the log says at the end of a run: its verdict, incidents and notes."""
    items = count(sum(result.conclusion.items for result in results), "item")
    lines = [f"Verdict on {spider}: {verdict}. {items} checked. {_VERDICTS[verdict]}"]
    if verdict is Verdict.UNCHECKED:
        lines.append(f"Items went unchecked: {reason.rstrip('.')}.")
    elif reason != "finished":
        lines.append(f"The run ended early: {reason}.")
    if quarantined:
        kept = count(quarantined, "suspect item")
        lines.append(f"{kept} went into quarantine; see `vidas quarantine`.")
    for result in results:
        for incident in result.incidents:
            lines += ["", *describe_incident(incident)]
        notes = [f"Incident {i.id} ({i.cause}) is over." for i in result.conclusion.recovered]
        notes += result.conclusion.notes
        lines += [f"{result.domain}: {note}" if len(results) > 1 else note for note in notes]
    if any(incident.repairs for result in results for incident in result.incidents):
        lines += ["", _REPAIR_HINT]
    return "\n".join(map(escaped, lines))


def describe_status(status: StatusRecord) -> Iterator[str]:
    """Yield a clause for each thing to know about a spider, besides its state and incidents."""
    if status.verdict is Verdict.UNCHECKED:
        yield f"its items went unchecked: {status.reason.rstrip('.')}"
    elif status.state == Verdict.UNFINISHED and not status.ended_at:
        yield "the run died before its end"
    elif status.reason not in ("", "finished"):
        yield f"the run ended early: {status.reason}"
    if status.state == "settled":
        yield "its damage is dealt with, and the next run will tell"
    elif status.started_at and status.state not in (status.verdict, "running"):
        yield f"the last run was {status.verdict}"
    if status.overdue and status.due_at:
        yield f"a run was due {ago(status.due_at)}"
    if status.running and status.state != "running":
        yield "it is running now"
    if status.quarantined:
        yield f"it has {count(status.quarantined, 'item')} in quarantine"


def headline(alarm: AlarmRecord) -> str:
    """Return an alarm in one line: its field, its query and what is wrong."""
    if not alarm.query:
        return escaped(f"{alarm.field} {alarm.reason}".strip())
    field = f"{alarm.field}: " if alarm.field else ""
    return escaped(f"{field}{alarm.query} {alarm.reason}")


def describe_incident(incident: IncidentRecord) -> Iterator[str]:
    """Yield the lines that show an incident, with its alarms and their repairs."""
    age = f"in {count(incident.runs, 'run')} since {moment(incident.opened_at)}"
    yield f"Incident {incident.id}, {incident.cause}: {_cause(incident)}"
    yield f"  {incident.project}/{incident.spider} on {incident.site}; {_state(incident)}; {age}"
    if incident.note:
        yield f"  Note: {incident.note}"
    if incident.fields:
        yield f"  Fields: {', '.join(incident.fields)}"
    hidden = (State.REJECTED,) if incident.closed_at else (State.REJECTED, State.RETIRED)
    shown = [repair for repair in incident.repairs if repair.state not in hidden]
    for alarm in incident.alarms:
        yield f"  - {headline(alarm)}"
        yield from describe_examples(alarm.before, alarm.after)
        for repair in shown:
            if (repair.query, repair.source) == (alarm.query, alarm.source):
                yield f"      {_offer(repair)}"
                if repair.doubt:
                    yield f"              {describe_doubt(repair)}"
        if alarm.source:
            yield f"      in      {alarm.source}"


def _cause(incident: IncidentRecord) -> str:
    has_path = any(is_written_path(alarm.query) for alarm in incident.alarms)
    if incident.cause is Cause.REDESIGN and has_path:
        return "the shape of the site's data has changed"
    return CAUSES[incident.cause]


def _state(incident: IncidentRecord) -> str:
    if incident.closed_at:
        return f"closed {moment(incident.closed_at)} ({incident.state})"
    words = [incident.standing]
    if incident.acknowledged_at:
        words.append("acknowledged")
    if incident.muted_until:
        words.append(f"muted until {moment(incident.muted_until)}")
    return ", ".join(words)


def describe_acceptance(incident: IncidentRecord) -> Iterator[str]:
    """Yield a warning for what accepting the incident does not put right."""
    if fields := incident.empty_fields:
        yield (
            f"No repair fills {some_of(fields)}: what is empty there now stays empty, "
            "and raises no more alarms."
        )
    if any(alarm.symptom is Symptom.INVALID for alarm in incident.alarms):
        yield "The rules of VIDAS_SCHEMA still hold. To allow these values, change the schema."


def describe_accepted(repair: RepairRecord) -> str:
    """Return what accepting `repair` has brought about."""
    if repair.replacement is None:
        what = ", ".join(repair.fields) or repair.query
        return f"Repair {repair.id} is accepted: {what} stays empty on that layout, with no alarm."
    return (
        f"Repair {repair.id} is accepted: {repair.spider} uses it, with no alarm, "
        "for as long as it is needed."
    )


def describe_waiting(suggestions: Iterable[int]) -> Iterator[str]:
    """Yield a warning for each suggestion without which an accepted repair has no effect."""
    for number in suggestions:
        yield f"It runs under repair {number}, which is only suggested. Accept that one too."


def describe_examples(
    before: Sequence[str], after: Sequence[Example], *, most_urls: int = 1
) -> Iterator[str]:
    """Yield the lines that show an alarm's values before and after, and where."""
    if before:
        yield f"      before  {_listed(before)}"
    if values := [example.value for example in after if example.value]:
        yield f"      after   {_listed(values)}"
    if urls := [example.url for example in after if example.url]:
        yield f"      as on   {', '.join(urls[:most_urls])}"


def _offer(repair: RepairRecord) -> str:
    if repair.replacement is None:
        return f"emptied rather than wrong (repair {repair.id}, {repair.state})"
    verb = "had" if repair.state is State.RETIRED else "use"
    return f"{verb}     {repair.replacement}   (repair {repair.id}, {repair.state})"


def describe_repair(repair: RepairRecord) -> Iterator[str]:
    """Yield the lines that show a repair, with its evidence."""
    fields = f" of {', '.join(repair.fields)}" if repair.fields else ""
    yield f"Repair {repair.id}{fields}: {repair.state}, on {count(repair.pages, 'page')} so far"
    where = f"{repair.project}/{repair.spider} on {repair.site}"
    yield f"  {where}; incident {repair.incident}; confidence {repair.confidence:.2f}"
    yield f"  {repair.source}"
    yield f"    - {repair.query}"
    nothing = "nothing: the query reads something else, and no replacement was found"
    yield f"    + {repair.replacement or nothing}"
    yield from (f"  * {note}" for note in repair.evidence)
    if repair.doubt:
        yield f"  {describe_doubt(repair)}"


def describe_doubt(repair: RepairRecord) -> str:
    """Return why a repair that fell short of proof, or failed its trial, is only suggested."""
    return f"It is not applied, as {repair.doubt}."


def _listed(values: Iterable[str]) -> str:
    return ", ".join(quoted(value, 80) for value in dict.fromkeys(values))
