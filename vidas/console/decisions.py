"""The routes that change something. Each serves the pages' forms, and the API under /api."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct, field
from werkzeug.exceptions import BadRequest

from vidas.console.api import as_json
from vidas.console.arguments import NoArguments, Number, is_api_request, parse, return_path
from vidas.console.forms import UrlArgument
from vidas.console.incidents import SelectorArguments
from vidas.console.services import services
from vidas.errors import VidasError
from vidas.reporting import text
from vidas.times import moment, parse_duration
from vidas.words import count, shorten

blueprint = Blueprint("decisions", __name__)


class _Note(Struct):
    """What the operator wants remembered with a decision."""

    note: str = ""


class _Mute(_Note):
    """For how long to mute an incident."""

    duration: str = field(default="1d", name="for")


class _Correction(SelectorArguments, kw_only=True):
    """A selector or the right value for a query. Without `accept`, it is only tried."""

    query: str
    value: str | None = None
    accept: bool = False


class _Baseline(Struct):
    """Which of a spider's baselines."""

    spider: str
    project: str | None = None
    site: str | None = None


class _Rollback(_Baseline, kw_only=True):
    """Which version of a baseline to go back to."""

    version: Number


class _Items(Struct):
    """Which items of the quarantine."""

    ids: list[Number] = field(default_factory=list)


class _Label(Struct):
    """The type of a form, or of its `field` with that number. `undo` takes a type away."""

    type: str | None = None
    undo: bool = False
    field: Number = 0
    #: The field's key, by which it is found even if a crawl has changed its number.
    key: str | None = None


class _Outcome(NamedTuple):
    """What came of a decision."""

    #: What the API answers, and what a page says.
    result: object
    message: str
    #: The page to go on to, if not the one that asked.
    page: str | None = None


def _decision(
    rule: str, arguments: type[Struct] = NoArguments
) -> Callable[[Callable[..., _Outcome]], None]:
    """Serve a function of the request's `arguments` and the variables of `rule`, at both URLs."""

    def register(decide: Callable[..., _Outcome]) -> None:
        def view(**variables: Any) -> ResponseReturnValue:
            outcome = decide(parse(arguments), **variables)
            if is_api_request():
                return as_json(outcome.result)
            flash(shorten(outcome.message, 600), "good")
            return redirect(outcome.page or return_path(), 303)

        blueprint.add_url_rule(rule, decide.__name__, view, methods=["POST"])
        blueprint.add_url_rule(f"/api{rule}", f"{decide.__name__}_by_api", view, methods=["POST"])

    return register


@_decision("/incidents/<id:number>/acknowledge", _Note)
def acknowledge(args: _Note, number: int) -> _Outcome:
    """Record that someone is looking into an incident."""
    record = services().incidents.acknowledge(number, note=args.note)
    return _Outcome(record, f"Incident {number} is acknowledged. It stays open.")


@_decision("/incidents/<id:number>/mute", _Mute)
def mute(args: _Mute, number: int) -> _Outcome:
    """Silence an incident for a while."""
    record = services().incidents.mute(number, parse_duration(args.duration), note=args.note)
    until = moment(record.muted_until or record.opened_at)
    return _Outcome(record, f"Incident {number} is muted until {until}.")


@_decision("/incidents/<id:number>/unmute")
def unmute(_: NoArguments, number: int) -> _Outcome:
    """End an incident's silence."""
    return _Outcome(services().incidents.unmute(number), f"Incident {number} is no longer muted.")


@_decision("/incidents/<id:number>/<any(accept, 'false-alarm'):decision>", _Note)
def close(args: _Note, number: int, decision: str) -> _Outcome:
    """Close an incident, as the new normal or as a false alarm."""
    incidents = services().incidents
    decide = incidents.accept if decision == "accept" else incidents.false_alarm
    is_outage = incidents.is_outage(number)
    record = decide(number, note=args.note)
    if is_outage:
        return _Outcome(record, f"Incident {number} is closed. {text.OUTAGE}")
    message = f"The next run of {record.spider} takes this to be normal."
    return _Outcome(record, " ".join([message, *text.describe_acceptance(record)]))


