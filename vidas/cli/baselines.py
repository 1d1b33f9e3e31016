"""``vidas baselines``"""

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
    from vidas.services.baselines import BaselineService
    from vidas.store.records import BaselineRecord

_site = click.option("--site", metavar="DOMAIN", help="The site, if the spider has several.")


def _service() -> BaselineService:
    from vidas.services.baselines import BaselineService

    return open_service(BaselineService)


@click.group(invoke_without_command=True)
@spider_option
@project_option
@json_option
def baselines(spider: str | None, project: str | None, as_json: bool) -> None:
    """Show what vidas takes to be normal, reset it or roll it back."""
    if has_subcommand():
        return
    found = _service().find(spider, project=project)
    if as_json:
        print_json(found)
    else:
        headings = (
            "SPIDER",
            "SITE",
            "VERSION",
            "CREATED (UTC)",
            "BY",
            "QUERIES",
            "FIELDS",
            "CHANGES",
        )
        print_table(headings, map(_row, found, spider_names(found)))


def _row(record: BaselineRecord, spider: str) -> tuple[object, ...]:
    version = str(record.version)
    if record.current:
        version += " provisional" if record.provisional else " current"
    created, fields = stamp(record.created_at), ", ".join(record.fields)
    what = len(record.queries), fields, "; ".join(record.changes)
    return spider, record.site, version, created, record.origin, *what


@baselines.command()
@click.argument("spider")
@_site
@project_option
def reset(spider: str, site: str | None, project: str | None) -> None:
    """Make the next run a first run. This closes the spider's incidents and retires its repairs."""
    for found in _service().reset(spider, site=site, project=project):
        print_line(f"{spider} on {found.domain} will be learned anew from its next run.")


@baselines.command()
@click.argument("spider")
@click.argument("version", type=NUMBER)
@_site
@project_option
def rollback(spider: str, version: int, site: str | None, project: str | None) -> None:
    """Go back to an earlier version of a baseline."""
    copy = _service().roll_back(spider, version, site=site, project=project)
    print_line(f"The baseline of {spider} is now version {copy}, a copy of version {version}.")


COMMANDS = [baselines]
