"""``vidas repairs``"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vidas.cli.common import (
    NUMBER,
    has_subcommand,
    json_option,
    open_service,
    own_project,
    project_option,
    spider_option,
)
from vidas.cli.output import print_blocks, print_json, print_line, print_lines
from vidas.times import moment
from vidas.words import count

if TYPE_CHECKING:
    from vidas.services.repairs import RepairService


def _service() -> RepairService:
    from vidas.services.repairs import RepairService

    return open_service(RepairService)


@click.group(invoke_without_command=True)
@click.option("--all", "ended_too", is_flag=True, help="Include the rejected and retired ones.")
@spider_option
@project_option
@json_option
def repairs(ended_too: bool, spider: str | None, project: str | None, as_json: bool) -> None:
    """Show the repairs in force; accept, reject, correct or paste them."""
    if has_subcommand():
        return
    from vidas.reporting.text import describe_repair

    found = _service().find(spider, project=project, ended_too=ended_too)
    if as_json:
        print_json(found)
    else:
        if_none = "No repairs." if ended_too else "No repairs in force."
        print_blocks(map(describe_repair, found), if_none=if_none)


@repairs.command()
@click.argument("repair", type=NUMBER)
@json_option
def show(repair: int, as_json: bool) -> None:
    """Show one repair and the pages whose items it touched."""
    from vidas.reporting.text import describe_repair

    service = _service()
    record, touches = service.get(repair), service.touched(repair)
    if as_json:
        print_json({"repair": record, "touched": touches})
        return
    print_lines(describe_repair(record))
    for touch in touches:
        heading = f"Run {touch.run}, {moment(touch.started_at)}: {count(touch.pages, 'page')}"
        print_lines(["", heading, *(f"  {url}" for url in touch.urls)])


@repairs.command()
@click.argument("repair", type=NUMBER)
def reject(repair: int) -> None:
    """Stop using a repair, and never propose it again."""
    record = _service().reject(repair)
    print_line(f"Repair {repair} is rejected: the next run of {record.spider} will not use it.")
    print_line(f"`vidas repairs show {repair}` lists the pages whose items it touched.")


@repairs.command()
@click.argument("repair", type=NUMBER)
def accept(repair: int) -> None:
    """Keep a repair in force with no more alarms, even one that was only suggested."""
    from vidas.reporting.text import describe_accepted, describe_waiting

    service = _service()
    record = service.accept(repair)
    print_line(describe_accepted(record))
    print_lines(describe_waiting(service.waiting_for(record.incident, repair)))


@repairs.command()
@click.argument("ids", nargs=-1, type=NUMBER)
def diff(ids: tuple[int, ...]) -> None:
    """Print repairs as a patch to the spider, by default all of this project's in force.

    Apply it with `patch -p0` or `git apply`.
    """
    from vidas.reporting.text import describe_doubt

    service, project = _service(), own_project()
    if ids:
        records = [service.get(number) for number in ids]
    else:
        records = [r for r in service.find() if r.replacement and project in (None, r.project)]
    click.echo(service.patch(records).encode(), nl=False)
    for record, others in zip(records, service.sharing(records), strict=True):
        if others:
            names = (f"{n} on other sites" if n == record.spider else n for n in others)
            kept = f"The patch keeps {record.query} working there."
            print_line(f"{record.source} is also run by {', '.join(names)}. {kept}", err=True)
        if record.doubt:
            print_line(f"The patch includes repair {record.id}. {describe_doubt(record)}", err=True)


@repairs.command()
@click.argument("incident", type=NUMBER)
@click.argument("query")
@click.option("--css", help="Your selector, as CSS.")
@click.option("--xpath", help="Your selector, as XPath.")
@click.option("--path", help="For JSON, the new path, such as items[].offer.price.")
@click.option("--value", help="The right value on any one of the incident's stored pages.")
@click.option("--accept", "is_final", is_flag=True, help="Use the result from the next run on.")
def correct(
    incident: int,
    query: str,
    css: str | None,
    xpath: str | None,
    path: str | None,
    value: str | None,
    is_final: bool,
) -> None:
    """Give your own repair, and see what it finds on the pages stored with the incident.

    QUERY is the name of its field, or a part of its text.
    """
    from vidas.documents.query import Expression
    from vidas.reporting.text import describe_waiting

    answers = [
        Expression("css", css) if css else None,
        Expression("xpath", xpath) if xpath else None,
        Expression("json", path) if path else None,
        value,
    ]
    given = [answer for answer in answers if answer]
    if len(given) != 1:
        raise click.UsageError("Give one of --css, --xpath, --path and --value.")
    service = _service()
    correction = service.correct(incident, query, given[0], accept=is_final)
    print_line(f"{correction.repair.query.expression} becomes {correction.repair.replacement}")
    print_lines(f"  {url}: {values[:5] or 'nothing'}" for url, values in correction.preview)
    print_line(
        "The next run uses it." if is_final else "If that is right, run this again with --accept."
    )
    print_lines(describe_waiting(service.waiting_for(incident, correction.repair)))


COMMANDS = [repairs]