@_decision("/incidents/<id:number>/correct", _Correction)
def correct(args: _Correction, number: int) -> _Outcome:
    """Try the operator's own selector or value on an incident's pages, and perhaps accept it."""
    answer = args.selector() or args.value
    if answer is None or [args.css, args.xpath, args.path, args.value].count(None) != 3:
        raise BadRequest("Give one of `css`, `xpath`, `path` and `value`.")
    correction = services().repairs.correct(number, args.query, answer, accept=args.accept)
    result = {
        "query": str(correction.repair.query.expression),
        "replacement": str(correction.repair.replacement),
        "preview": [{"url": url, "values": values} for url, values in correction.preview],
        "accepted": args.accept,
    }
    if not args.accept:
        return _Outcome(result, "Nothing changed.")
    warnings = text.describe_waiting(services().repairs.waiting_for(number, correction.repair))
    message = f"The next run uses `{correction.repair.replacement}`."
    return _Outcome(result, " ".join([message, *warnings]))


@_decision("/repairs/<id:number>/<any(accept, reject):decision>")
def on_repair(_: NoArguments, number: int, decision: str) -> _Outcome:
    """Accept or reject a repair."""
    if decision == "accept":
        record = services().repairs.accept(number)
        warnings = text.describe_waiting(services().repairs.waiting_for(record.incident, number))
        return _Outcome(record, " ".join([text.describe_accepted(record), *warnings]))
    record = services().repairs.reject(number)
    return _Outcome(
        record, f"Repair {number} is rejected: the next run of {record.spider} will not use it."
    )


@_decision("/baselines/reset", _Baseline)
def reset(args: _Baseline) -> _Outcome:
    """Make the next run a first run."""
    found = services().baselines.reset(args.spider, site=args.site, project=args.project)
    sites = [site.domain for site in found]
    return _Outcome(
        {"sites": sites}, f"The next run of {args.spider} learns {', '.join(sites)} anew."
    )


@_decision("/baselines/rollback", _Rollback)
def roll_back(args: _Rollback) -> _Outcome:
    """Make a copy of an earlier version of a baseline the newest."""
    baselines = services().baselines
    new = baselines.roll_back(args.spider, args.version, site=args.site, project=args.project)
    return _Outcome(
        {"version": new}, f"The baseline is now version {new}, a copy of version {args.version}."
    )


@_decision("/quarantine/<any(release, discard):decision>", _Items)
def on_quarantine(args: _Items, decision: str) -> _Outcome:
    """Release or discard items in quarantine."""
    if not 0 < len(args.ids) <= 1000:
        raise VidasError(
            "Give from 1 to 1,000 `ids`." if is_api_request() else "Tick the items first."
        )
    if decision == "release":
        done = services().quarantine.release(args.ids)
        return _Outcome(
            {"items": done}, f"{count(done, 'item')} will go into the feed of the next run."
        )
    done = services().quarantine.discard(args.ids)
    return _Outcome({"items": done}, f"{count(done, 'item')} deleted.")


@_decision("/forms", UrlArgument)
def add_forms(args: UrlArgument) -> _Outcome:
    """Store the forms of a page."""
    url, service = args.full_url(), services().forms_creating_store()
    if (added := service.importer.add_url(url)).error:
        raise VidasError(added.error)
    service.recluster_if_due()
    outcomes = Counter(saved.outcome for saved in added.forms)
    summary = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.items())
    if len(added.forms) == 1:
        page = url_for("forms.form", number=added.forms[0].id)
    else:
        page = url_for("forms.listing", url=added.url)
    return _Outcome(added, f"Forms on {added.source}: {summary}.", page)


@_decision("/forms/<id:number>/label", _Label)
def label(args: _Label, number: int) -> _Outcome:
    """Correct the type of a form or of one of its fields."""
    if (args.type is None) != args.undo:
        raise VidasError("Give either a `type`, or `undo`.")
    if args.field:
        record = services().forms.label_field(number, args.field, args.type, key=args.key)
        keys = {each.key: each for each in record.fields}
        corrected = keys.get(args.key or "") or record.fields[args.field - 1]
        subject = f"The field “{shorten(corrected.title, 80)}”"
    else:
        record, subject = services().forms.label_form(number, args.type), f"Form {number}"
    state = "left to inference again" if args.undo else f"now of the type `{args.type}`"
    return _Outcome(record, f"{subject} is {state}.")
