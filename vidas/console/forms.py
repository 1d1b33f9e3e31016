"""Forms: the list and the search, one form, the clusters and the queue of ambiguous fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from vidas.console import charts
from vidas.console.arguments import Paged, flag, paged, required, text
from vidas.console.office import office
from vidas.errors import VidasError
from vidas.forms.form import Form, title
from vidas.safety import scrub
from vidas.services.forms.queries import written
from vidas.store.forms.records import FormRecord, Listing, Match
from vidas.urls import typed_url

T = TypeVar("T")

blueprint = Blueprint("forms", __name__, url_prefix="/forms")

FILTERS = ("site", "type", "field", "changed", "gone")
_MATCHES, _QUERIES, _CLUSTERS, _HUES = 25, 10, 60, 6


def chosen(limit: int, offset: int) -> Listing[FormRecord]:
    """The forms that the request asks for."""
    which: dict[str, Any] = {"site": text("site"), "type": text("type"), "text": text("field")}
    return office().forms.forms(
        **which, changed=flag("changed"), gone=flag("gone"), limit=limit, offset=offset
    )


def address() -> str:
    """The request's `url`, whose scheme may be left out."""
    if (url := typed_url(given := required("url"))) is None:
        raise VidasError(f"{scrub(given)[:200]!r} is not an http:// or https:// address.")
    return url


def searched(queries: Sequence[Form], limit: int) -> list[tuple[list[str], list[Match]]]:
    """For each of these forms, its fields' labels and the stored forms that are most like it."""
    desk = office().forms
    return [([*map(title, form.fields)], desk.search(form, limit=limit)) for form in queries]


@blueprint.get("")
def listing() -> str:
    if not office().has_store:
        return render_template("forms_base.html")
    page, total, pending = _paged(chosen)
    return _render(
        "forms.html", page=page, total=total, pending=pending, is_narrowed=any(map(text, FILTERS))
    )


@blueprint.route("/search", methods=["GET", "POST"])
def search() -> ResponseReturnValue:
    """The box sends a POST, so that no link can have a page fetched. Labels get an address that can be kept."""
    if (sought := text("q")) is None:
        return redirect(url_for(".listing"), 303)
    url = typed_url(sought) if request.method == "POST" else None
    if request.method == "POST" and url is None:
        return redirect(url_for(".search", q=sought), 303)
    desk = office().forms
    try:
        queries = desk.find_at(url) if url else [written([sought])]
    except VidasError as error:
        return _render("form_search.html", refusal=str(error))
    results = searched(queries[:_QUERIES], _MATCHES // len(queries[:_QUERIES]))
    return _render("form_search.html", results=results, url=url, left_out=len(queries[_QUERIES:]))


@blueprint.get("/<id:number>")
def form(number: int) -> str:
    desk = office().forms
    return render_template(
        "form.html", detail=desk.form(number), matches=desk.similar(number), types=desk.types()
    )


@blueprint.get("/clusters")
def clusters() -> str:
    found = office().forms.clusters(limit=_CLUSTERS)
    sizes = Counter[str]()
    for cluster in found:
        if cluster.type and cluster.type != "other":
            sizes[cluster.type] += cluster.size
    hues = {kind: f"hue-{place}" for place, (kind, _) in enumerate(sizes.most_common(_HUES))}
    circles = charts.pack([cluster.size for cluster in found], aspect=2.2)
    return _render(
        "clusters.html", clusters=found, circles=circles, frame=charts.frame(circles), hues=hues
    )


@blueprint.get("/doubts")
def doubts() -> str:
    page, _, pending = _paged(
        lambda limit, offset: office().forms.doubts(limit=limit, offset=offset)
    )
    return _render("doubts.html", page=page, pending=pending)


def _paged(fetch: Callable[[int, int], Listing[T]]) -> tuple[Paged[T], int, int]:
    """A page of a listing, with the listing's total and how many forms are still to be typed."""
    listings = []

    def rows(limit: int, offset: int) -> tuple[T, ...]:
        listings.append(fetch(limit, offset))
        return listings[-1].items

    page = paged(rows, size=25)
    if listings[-1].pending:
        office().type_forms()
    return page, listings[-1].total, listings[-1].pending


def _render(template: str, **shown: object) -> str:
    return render_template(
        template, counts=office().forms.counts(), types=office().forms.types(), **shown
    )
