"""The list of incidents, and the page on which one is reviewed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response, render_template, url_for
from msgspec import Struct
from werkzeug.exceptions import BadRequest, NotFound

from vidas.console.access import STORED_PAGE_POLICY, refuse_other_sites
from vidas.console.arguments import Number, paged, parse
from vidas.console.services import services
from vidas.documents.query import Expression
from vidas.errors import VidasError
from vidas.monitor.incidents import Cause
from vidas.reporting.exports import incidents_to_csv
from vidas.reporting.text import OUTAGE
from vidas.services.corrections import Correction
from vidas.services.incident_detail import Change
from vidas.services.sanitize import ANCHOR
from vidas.store.incidents import OPEN, Filter
from vidas.store.records import IncidentRecord, IncidentState, RepairRecord
from vidas.store.repairs import IN_FORCE
from vidas.times import parse_moment

blueprint = Blueprint("incidents", __name__, url_prefix="/incidents")

_STATES = {"open": OPEN, "all": ()} | {state.value: (state,) for state in IncidentState}


class IncidentFilter(Struct):
    """Which incidents a request asks for."""

    state: str = "open"
    spider: str | None = None
    project: str | None = None
    cause: Cause | None = None
    since: str | None = None
    until: str | None = None

    def for_store(self) -> Filter:
        """Return the same filter as the store takes it."""
        if self.state not in _STATES:
            raise BadRequest(f"`state` is {self.state!r}; use one of {', '.join(_STATES)}.")
        return Filter(
            states=_STATES[self.state],
            project=self.project,
            spider=self.spider,
            cause=self.cause,
            since=parse_moment(self.since) if self.since else None,
            until=parse_moment(self.until, end_of_day=True) if self.until else None,
        )


class SelectorArguments(Struct):
    """A selector in either language, or a JSON path."""

    css: str | None = None
    xpath: str | None = None
    path: str | None = None

    def selector(self) -> Expression | None:
        """Return the selector, if one is given."""
        if self.css:
            return Expression("css", self.css)
        if self.path:
            return Expression("json", self.path)
        return Expression("xpath", self.xpath) if self.xpath else None


class _StoredPage(SelectorArguments):
    """Which of an incident's stored pages to show, and a selector to mark on it."""

    page: Number = 1


class _Review(Struct):
    """Which change and stored page to show, and a correction to try on them."""

    change: Number = 1
    page: Number = 1
    answer: str | None = None
    #: What `answer` is: "css", "xpath", "path", or else the right value.
    by: str = ""


@blueprint.get("")
def listing() -> str:
    """Show the incidents that pass the request's filter."""
    incidents, which = services().incidents, parse(IncidentFilter).for_store()
    return render_template(
        "incidents.html",
        page=paged(lambda limit, offset: incidents.find(which, limit=limit, offset=offset)),
        total=incidents.count(which),
        is_narrowed=which != Filter(states=OPEN),
        is_shared=len({spider.project for spider in services().spiders.known()}) > 1,
        causes=Cause,
        states=IncidentState,
    )


@blueprint.get("/export.csv")
def export() -> Response:
    """Return the same incidents as a CSV file."""
    found = services().incidents.find(parse(IncidentFilter).for_store())
    return _download(incidents_to_csv(found), "incidents.csv", "text/csv")


@blueprint.get("/<id:number>")
def incident(number: int) -> str:
    """Show one incident, and one of its changes in detail."""
    args = parse(_Review)
    record = services().incidents.get(number)
    changes = services().incident_detail.changes(record)
    shown = _change_context(record, changes, args) if changes else {}
    spider = services().spiders.get(record.spider, record.project)
    return render_template(
        "incident.html",
        incident=record,
        changes=changes,
        outage=OUTAGE if services().incidents.is_outage(number) else "",
        has_patch=_patchable_repairs(record),
        quarantined=services().quarantine.size(spider),
        **shown,
    )


def _change_context(
    record: IncidentRecord, changes: Sequence[Change], args: _Review
) -> dict[str, Any]:
    """Return what the template needs to show the chosen change."""
    position = min(args.change, len(changes))
    change = changes[position - 1]
    touches = services().repairs.touched(change.repair.id) if change.repair else []
    shown = {"change": change, "position": position, "touches": touches}
    if not change.subject:
        return shown
    try:
        trial, refusal = _try_correction(record, change, args), ""
    except VidasError as error:
        trial, refusal = None, str(error)
    expression = trial.repair.replacement if trial else None
    comparison = services().incident_detail.compare(record.id, change, args.page, expression)
    which: dict[str, Any] = {
        "number": record.id,
        "change": position,
        "page": comparison.number or 1,
    }
    if expression:
        which["path" if change.is_path else expression.language] = expression.text
    frames = {
        side: url_for(".stored_page", side=side, _anchor=ANCHOR, **which) for side in ("old", "new")
    }
    return shown | {"trial": trial, "refusal": refusal, "comparison": comparison, "frames": frames}


def _try_correction(record: IncidentRecord, change: Change, args: _Review) -> Correction | None:
    if args.answer is None:
        return None
    refuse_other_sites()  # A selector can be made to take for ever.
    selectors = {"css": Expression("css", args.answer), "xpath": Expression("xpath", args.answer)}
    selectors["path"] = Expression("json", args.answer)
    answer = selectors.get(args.by, args.answer)
    return services().repairs.correct(record.id, change.subject, answer)


@blueprint.get("/<id:number>/changes/<id:change>/<any(old, new):side>")
def stored_page(number: int, change: int, side: str) -> Response:
    """Return an old or a new page of a change, sanitised and marked."""
    refuse_other_sites()
    args, detail = parse(_StoredPage), services().incident_detail
    changes = detail.changes(services().incidents.get(number))
    if change > len(changes):
        raise NotFound
    comparison = detail.compare(number, changes[change - 1], args.page, args.selector())
    page = comparison.old if side == "old" else comparison.new
    if page is None:
        raise NotFound
    headers = {"Content-Security-Policy": STORED_PAGE_POLICY}
    return Response(page.html().encode(errors="replace"), headers=headers)


@blueprint.get("/<id:number>/repairs.patch")
def patch(number: int) -> Response:
    """Return the incident's repairs as a patch to the spider."""
    if not (repairs := _patchable_repairs(services().incidents.get(number))):
        raise NotFound(f"Incident {number} has no repair in force.")
    content = services().repairs.patch(repairs).encode()
    return _download(content, f"incident-{number}.patch", "text/x-diff")


def _patchable_repairs(record: IncidentRecord) -> list[RepairRecord]:
    return [repair for repair in record.repairs if repair.replacement and repair.state in IN_FORCE]


def _download(content: bytes, name: str, kind: str) -> Response:
    return Response(
        content, mimetype=kind, headers={"Content-Disposition": f"attachment; filename={name}"}
    )
