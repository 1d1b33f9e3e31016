"""``vidas forms`` and its commands."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vidas.cli import form_text
from vidas.cli.common import NUMBER, json_option, load_settings, open_store
from vidas.cli.output import FAILURE, Bar, print_blocks, print_json, print_lines
from vidas.words import count, nearest, quoted

if TYPE_CHECKING:
    from vidas.services.forms.service import FormService
    from vidas.store.forms.records import Listing

_offset_option = click.option(
    "--offset", type=click.IntRange(0, NUMBER.max), default=0, help="Pass over this many."
)
_limit_option = click.option(
    "--limit", type=NUMBER, default=50, show_default=True, help="Show this many."
)


def _filter_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--gone", is_flag=True, help="The forms that are on no page any more, instead."
        ),
        click.option("--changed", is_flag=True, help="Only forms that have changed."),
        click.option(
            "--field",
            "text",
            metavar="TEXT",
            help="Only forms with this in a field's label or options.",
        ),
        click.option("--subject", help="Only search forms about this, such as airfare."),
        click.option("--type", help="Only forms of this type."),
        click.option("--site", help="Only the forms of this site and its subdomains."),
    ):
        command = option(command)
    return command


def _check_share(context: click.Context, option: click.Parameter, value: float | None) -> object:
    # click.FloatRange would let NaN through.
    if value is not None and not 0 < value <= 1:
        raise click.BadParameter("use a number above 0, up to 1.")
    return value


def _open_service(*, create: bool = False, classify: bool = False) -> FormService:
    """Open the store. With `classify`, first bring the types of all its forms up to date."""
    from vidas.services.forms.service import FormService

    settings, database = load_settings(), open_store()
    if not create:
        database.require("Start one with `vidas forms add`, or set VIDAS_DIR.")
    service = FormService(database, settings)
    if classify:
        with Bar("Classifying") as bar:
            service.infer(progress=bar)
    return service


def _print_listing(
    listing: Listing[Any], offset: int, show: Callable[[Any], None], *, as_json: bool, if_none: str
) -> None:
    if as_json:
        print_json(listing.items)
    elif listing.items:
        show(listing.items)
    else:
        print_lines([f"There are only {listing.total:,}." if listing.total else if_none])
    if (end := offset + len(listing.items)) < listing.total:
        shown = f"{offset + 1:,} to {end:,} of {listing.total:,}"
        print_lines([f"{shown}. For more, add --offset {end}."], err=True)


@click.group()
def forms() -> None:
    """Collect web forms, see what they ask for and find those that are alike."""


@forms.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--url", help="The URL that a saved page came from.")
@json_option
def add(sources: tuple[str, ...], url: str | None, as_json: bool) -> None:
    """Store the forms of some pages, or bring them up to date.

    A SOURCE is a URL, a file of URLs, a saved page or a folder of saved pages. No link is
    followed: that is for `scrapy crawl forms`. Exits with 1, after the rest, if any gave no form.
    """
    from vidas.services.forms.importing import pages_to_add
    from vidas.urls import typed_url

    pages, results = pages_to_add(sources), []
    if url is not None:
        url = typed_url(url)
        if not url or len(pages) != 1 or isinstance(pages[0], str):
            raise click.UsageError("--url takes the http:// or https:// URL of one saved page.")
    service = _open_service(create=True)
    seen: set[int] = set()
    with Bar("Adding") as bar:
        for done, page in enumerate(pages):
            bar(done, len(pages))
            if isinstance(page, str):
                time.sleep(service.settings.getfloat("DOWNLOAD_DELAY") if done else 0)
                result = service.importer.add_url(page, seen=seen)
            elif isinstance(page, Path):
                result = service.importer.add_file(page, url, seen=seen)
            else:
                result = page
            seen.update(saved.id for saved in result.forms if saved.outcome != "gone")
            results.append(result)
            bar.say([result.error] if result.error else [], err=True)
            bar.say([form_text.import_line(result)] if result.forms and not as_json else [])
        bar(len(pages), len(pages))
    with Bar("Reclustering") as bar:
        service.recluster_if_due(progress=bar)
    if as_json:
        print_json(results)
    elif len(results) > 1:
        print_lines([form_text.import_summary(results)])
    sys.exit(FAILURE if any(result.error for result in results) else 0)


@forms.command("list")
@_filter_options
@_limit_option
@_offset_option
@json_option
def list_forms(offset: int, limit: int, as_json: bool, **filters: Any) -> None:
    """List the stored forms, oldest first."""
    type, subject = filters["type"], filters["subject"]
    service = _open_service(classify=bool(type or subject))
    if type and type not in (form_types := service.types()[0]):
        hint = " Try --subject." if type in service.subjects() else nearest(type, form_types)
        if_none = f"No form is of the type {quoted(type)}.{hint}"
    elif subject and subject not in (subjects := service.subjects()):
        if_none = f"No form has the subject {quoted(subject)}.{nearest(subject, subjects)}"
    elif any(filters.values()):
        if_none = "No stored form is like that."
    else:
        if_none = "No forms are stored. Try `vidas forms add`."
    listing = service.forms(offset=offset, limit=limit, **filters)
    _print_listing(listing, offset, form_text.print_forms, as_json=as_json, if_none=if_none)


@forms.command()
@click.argument("id", type=NUMBER)
@json_option
def show(id: int, as_json: bool) -> None:
    """Show a form's fields, its pages and how it has changed."""
    print_form = print_json if as_json else form_text.print_detail
    print_form(_open_service().form(id))


