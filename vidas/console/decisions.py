"""Every decision. Each is at two addresses: one for the pages' forms, and the same under /api."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from vidas.console import arguments
from vidas.console.api import as_json
from vidas.console.arguments import is_for_programs, required, takes, text, way_back
from vidas.console.forms import url_argument
from vidas.console.incidents import selector
from vidas.console.office import office
from vidas.errors import VidasError
from vidas.reporting import report
from vidas.services.times import parse_duration
from vidas.words import count, moment, shorten

blueprint = Blueprint("decisions", __name__)


class Outcome(NamedTuple):
    #: What the API answers, and what a page says.
    result: object
    message: str
    #: The page to go on to, if not the one that asked.
    page: str | None = None


def decision(rule: str) -> Callable[[Callable[..., Outcome]], None]:
    def register(decide: Callable[..., Outcome]) -> None:
        @wraps(decide)
        def view(**parts: Any) -> ResponseReturnValue:
            outcome = decide(**parts)
            if is_for_programs():
                return as_json(outcome.result)
            flash(shorten(outcome.message, 600), "good")
            return redirect(outcome.page or way_back(), 303)

        blueprint.add_url_rule(rule, view_func=view, methods=["POST"])
        blueprint.add_url_rule(f"/api{rule}", f"{decide.__name__}_by_api", view, methods=["POST"])

    return register


@decision("/incidents/<id:number>/<any(acknowledge, mute, unmute, accept, 'false-alarm'):decision>")
def on_incident(number: int, decision: str) -> Outcome:
    takes(*{"mute": ("for", "note"), "unmute": ()}.get(decision, ("note",)))
    desk, note = office().desk, text("note") or ""
    match decision:
        case "acknowledge":
            return Outcome(
                desk.acknowledge(number, note=note),
                f"Incident {number} is acknowledged. It stays open.",
            )
        case "mute":
            record = desk.mute(number, parse_duration(text("for") or "1d"), note=note)
            return Outcome(
                record,
                f"Incident {number} is muted until {moment(record.muted_until or record.opened_at)}.",
            )
        case "unmute":
            return Outcome(desk.unmute(number), f"Incident {number} is no longer muted.")
    record = (desk.accept if decision == "accept" else desk.false_alarm)(number, note=note)
    message = f"The next run of {record.spider} takes this to be normal."
    return Outcome(record, " ".join([message, *report.describe_acceptance(record)]))


@decision("/incidents/<id:number>/correct")
def correct(number: int) -> Outcome:
    takes("query", "css", "xpath", "value", "accept")
    if len([name for name in ("css", "xpath", "value") if text(name)]) != 1:
        raise BadRequest("Give one of `css`, `xpath` and `value`.")
    is_final = arguments.flag("accept")
    correction = office().desk.correct(
        number, required("query"), selector() or required("value"), accept=is_final
    )
    result = {
        "query": str(correction.repair.query.expression),
        "replacement": str(correction.repair.replacement),
        "preview": [{"url": url, "values": values} for url, values in correction.preview],
        "accepted": is_final,
    }
    if not is_final:
        return Outcome(result, "Nothing changed.")
    warnings = report.describe_waiting(office().desk.waiting_for(number, correction.repair))
    message = f"The next run uses `{correction.repair.replacement}`."
    return Outcome(result, " ".join([message, *warnings]))


@decision("/repairs/<id:number>/<any(accept, reject):decision>")
def on_repair(number: int, decision: str) -> Outcome:
    takes()
    if decision == "accept":
        record = office().desk.accept_repair(number)
        warnings = report.describe_waiting(office().desk.waiting_for(record.incident, number))
        return Outcome(record, " ".join([report.describe_accepted(record), *warnings]))
    record = office().desk.reject(number)
    return Outcome(
        record, f"Repair {number} is rejected: the next run of {record.spider} will not use it."
    )


@decision("/baselines/<any(reset, rollback):decision>")
def on_baseline(decision: str) -> Outcome:
    takes("spider", "project", "site", *(["version"] if decision == "rollback" else []))
    spider, site, project = required("spider"), text("site"), text("project")
    if decision == "reset":
        sites = [found.domain for found in office().desk.reset(spider, site=site, project=project)]
        return Outcome(
            {"sites": sites}, f"The next run of {spider} learns {', '.join(sites)} anew."
        )
    version = arguments.number("version")
    copy = office().desk.roll_back(spider, version, site=site, project=project)
    return Outcome(
        {"version": copy}, f"The baseline is now version {copy}, a copy of version {version}."
    )


@decision("/quarantine/<any(release, discard):decision>")
def on_quarantine(decision: str) -> Outcome:
    takes("ids")
    if not 0 < len(ids := arguments.numbers("ids")) <= 1000:
        raise VidasError(
            "Give from 1 to 1,000 `ids`." if is_for_programs() else "Tick the items first."
        )
    if decision == "release":
        done = office().desk.release(ids=ids)
        return Outcome(
            {"items": done}, f"{count(done, 'item')} will go into the feed of the next run."
        )
    done = office().desk.discard(ids=ids)
    return Outcome({"items": done}, f"{count(done, 'item')} deleted.")


@decision("/forms")
def add_forms() -> Outcome:
    takes("url")
    url, service = url_argument(), office().forms_to_add_to()
    if (added := service.importer.add_url(url)).error:
        raise VidasError(added.error)
    service.recluster_if_due()
    outcomes = Counter(saved.outcome for saved in added.forms)
    message = f"Forms on {added.source}: {', '.join(f'{number} {word}' for word, number in outcomes.items())}."
    return Outcome(added, message, url_for("forms.form", number=added.forms[0].id))


@decision("/forms/<id:number>/label")
def label(number: int) -> Outcome:
    takes("type", "undo", "field")
    kind, field = text("type"), arguments.number("field", 0)
    if (kind is None) != arguments.flag("undo"):
        raise VidasError("Give either a `type`, or `undo`.")
    record = (
        office().forms.label_field(number, field, kind)
        if field
        else office().forms.label_form(number, kind)
    )
    what = (
        f"The field “{shorten(record.fields[field - 1].title, 80)}”" if field else f"Form {number}"
    )
    return Outcome(
        record,
        f"{what} is now of the type `{kind}`." if kind else f"{what} is left to inference again.",
    )
