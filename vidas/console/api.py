"""The routes of the API that only read. They give what the commands print with ``--json``."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, islice
from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from vidas.console.arguments import LARGEST, NoArguments, parse
from vidas.console.forms import FormFilter, UrlArgument
from vidas.console.incidents import IncidentFilter
from vidas.console.services import services
from vidas.reporting.exports import to_json
from vidas.services.forms.importing import fetch_forms, written_form

blueprint = Blueprint("api", __name__, url_prefix="/api")

_Limit = Annotated[int, Meta(ge=1, le=1000)]
_Offset = Annotated[int, Meta(ge=0, le=LARGEST)]
_MatchLimit = Annotated[int, Meta(ge=1, le=100)]


class _Slice(Struct):
    """Any part of a list."""

    limit: _Limit = 100
    offset: _Offset = 0


class _ClusterSlice(_Slice):
    """A part of the list of clusters, or of those with `q` in their meaning or a label."""

    q: str | None = None


class _SpiderSlice(_Slice, kw_only=True):
    """A part of one spider's list."""

    spider: str
    project: str | None = None


class _IncidentSlice(IncidentFilter):
    """A part of the list of incidents."""

    limit: _Limit = 100
    offset: _Offset = 0


class _FormSlice(FormFilter):
    """A part of the list of forms."""

    limit: _Limit = 100
    offset: _Offset = 0


class _StatusFilter(Struct):
    """Which spiders to report on. `all` adds the retired ones."""

    spider: str | None = None
    project: str | None = None
    all: bool = False


class _Matches(Struct):
    """How many similar forms to give."""

    limit: _MatchLimit = 10


class _LabelSearch(_Matches, kw_only=True):
    """A search by the labels of some fields, with commas between them."""

    labels: str


class _UrlSearch(UrlArgument):
    """A search by the forms of a page."""

    limit: _MatchLimit = 10


def as_json(value: object) -> Response:
    """Return `value` as a response, in the JSON that the commands print."""
    return Response(f"{to_json(value)}\n", mimetype="application/json")


def _route(
    rule: str, arguments: type[Struct] = NoArguments, method: str = "GET"
) -> Callable[[Callable[..., object]], None]:
    """Serve, as JSON, a function of the request's `arguments` and the variables of `rule`."""
    return lambda read: blueprint.add_url_rule(
        rule,
        read.__name__,
        lambda **variables: as_json(read(parse(arguments), **variables)),
        methods=[method],
    )


@_route("/status", _StatusFilter)
def _status(args: _StatusFilter) -> object:
    return services().spiders.status(args.spider, project=args.project, retired_too=args.all)


@_route("/runs", _SpiderSlice)
def _runs(args: _SpiderSlice) -> object:
    spider = services().spiders.get(args.spider, args.project)
    return services().spiders.runs(spider, args.limit, args.offset)


@_route("/incidents", _IncidentSlice)
def _incidents(args: _IncidentSlice) -> object:
    return services().incidents.find(args.for_store(), limit=args.limit, offset=args.offset)


@_route("/incidents/<id:incident>")
def _incident(_: NoArguments, incident: int) -> object:
    return services().incidents.get(incident)


@_route("/repairs/<id:repair>")
def _repair(_: NoArguments, repair: int) -> object:
    repairs = services().repairs
    return {"repair": repairs.get(repair), "touched": repairs.touched(repair)}


@_route("/baselines", _SpiderSlice)
def _baselines(args: _SpiderSlice) -> object:
    spider, end = services().spiders.get(args.spider, args.project), args.offset + args.limit
    # Each site has at least one version, so this many sites are enough.
    sites = services().baselines.by_site(spider, min(end, LARGEST))
    return list(islice(chain.from_iterable(sites), args.offset, end))


@_route("/quarantine", _SpiderSlice)
def _quarantine(args: _SpiderSlice) -> object:
    spider = services().spiders.get(args.spider, args.project)
    found = services().quarantine.of_spider(spider, args.limit, args.offset)
    return [record for record, _ in found]


@_route("/forms", _FormSlice)
def _forms(args: _FormSlice) -> object:
    # A page can say that its list is not whole yet. A script would take it to be.
    if args.type or args.subject:
        services().forms.infer()
    return args.find(args.limit, args.offset).items


@_route("/forms/<id:form>")
def _form(_: NoArguments, form: int) -> object:
    return services().forms.form(form)


@_route("/forms/<id:form>/similar", _Matches)
def _similar(args: _Matches, form: int) -> object:
    return services().forms.similar(form, limit=args.limit).matches


@_route("/forms/search", _LabelSearch)
def _search_by_labels(args: _LabelSearch) -> object:
    return [services().forms.search(written_form([args.labels]), limit=args.limit)]


# Only a POST fetches a page, as only a POST is sure not to come from another site.
@_route("/forms/search", _UrlSearch, "POST")
def _search_by_url(args: _UrlSearch) -> object:
    service = services().forms
    forms = fetch_forms(args.full_url(), service.settings)
    return [service.search(form, limit=args.limit) for form in forms]


@_route("/forms/doubts", _Slice)
def _ambiguous_fields(args: _Slice) -> object:
    services().forms.infer()
    return services().forms.ambiguous_fields(limit=args.limit, offset=args.offset).items


@_route("/forms/clusters", _ClusterSlice)
def _clusters(args: _ClusterSlice) -> object:
    return services().forms.clusters(limit=args.limit, offset=args.offset, text=args.q)


@_route("/forms/clusters/<id:cluster>", _Slice)
def _cluster(args: _Slice, cluster: int) -> object:
    return services().forms.cluster(cluster, limit=args.limit, offset=args.offset)
