"""The API's reads. They give what the commands print with ``--json``."""

from __future__ import annotations

from flask import Blueprint, Response

from vidas.console.arguments import flag, number, required, text
from vidas.console.forms import chosen
from vidas.console.incidents import wanted
from vidas.console.office import office
from vidas.operate.archive import Spider
from vidas.operate.exports import to_json
from vidas.operate.forms.queries import written

blueprint = Blueprint("api", __name__, url_prefix="/api")


def as_json(value: object) -> Response:
    return Response(f"{to_json(value)}\n", mimetype="application/json")


def window() -> tuple[int, int]:
    """The limit and the offset that the request asks for."""
    return number("limit", 100, most=1000), number("offset", 0, least=0)


def _spider() -> Spider:
    return office().archive.spider(required("spider"), text("project"))


@blueprint.get("/status")
def status() -> Response:
    return as_json(office().desk.status(text("spider"), project=text("project"), retired_too=flag("all")))


@blueprint.get("/runs")
def runs() -> Response:
    return as_json(office().archive.runs(_spider(), *window()))


@blueprint.get("/incidents")
def incidents() -> Response:
    limit, offset = window()
    return as_json(office().desk.incidents(wanted(), limit=limit, offset=offset))


@blueprint.get("/incidents/<id:incident>")
def incident(incident: int) -> Response:
    return as_json(office().desk.incident(incident))


@blueprint.get("/repairs/<id:repair>")
def repair(repair: int) -> Response:
    record, touches = office().desk.repair(repair)
    return as_json({"repair": record, "touched": touches})


@blueprint.get("/baselines")
def baselines() -> Response:
    return as_json([version for site in office().archive.baselines(_spider(), *window()) for version in site])


@blueprint.get("/quarantine")
def quarantine() -> Response:
    return as_json([record for record, _ in office().archive.quarantined(_spider(), *window())])


@blueprint.get("/forms")
def forms() -> Response:
    return as_json(chosen(*window()).items)


@blueprint.get("/forms/<id:form>")
def form(form: int) -> Response:
    return as_json(office().forms.form(form))


@blueprint.get("/forms/<id:form>/similar")
def similar(form: int) -> Response:
    return as_json(office().forms.similar(form, limit=number("limit", 10, most=100)))


@blueprint.get("/forms/search")
def search() -> Response:
    return as_json(office().forms.search(written([required("q")]), limit=number("limit", 10, most=100)))


@blueprint.get("/forms/doubts")
def doubts() -> Response:
    limit, offset = window()
    return as_json(office().forms.doubts(limit=limit, offset=offset).items)


@blueprint.get("/forms/clusters")
def clusters() -> Response:
    return as_json(office().forms.clusters(limit=number("limit", 100, most=1000)))
