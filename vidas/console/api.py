"""The API's reads. They give what the commands print with ``--json``."""

from __future__ import annotations

from itertools import chain, islice

from flask import Blueprint, Response, request

from vidas.console.arguments import LARGEST, flag, number, required, takes, text
from vidas.console.forms import FILTERS, filtered_forms, url_argument
from vidas.console.incidents import wanted
from vidas.console.office import office
from vidas.reporting.exports import to_json
from vidas.services.forms.importing import fetch_forms, written_form
from vidas.store.spiders import Spider

blueprint = Blueprint("api", __name__, url_prefix="/api")

_SPIDER, _WINDOW = ("spider", "project"), ("limit", "offset")


def as_json(value: object) -> Response:
    return Response(f"{to_json(value)}\n", mimetype="application/json")


def _window() -> tuple[int, int]:
    """The limit and the offset that the request asks for."""
    return number("limit", 100, most=1000), number("offset", 0, least=0)


def _spider() -> Spider:
    return office().archive.spider(required("spider"), text("project"))


@blueprint.get("/status")
def status() -> Response:
    takes(*_SPIDER, "all")
    return as_json(
        office().desk.status(text("spider"), project=text("project"), retired_too=flag("all"))
    )


@blueprint.get("/runs")
def runs() -> Response:
    takes(*_SPIDER, *_WINDOW)
    return as_json(office().archive.runs(_spider(), *_window()))


@blueprint.get("/incidents")
def incidents() -> Response:
    takes("state", *_SPIDER, "cause", "since", "until", *_WINDOW)
    limit, offset = _window()
    return as_json(office().desk.incidents(wanted(), limit=limit, offset=offset))


@blueprint.get("/incidents/<id:incident>")
def incident(incident: int) -> Response:
    takes()
    return as_json(office().desk.incident(incident))


@blueprint.get("/repairs/<id:repair>")
def repair(repair: int) -> Response:
    takes()
    record, touches = office().desk.repair(repair)
    return as_json({"repair": record, "touched": touches})


@blueprint.get("/baselines")
def baselines() -> Response:
    takes(*_SPIDER, *_WINDOW)
    limit, offset = _window()
    sites = office().archive.baselines(
        _spider(), min(limit + offset, LARGEST)
    )  # Each has at least one version.
    return as_json([*islice(chain.from_iterable(sites), offset, offset + limit)])


@blueprint.get("/quarantine")
def quarantine() -> Response:
    takes(*_SPIDER, *_WINDOW)
    return as_json([record for record, _ in office().archive.quarantined(_spider(), *_window())])


@blueprint.get("/forms")
def forms() -> Response:
    takes(*FILTERS, *_WINDOW)
    if text("type"):  # A page can say that its list is not whole yet. A script would take it to be.
        office().forms.infer()
    return as_json(filtered_forms(*_window()).items)


@blueprint.get("/forms/<id:form>")
def form(form: int) -> Response:
    takes()
    return as_json(office().forms.form(form))


@blueprint.get("/forms/<id:form>/similar")
def similar(form: int) -> Response:
    takes("limit")
    return as_json(office().forms.similar(form, limit=number("limit", 10, most=100)).matches)


@blueprint.route("/forms/search", methods=["GET", "POST"])
def search() -> Response:
    """Only a POST fetches a page, as only a POST is sure not to come from another site."""
    by_url = request.method == "POST"
    takes("url" if by_url else "labels", "limit")
    limit = number("limit", 10, most=100)
    service = office().forms
    if not by_url:
        return as_json([service.search(written_form([required("labels")]), limit=limit)])
    queries = fetch_forms(url_argument(), service.settings)
    return as_json([service.search(form, limit=limit) for form in queries])


@blueprint.get("/forms/doubts")
def ambiguous_fields() -> Response:
    takes(*_WINDOW)
    limit, offset = _window()
    office().forms.infer()
    return as_json(office().forms.ambiguous_fields(limit=limit, offset=offset).items)


@blueprint.get("/forms/clusters")
def clusters() -> Response:
    takes("limit")
    return as_json(office().forms.clusters(limit=number("limit", 100, most=1000)))
