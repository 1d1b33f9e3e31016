"""The list of incidents, and the page on which one is reviewed."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, Response, render_template, url_for
from werkzeug.exceptions import NotFound

from vidas.console import arguments
from vidas.console.arguments import paged, text
from vidas.console.guards import STORED_PAGE_POLICY, refuse_other_sites
from vidas.console.office import office
from vidas.documents.query import Expression
from vidas.errors import VidasError
from vidas.monitor.incidents import Cause
from vidas.reporting import incident_rows
from vidas.reporting.exports import to_csv
from vidas.services.corrections import Correction
from vidas.services.dossier import Change
from vidas.services.inert import ANCHOR
from vidas.services.times import parse_moment
from vidas.store.incidents import OPEN, Filter
from vidas.store.records import IncidentRecord, IncidentState
from vidas.store.repairs import IN_FORCE

blueprint = Blueprint("incidents", __name__, url_prefix="/incidents")


def wanted() -> Filter:
    """The incidents that the request asks for."""
    several = {"open": OPEN, "all": ()}.get(text("state") or "open")
    state = arguments.choice("state", IncidentState, also=("open", "all"))
    return Filter(
        states=(state,) if state else several or (),
        project=text("project"),
        spider=text("spider"),
        cause=arguments.choice("cause", Cause),
        since=parse_moment(since) if (since := text("since")) else None,
        until=parse_moment(until, end_of_day=True) if (until := text("until")) else None,
    )


def selector() -> Expression | None:
    """The selector that the request gives, if any."""
    if css := text("css"):
        return Expression("css", css)
    return Expression("xpath", xpath) if (xpath := text("xpath")) else None


@blueprint.get("")
def listing() -> str:
    desk, which = office().desk, wanted()
    return render_template(
        "incidents.html",
        page=paged(lambda limit, offset: desk.incidents(which, limit=limit, offset=offset)),
        total=desk.count_incidents(which),
        is_narrowed=which != Filter(states=OPEN),
        is_shared=len({spider.project for spider in desk.spiders()}) > 1,
        causes=Cause,
        states=IncidentState,
    )


@blueprint.get("/export.csv")
def export() -> Response:
    rows = map(incident_rows.row, office().desk.incidents(wanted()))
    return _download(to_csv(rows, incident_rows.COLUMNS), "incidents.csv", "text/csv")


@blueprint.get("/<id:number>")
def incident(number: int) -> str:
    record, archive = office().desk.incident(number), office().archive
    changes = archive.changes(record)
    position = min(arguments.number("change", 1), len(changes))
    shown = _describe(record, changes[position - 1], position) if changes else {}
    return render_template(
        "incident.html",
        incident=record,
        changes=changes,
        has_patch=_to_paste(record),
        quarantined=archive.quarantine_size(archive.spider(record.spider, record.project)),
        **shown,
    )


def _describe(record: IncidentRecord, change: Change, position: int) -> dict[str, Any]:
    touches = office().desk.repair(change.repair.id)[1] if change.repair else []
    shown = {"change": change, "position": position, "touches": touches}
    if not change.subject:
        return shown
    try:
        trial, refusal = _try(record, change), ""
    except VidasError as error:
        trial, refusal = None, str(error)
    expression = trial.repair.replacement if trial else None
    comparison = office().archive.compare(
        record.id, change, arguments.number("page", 1), expression
    )
    which: dict[str, Any] = {
        "number": record.id,
        "change": position,
        "page": comparison.number or 1,
        "_anchor": ANCHOR,
    }
    which |= {expression.language: expression.text} if expression else {}
    frames = {side: url_for(".stored_page", side=side, **which) for side in ("old", "new")}
    return shown | {"trial": trial, "refusal": refusal, "comparison": comparison, "frames": frames}


def _try(record: IncidentRecord, change: Change) -> Correction | None:
    if (answer := text("answer")) is None:
        return None
    refuse_other_sites()  # A selector can be made to take for ever.
    given = {"css": Expression("css", answer), "xpath": Expression("xpath", answer)}.get(
        text("by") or "", answer
    )
    return office().desk.correct(record.id, change.subject, given)


@blueprint.get("/<id:number>/changes/<id:change>/<any(old, new):side>")
def stored_page(number: int, change: int, side: str) -> Response:
    refuse_other_sites()
    changes = office().archive.changes(office().desk.incident(number))
    if change > len(changes):
        raise NotFound
    comparison = office().archive.compare(
        number, changes[change - 1], arguments.number("page", 1), selector()
    )
    if (exhibit := comparison.old if side == "old" else comparison.new) is None:
        raise NotFound
    return Response(
        exhibit.html().encode(errors="replace"),
        headers={"Content-Security-Policy": STORED_PAGE_POLICY},
    )


@blueprint.get("/<id:number>/repairs.patch")
def patch(number: int) -> Response:
    if not (repairs := _to_paste(office().desk.incident(number))):
        raise NotFound(f"Incident {number} has no repair in force.")
    return _download(
        office().desk.diff(repairs).encode(), f"incident-{number}.patch", "text/x-diff"
    )


def _to_paste(record: IncidentRecord) -> list[int]:
    return [
        repair.id for repair in record.repairs if repair.replacement and repair.state in IN_FORCE
    ]


def _download(content: bytes, name: str, kind: str) -> Response:
    return Response(
        content, mimetype=kind, headers={"Content-Disposition": f"attachment; filename={name}"}
    )
