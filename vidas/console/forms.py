"""The console's pages about forms: the list, the search, one form, clusters, ambiguous fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Struct

from vidas.console import charts
from vidas.console.arguments import Paged, paged, parse
from vidas.console.services import services
from vidas.errors import VidasError
from vidas.safety import scrub
from vidas.services.forms.importing import fetch_forms, written_form
from vidas.store.forms.records import FormRecord, Listing
from vidas.urls import typed_url

T = TypeVar("T")

blueprint = Blueprint("forms", __name__, url_prefix="/forms")

#: How many of a page's forms are searched by, and how many matches they share.
_MAX_QUERIES, _MAX_MATCHES = 10, 25
_MAX_CLUSTERS, _HUES = 60, 6


class FormFilter(Struct):
    """Which forms a request asks for."""

    site: str | None = None
    type: str | None = None
    field: str | None = None
    changed: bool = False
    gone: bool = False

    def find(self, limit: int, offset: int) -> Listing[FormRecord]:
        """Return the forms that pass the filter."""
        return services().forms.forms(
            site=self.site,
            type=self.type,
            text=self.field,
            changed=self.changed,
            gone=self.gone,
            limit=limit,
            offset=offset,
        )


class UrlArgument(Struct):
    """The URL of a page, whose scheme may be left out."""

    url: str

    def full_url(self) -> str:
        """Return the URL with its scheme."""
        if (url := typed_url(self.url)) is None:
            raise VidasError(f"{scrub(self.url)[:200]!r} is not an http:// or https:// URL.")
        return url


class _Search(Struct):
    """What was typed into the search box."""

    q: str | None = None


@blueprint.get("")
def listing() -> str:
    """Show the stored forms."""
    if not services().has_store:
        return render_template("forms_base.html")
    args = parse(FormFilter)
    page, found = _paged(args.find)
    is_narrowed = args != FormFilter()
    return _render(
        "forms.html", page=page, total=found.total, pending=found.pending, is_narrowed=is_narrowed
    )


@blueprint.route("/search", methods=["GET", "POST"])
def search() -> ResponseReturnValue:
    """Show the forms that are like those at a URL, or like some labels."""
    if (query := parse(_Search).q) is None:
        return redirect(url_for(".listing"), 303)
    # Only a POST fetches a page, so that no link can. A search by labels is redirected to a GET,
    # which can be bookmarked.
    url = typed_url(query) if request.method == "POST" else None
    if request.method == "POST" and url is None:
        return redirect(url_for(".search", q=query), 303)
    service = services().forms
    try:
        forms = fetch_forms(url, service.settings) if url else [written_form([query])]
    except VidasError as error:
        return _render("form_search.html", refusal=str(error))
    used = forms[:_MAX_QUERIES]
    results = [service.search(form, limit=_MAX_MATCHES // len(used)) for form in used]
    return _render("form_search.html", results=results, url=url, left_out=len(forms) - len(used))


@blueprint.get("/<id:number>")
def form(number: int) -> str:
    """Show one form, and those that are like it."""
    service = services().forms
    detail, similar = service.form(number), service.similar(number)
    return render_template(
        "form.html", detail=detail, matches=similar.matches, types=service.types()
    )


@blueprint.get("/clusters")
def clusters() -> str:
    """Show the largest clusters, coloured by the commonest types."""
    found = services().forms.clusters(limit=_MAX_CLUSTERS)
    sizes = Counter[str]()
    for cluster in found:
        if cluster.type and cluster.type != "other":
            sizes[cluster.type] += cluster.size
    hues = {type: f"hue-{place}" for place, (type, _) in enumerate(sizes.most_common(_HUES))}
    circles = charts.pack([cluster.size for cluster in found], aspect=2.2)
    return _render(
        "clusters.html", clusters=found, circles=circles, frame=charts.frame(circles), hues=hues
    )


@blueprint.get("/doubts")
def ambiguous_fields() -> str:
    """Show the fields whose type is ambiguous."""
    page, found = _paged(services().forms.ambiguous_fields)
    return _render("ambiguous_fields.html", page=page, pending=found.pending)


def _paged(fetch: Callable[..., Listing[T]]) -> tuple[Paged[T], Listing[T]]:
    """Return the requested page and its listing. Stale forms are classified in the background."""
    listings = []

    def rows(limit: int, offset: int) -> tuple[T, ...]:
        listings.append(fetch(limit=limit, offset=offset))
        return listings[-1].items

    page = paged(rows, size=25)
    if listings[-1].pending:
        services().classify_forms_later()
    return page, listings[-1]


def _render(template: str, **context: object) -> str:
    service = services().forms
    return render_template(template, counts=service.counts(), types=service.types(), **context)
