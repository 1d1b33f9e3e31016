from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vidas.cli import form_text as text
from vidas.cli.common import (
    FAILURE,
    NUMBER,
    json_option,
    load_settings,
    open_store,
    print_blocks,
    print_json,
    print_lines,
)
from vidas.cli.progress import Bar
from vidas.forms.form import title
from vidas.words import count, nearest, quoted

if TYPE_CHECKING:
    from vidas.services.forms.desk import FormDesk
    from vidas.store.forms.records import Listing

_offset = click.option(
    "--offset", type=click.IntRange(0, NUMBER.max), default=0, help="Pass over this many."
)
_limit = click.option("--limit", type=NUMBER, default=50, show_default=True, help="Show this many.")


def _share(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value <= 1:
        raise click.BadParameter("use a number above 0, up to 1.")
    return value


def _filters(command: Callable[..., None]) -> Callable[..., None]:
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
        click.option("--type", help="Only forms of this type."),
        click.option("--site", help="Only the forms of this site and its subdomains."),
    ):
        command = option(command)
    return command


def _open(*, create: bool = False) -> FormDesk:
    from vidas.services.forms.desk import FormDesk

    settings, database = load_settings(), open_store()
    if not create:
        database.require("Start one with `vidas forms add`, or set VIDAS_DIR.")
    return FormDesk(database, settings)


def _infer(desk: FormDesk) -> None:
    with Bar("Typing") as bar:
        desk.infer(progress=bar)


def _print_page(
    listing: Listing[Any], offset: int, as_json: bool, show: Callable[[Any], None], none: str
) -> None:
    if as_json:
        print_json(listing.items)
    elif listing.items:
        show(listing.items)
    else:
        print_lines([f"There are only {listing.total:,}." if listing.total else none])
    if (end := offset + len(listing.items)) < listing.total:
        print_lines(
            [f"{offset + 1:,} to {end:,} of {listing.total:,}. For more, add --offset {end}."],
            err=True,
        )


@click.group()
def forms() -> None:
    """Collect web forms, see what they ask for and find those that are alike."""


@forms.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--url", help="The address that a saved page came from.")
@json_option
def add(sources: tuple[str, ...], url: str | None, as_json: bool) -> None:
    """Store the forms of some pages, or bring them up to date.

    A SOURCE is an address, a file of addresses, a saved page or a folder of saved pages. No link is followed: that is
    for `scrapy crawl forms`. Exits with 1, after the rest, if any gave no form.
    """
    from vidas.services.forms.sources import to_add
    from vidas.urls import typed_url

    pending, results = to_add(sources), []
    if url is not None and not (
        (url := typed_url(url)) and len(pending) == 1 and not isinstance(pending[0], str)
    ):
        raise click.UsageError("--url takes the http:// or https:// address of one saved page.")
    desk, delay = _open(create=True), load_settings().getfloat("DOWNLOAD_DELAY")
    with Bar("Adding") as bar:
        for done, source in enumerate(pending):
            bar(done, len(pending))
            if isinstance(source, str):
                time.sleep(delay if done else 0)
                results.append(result := desk.add_address(source))
            else:
                results.append(
                    result := desk.add_file(source, url) if isinstance(source, Path) else source
                )
            bar.say([result.error] if result.error else [], err=True)
            bar.say([text.added(result)] if result.forms and not as_json else [])
        bar(len(pending), len(pending))
    with Bar("Reclustering") as bar:
        desk.recluster_if_due(progress=bar)
    failures = sum(bool(result.error) for result in results)
    if as_json:
        print_json(results)
    elif len(results) > 1:
        outcomes = Counter(
            {s.id: s.outcome for result in reversed(results) for s in result.forms}.values()
        )
        summary = (
            ", ".join(f"{number:,} {outcome}" for outcome, number in sorted(outcomes.items()))
            or "none"
        )
        print_lines(
            [f"Forms: {summary}." + f" {count(failures, 'source')} gave none." * bool(failures)]
        )
    sys.exit(FAILURE if failures else 0)


@forms.command("list")
@_filters
@_limit
@_offset
@json_option
def list_forms(offset: int, limit: int, as_json: bool, **filters: Any) -> None:
    """List the stored forms, oldest first."""
    desk = _open()
    if filters["type"]:
        _infer(desk)
    none = (
        "No stored form is like that."
        if any(filters.values())
        else "No forms are stored. Try `vidas forms add`."
    )
    if filters["type"] and filters["type"] not in (known := desk.types()[0]):
        none = f"No form is of the type {quoted(filters['type'])}.{nearest(filters['type'], known)}"
    _print_page(
        desk.forms(offset=offset, limit=limit, **filters), offset, as_json, text.print_forms, none
    )