@forms.command()
@click.argument("query", required=False)
@click.option(
    "--field",
    "fields",
    metavar="LABEL",
    multiple=True,
    help="A field to search for. May be repeated.",
)
@click.option(
    "--threshold",
    type=float,
    callback=_check_share,
    help="How alike fields must be: VIDAS_FORM_THRESHOLD, or 0.5.",
)
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=5,
    show_default=True,
    help="Show this many forms.",
)
@json_option
def search(query: str | None, fields: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find the stored forms that are most like one.

    QUERY is a URL, a saved page, a stored form's id, or fields written by hand, in a file or in
    quotes: "From, To, Class: Economy | Business".
    """
    from vidas.services.forms.importing import query_forms, written_form
    from vidas.services.forms.service import MAX_QUERY_FIELDS

    if (query is None) != bool(fields):
        raise click.UsageError("Give either a QUERY or --field.")
    service = _open_service()
    service.infer_batch()
    if query is None:
        results = [service.search(written_form(fields), **options)]
    elif query.isdecimal() and len(query) < 10:
        results = [service.similar(int(query), **options)]
    else:
        results = [service.search(form, **options) for form in query_forms(query, service.settings)]
    if any(len(result.query) > MAX_QUERY_FIELDS for result in results):
        warning = f"Only the first {MAX_QUERY_FIELDS} fields of a form are searched for."
        print_lines([warning], err=True)
    if as_json:
        print_json(results)
    else:
        print_blocks(map(form_text.search_lines, results), if_none="")


@forms.command()
@click.argument("id", type=NUMBER, required=False)
@click.argument("type", required=False)
@click.option(
    "--field", type=NUMBER, metavar="NUMBER", help="Label this field, as `show` numbers them."
)
@click.option("--undo", is_flag=True, help="Leave the type to inference again.")
@_limit_option
@_offset_option
@json_option
def label(
    id: int | None,
    type: str | None,
    field: int | None,
    undo: bool,
    offset: int,
    limit: int,
    as_json: bool,
) -> None:
    """Say what a form or a field is. Without arguments, list the fields whose type is ambiguous.

    A TYPE is any name. It wins over inference for good, and forms like this one learn from it.
    """
    if id is None and not (field or undo):
        listing = _open_service(classify=True).ambiguous_fields(offset=offset, limit=limit)
        _print_listing(
            listing,
            offset,
            form_text.print_ambiguous,
            as_json=as_json,
            if_none="None is ambiguous.",
        )
        return
    if id is None or (type is None) != undo:
        raise click.UsageError("Give a form's ID, and either a TYPE or --undo.")
    service = _open_service()
    form = service.label_field(id, field, type) if field else service.label_form(id, type)
    if as_json:
        print_json(form)
    elif field:
        record = form.fields[field - 1]
        print_lines([f"Form {id}, field {field} ({record.title}): {form_text.type_of(record)}"])
    else:
        print_lines([f"Form {id}: {form_text.type_of(form)}"])


@forms.command()
@click.option(
    "--ngram",
    "n",
    type=click.IntRange(2, 6),
    help="The length of an n-gram, from now on. At first 2.",
)
@click.option(
    "--radius",
    type=float,
    callback=_check_share,
    help="How far a cluster reaches, from now on. At first 0.5.",
)
@json_option
def recluster(n: int | None, radius: float | None, as_json: bool) -> None:
    """Cluster all the fields anew, and show the largest clusters.

    Crawls and searches can go on meanwhile.
    """
    service = _open_service(classify=True)
    with Bar("Reclustering") as bar:
        service.recluster(n=n, radius=radius, progress=bar)
    counts, largest = service.counts(), service.clusters(limit=10)
    if as_json:
        print_json({"fields": counts.fields, "clusters": counts.clusters, "largest": largest})
        return
    print_lines([f"{count(counts.fields, 'field')} in {count(counts.clusters, 'cluster')}."])
    if largest:
        form_text.print_clusters(largest)


@forms.command()
@_filter_options
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a row for each field.")
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print JSON, with pages and changes. This is the default.",
)
def export(as_csv: bool, as_json: bool, **filters: Any) -> None:
    """Print the stored forms with their fields and types."""
    from vidas.services.forms.export import csv_pieces, json_pieces
    from vidas.store.forms.reclustering import no_progress

    if as_csv and as_json:
        raise click.UsageError("Give either --csv or --json.")
    service = _open_service(classify=bool(filters["type"] or filters["subject"]))
    with Bar("Exporting") as bar:
        # On a terminal, a progress bar would get mixed up with the output.
        details = service.export(progress=no_progress if sys.stdout.isatty() else bar, **filters)
        for piece in csv_pieces(details) if as_csv else json_pieces(details):
            click.echo(piece, nl=False)


COMMANDS = [forms]
