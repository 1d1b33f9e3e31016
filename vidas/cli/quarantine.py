"""``vidas quarantine``"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vidas.cli.common import (
    NUMBER,
    has_subcommand,
    json_option,
    open_service,
    project_option,
    spider_option,
)
from vidas.cli.output import print_json, print_line, print_table, spider_names
from vidas.times import stamp

if TYPE_CHECKING:
    from vidas.services.quarantine import QuarantineService
    from vidas.store.records import QuarantineRecord

_ids = click.argument("ids", nargs=-1, type=NUMBER)


def _service() -> QuarantineService:
    from vidas.services.quarantine import QuarantineService

    return open_service(QuarantineService)


@click.group(invoke_without_command=True)
@spider_option
@project_option
@json_option
def quarantine(spider: str | None, project: str | None, as_json: bool) -> None:
    """Show, export, release or discard the items in quarantine."""
    if has_subcommand():
        return
    records = [record for record, _ in _service().find(spider=spider, project=project)]
    if as_json:
        print_json(records)
    elif records:
        headings = ("ID", "SPIDER", "KEPT (UTC)", "STATE", "PAGE", "WHY")
        print_table(headings, map(_row, records, spider_names(records)))
    else:
        print_line("No items are in quarantine.")


def _row(record: QuarantineRecord, spider: str) -> tuple[object, ...]:
    state = "released" if record.released else "kept"
    return record.id, spider, stamp(record.created_at), state, record.url, record.reasons[0]


@quarantine.command()
@_ids
@spider_option
@project_option
def export(ids: tuple[int, ...], spider: str | None, project: str | None) -> None:
    """Print the items as JSON Lines, as Scrapy would export them."""
    for line in _service().json_lines(ids, spider=spider, project=project):
        click.echo(line)


@quarantine.command()
@_ids
@spider_option
@project_option
def release(ids: tuple[int, ...], spider: str | None, project: str | None) -> None:
    """Send items through the pipelines and into the feed of their spider's next run."""
    _require_choice(ids, spider)
    released = _service().release(ids, spider=spider, project=project)
    print_line(f"Released for the next run: {released}.")


@quarantine.command()
@_ids
@spider_option
@project_option
def discard(ids: tuple[int, ...], spider: str | None, project: str | None) -> None:
    """Delete items for good."""
    _require_choice(ids, spider)
    print_line(f"Deleted: {_service().discard(ids, spider=spider, project=project)}.")


def _require_choice(ids: tuple[int, ...], spider: str | None) -> None:
    if not ids and not spider:
        raise click.UsageError("Name the items by their ids, or all of a spider's with --spider.")


COMMANDS = [quarantine]
