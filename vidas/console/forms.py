"""Forms: the list and the search, one form, the clusters and the queue of ambiguous fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from flask import Blueprint, render_template

from vidas.console import charts
from vidas.console.arguments import Paged, flag, paged, text
from vidas.console.office import office
from vidas.operate.forms.queries import written
from vidas.store.forms.records import FormRecord, Listing, Match

T = TypeVar("T")

blueprint = Blueprint("forms", __name__, url_prefix="/forms")

_MATCHES, _CLUSTERS, _HUES = 25, 60, 6


def chosen(limit: int, offset: int) -> Listing[FormRecord]:
    """The forms that the request asks for."""
    which: dict[str, Any] = {name: text(name) for name in ("site", "type", "text")}
    return office().forms.forms(**which, changed=flag("changed"), gone=flag("gone"), limit=limit, offset=offset)


@blueprint.get("")
def listing() -> str:
    if not office().has_store:
        return render_template("forms.html", counts=None)
    if (sought := text("q")) is None:
        page, total, pending = _paged(chosen)
        return _render("forms.html", page=page, total=total, pending=pending)
    if sought.lower().startswith(("http://", "https://")):
        return _render("forms.html", address=sought)
    matches: list[Match] = []
    if any(map(str.isalnum, sought)):
        matches = office().forms.search(written([sought]), limit=_MATCHES)
    return _render("forms.html", matches=matches)


@blueprint.get("/<id:number>")
def form(number: int) -> str:
    desk = office().forms
    return render_template("form.html", detail=desk.form(number), matches=desk.similar(number), types=desk.types())


@blueprint.get("/clusters")
def clusters() -> str:
    found = office().forms.clusters(limit=_CLUSTERS)
    sizes = Counter[str]()
    for cluster in found:
        sizes.update({cluster.type: cluster.size} if cluster.type else {})
    hues = {kind: f"hue-{place}" for place, (kind, _) in enumerate(sizes.most_common(_HUES))}
    circles = charts.pack([cluster.size for cluster in found], aspect=2.2)
    return _render("clusters.html", clusters=found, circles=circles, frame=charts.frame(circles), hues=hues)


@blueprint.get("/doubts")
def doubts() -> str:
    page, _, pending = _paged(lambda limit, offset: office().forms.doubts(limit=limit, offset=offset))
    return _render("doubts.html", page=page, pending=pending)


def _paged(fetch: Callable[[int, int], Listing[T]]) -> tuple[Paged[T], int, int]:
    """A page of a listing, with the listing's total and how many forms are still to be typed."""
    listings = []

    def rows(limit: int, offset: int) -> tuple[T, ...]:
        listings.append(fetch(limit, offset))
        return listings[-1].items

    return paged(rows, size=25), listings[-1].total, listings[-1].pending


def _render(template: str, **shown: object) -> str:
    return render_template(template, counts=office().forms.counts(), types=office().forms.types(), **shown)