@forms.command()
@click.argument("id", type=NUMBER)
@json_option
def show(id: int, as_json: bool) -> None:
    """Show a form's fields, its pages and how it has changed."""
    (print_json if as_json else text.print_detail)(_open().form(id))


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
    callback=_share,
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
def search(
    query: str | None, fields: tuple[str, ...], threshold: float | None, limit: int, as_json: bool
) -> None:
    """Find the stored forms that are most like one.

    QUERY is an address, a saved page, a stored form's id, or fields written by hand, in a file or in quotes:
    "From, To, Class: Economy | Business".
    """
    from vidas.services.forms.desk import MAX_QUERY_FIELDS
    from vidas.services.forms.queries import written
    from vidas.services.forms.sources import to_search_by

    if (query is None) != bool(fields):
        raise click.UsageError("Give either a QUERY or --field.")
    desk = _open()
    if query and query.isdecimal() and len(query) < 10:
        labels = [field.title for field in desk.form(int(query)).form.fields]
        results = [(labels, desk.similar(int(query), limit=limit, threshold=threshold))]
    else:
        results = [
            ([*map(title, form.fields)], desk.search(form, limit=limit, threshold=threshold))
            for form in ([written(fields)] if query is None else to_search_by(query, desk.find_at))
        ]
    if any(labels[MAX_QUERY_FIELDS:] for labels, _ in results):
        print_lines(
            [f"Only the first {MAX_QUERY_FIELDS} fields of a form are searched for."], err=True
        )
    if as_json:
        print_json([{"query": labels, "matches": found} for labels, found in results])
    else:
        print_blocks((text.matches(*result) for result in results), if_none="")


@forms.command()
@click.argument("id", type=NUMBER, required=False)
@click.argument("type", required=False)
@click.option(
    "--field", type=NUMBER, metavar="NUMBER", help="Label this field, as `show` numbers them."
)
@click.option("--undo", is_flag=True, help="Leave the type to inference again.")
@_limit
@_offset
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
        _infer(desk := _open())
        _print_page(
            desk.doubts(offset=offset, limit=limit),
            offset,
            as_json,
            text.print_doubts,
            "None is ambiguous.",
        )
        return
    if id is None or (type is None) != undo:
        raise click.UsageError("Give a form's ID, and either a TYPE or --undo.")
    record = _open().label_field(id, field, type) if field else _open().label_form(id, type)
    if as_json:
        print_json(record)
    elif field:
        print_lines(
            [
                f"Form {id}, field {field} ({record.fields[field - 1].title}): {text.typed(record.fields[field - 1])}"
            ]
        )
    else:
        print_lines([f"Form {id}: {text.typed(record)}"])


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
    callback=_share,
    help="How far a cluster reaches, from now on. At first 0.5.",
)
@json_option
def recluster(n: int | None, radius: float | None, as_json: bool) -> None:
    """Cluster all the fields anew, and show the largest clusters. Crawls and searches can go on meanwhile."""
    desk = _open()
    with Bar("Reclustering") as bar:
        desk.recluster(n=n, radius=radius, progress=bar)
    counts, largest = desk.counts(), desk.clusters(limit=10)
    if as_json:
        print_json({"fields": counts.fields, "clusters": counts.clusters, "largest": largest})
        return
    print_lines([f"{count(counts.fields, 'field')} in {count(counts.clusters, 'cluster')}."])
    if largest:
        text.print_clusters(largest)


@forms.command()
@_filters
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a row for each field.")
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print JSON, with pages and changes. This is the default.",
)
def export(as_csv: bool, as_json: bool, **filters: Any) -> None:
    """Print the stored forms with their fields and types."""
    from vidas.services.forms import exporting

    if as_csv and as_json:
        raise click.UsageError("Give either --csv or --json.")
    desk = _open()
    if filters["type"]:
        _infer(desk)
    with Bar("Exporting") as bar:
        details = (
            desk.export(**filters) if sys.stdout.isatty() else desk.export(progress=bar, **filters)
        )
        for piece in (exporting.as_csv if as_csv else exporting.as_json)(details):
            click.echo(piece, nl=False)


COMMANDS = [forms]
