"""The console's pages about forms: the list, the search, one form, clusters, ambiguous fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated, TypeVar

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from vidas.console import charts
from vidas.console.arguments import Number, Paged, paged, parse
from vidas.console.fetched_pages import FetchedPage, fetched_pages
from vidas.console.services import services
from vidas.errors import NotFoundError, VidasError
from vidas.safety import scrub
from vidas.services.forms.importing import fetch_forms, written_form
from vidas.store.forms.records import (
    AmbiguousField,
    ClusterMember,
    FormRecord,
    FormSummary,
    Listing,
)
from vidas.urls import typed_url

T = TypeVar("T")

blueprint = Blueprint("forms", __name__, url_prefix="/forms")

#: How many of a page's forms are searched by, and how many matches they share.
_MAX_QUERIES, _MAX_MATCHES = 10, 25
_PAGE_SIZE, _HUES = 25, 6


class FormFilter(Struct):
    """Which forms a request asks for."""

    site: str | None = None
    type: str | None = None
    subject: str | None = None
    field: str | None = None
    url: str | None = None
    changed: bool = False
    gone: bool = False

    def find(self, limit: int, offset: int) -> Listing[FormRecord]:
        """Return the forms that pass the filter."""
        return services().forms.forms(
            site=self.site,
            type=self.type,
            subject=self.subject,
            text=self.field,
            url=self.url,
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
    #: Where the forms of the page at that URL are kept.
    fetched: str | None = None


class _Answered(Struct):
    """The field of the queue that was last answered, and where it stood."""

    form: Number | None = None
    key: str = ""
    row: Annotated[int, Meta(ge=0, le=2 * _PAGE_SIZE)] = 0
    #: The form and the key of the field that came next.
    before: str = ""

    def find(self) -> AmbiguousField | None:
        """Return that field as it is now, unless its form has lost it."""
        with suppress(NotFoundError):
            if self.form and (record := services().forms.form(self.form).form):
                found = (field for field in record.fields if field.key == self.key)
                return next((AmbiguousField(record, field) for field in found), None)
        return None

    def put_back(
        self, item: AmbiguousField, rows: Sequence[AmbiguousField]
    ) -> list[AmbiguousField]:
        """Return the rows with that field in its place. Its answer may have settled some."""
        others = [row for row in rows if (row.form.id, row.field.key) != (self.form, self.key)]
        names = [f"{row.form.id}-{row.field.key}" for row in others]
        place = names.index(self.before) if self.before in names else self.row
        return [*others[:place], item, *others[place:]]


@blueprint.app_template_global()
def form_summary() -> FormSummary | None:
    """Return the counts of forms for the front page, which a problem with forms must not break."""
    with suppress(VidasError):
        return services().forms.summary()
    return None


@blueprint.get("")
def listing() -> str:
    """Show the stored forms."""
    if not services().has_store:
        return render_template("forms_base.html")
    args = parse(FormFilter)
    page, found = _paged(args.find)
    return _render(
        "forms.html",
        page=page,
        total=found.total,
        pending=found.pending,
        is_narrowed=args != FormFilter(),
        subjects=services().forms.subjects(),
    )


@blueprint.route("/search", methods=["GET", "POST"])
def search() -> ResponseReturnValue:
    """Show the forms that are like those at a URL, or like some labels."""
    args = parse(_Search)
    if args.q is None:
        return redirect(url_for(".listing"), 303)
    # Only a POST fetches a page, so that no link can. It is redirected to a GET, which the
    # browser's history can go back to.
    url, service = typed_url(args.q), services().forms
    if request.method == "POST" and url:
        fetched = fetched_pages().add(_fetch(url))
        return redirect(url_for(".search", q=scrub(args.q)[:2000], fetched=fetched), 303)
    if request.method == "POST":
        return redirect(url_for(".search", q=args.q), 303)
    page = fetched_pages().get(args.fetched) if args.fetched else None
    if args.fetched and not page:
        return _render("form_search.html", is_expired=True)
    try:
        forms = page.forms if page else [written_form([args.q])]
    except VidasError as error:
        return _render("form_search.html", refusal=str(error))
    results = [service.search(form, limit=_MAX_MATCHES // len(forms)) for form in forms]
    return _render("form_search.html", results=results, fetched=page, refusal=page and page.error)


def _fetch(url: str) -> FetchedPage:
    try:
        forms = fetch_forms(url, services().forms.settings)
    except VidasError as error:
        return FetchedPage(url, error=str(error))
    return FetchedPage(url, tuple(forms[:_MAX_QUERIES]), len(forms[_MAX_QUERIES:]))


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
    """Show the clusters, the largest first, coloured by the commonest types."""
    service, text = services().forms, parse(_Search).q
    page = paged(lambda limit, offset: service.clusters(limit=limit, offset=offset, text=text))
    found, sizes = page.rows, Counter[str]()
    for cluster in found:
        if cluster.type and cluster.type != "other":
            sizes[cluster.type] += cluster.size
    hues = {type: f"hue-{place}" for place, (type, _) in enumerate(sizes.most_common(_HUES))}
    circles = charts.pack([cluster.size for cluster in found], aspect=2.2)
    return _render(
        "clusters.html", page=page, circles=circles, frame=charts.frame(circles), hues=hues
    )


@blueprint.get("/clusters/<id:number>")
def cluster(number: int) -> str:
    """Show one cluster, with its members and their sites."""
    details = []

    def members(limit: int, offset: int) -> tuple[ClusterMember, ...]:
        details.append(services().forms.cluster(number, limit=limit, offset=offset))
        return details[-1].members

    page = paged(members, size=_PAGE_SIZE)
    return render_template("cluster.html", detail=details[-1], page=page)


@blueprint.get("/doubts")
def ambiguous_fields() -> str:
    """Show the fields whose type is ambiguous. The last one answered stays in its row."""
    args = parse(_Answered)
    page, found = _paged(services().forms.ambiguous_fields)
    answered = args.find()
    rows = args.put_back(answered, page.rows) if answered else page.rows
    return _render(
        "ambiguous_fields.html", page=page, rows=rows, answered=answered, pending=found.pending
    )


def _paged(fetch: Callable[..., Listing[T]]) -> tuple[Paged[T], Listing[T]]:
    """Return the requested page and its listing. Stale forms are classified in the background."""
    listings = []

    def rows(limit: int, offset: int) -> tuple[T, ...]:
        listings.append(fetch(limit=limit, offset=offset))
        return listings[-1].items

    page = paged(rows, size=_PAGE_SIZE)
    if listings[-1].pending:
        services().classify_forms_later()
    return page, listings[-1]


def _render(template: str, **context: object) -> str:
    service = services().forms
    return render_template(template, counts=service.counts(), types=service.types(), **context)
