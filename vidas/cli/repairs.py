from __future__ import annotations

import click

from vidas.cli.common import (
    NUMBER,
    has_subcommand,
    json_option,
    open_desk,
    print_blocks,
    print_json,
    print_lines,
)
from vidas.cli.projects import own_project, project_option
from vidas.words import count


@click.group(invoke_without_command=True)
@click.option("--all", "ended_too", is_flag=True, help="Include the rejected and retired ones.")
@click.option("--spider", help="Only this spider's.")
@project_option
@json_option
@click.pass_context
def repairs(
    context: click.Context, ended_too: bool, spider: str | None, project: str | None, as_json: bool
) -> None:
    """Show the repairs in force; accept, reject, correct or paste them."""
    if has_subcommand(context):
        return
    from vidas.reporting.text import describe_repair

    found = open_desk().repairs(spider, project=project, ended_too=ended_too)
    if as_json:
        print_json(found)
    else:
        print_blocks(
            map(describe_repair, found),
            if_none="No repairs." if ended_too else "No repairs in force.",
        )


@repairs.command()
@click.argument("repair", type=NUMBER)
@json_option
def show(repair: int, as_json: bool) -> None:
    """Show one repair and the pages whose items it touched."""
    from vidas.reporting.text import describe_repair

    record, touches = open_desk().repair(repair)
    if as_json:
        print_json({"repair": record, "touched": touches})
        return
    runs = (
        (
            f"Run {t.run}, {t.started_at:%Y-%m-%d %H:%M} UTC: {count(t.pages, 'page')}",
            *(f"  {url}" for url in t.urls),
        )
        for t in touches
    )
    print_blocks([describe_repair(record), *runs], if_none="")


@repairs.command()
@click.argument("repair", type=NUMBER)
def reject(repair: int) -> None:
    """Stop using a repair, and never propose it again."""
    record = open_desk().reject(repair)
    print_lines(
        [
            f"Repair {repair} is rejected: the next run of {record.spider} will not use it.",
            f"`vidas repairs show {repair}` lists the pages whose items it touched.",
        ]
    )


@repairs.command()
@click.argument("repair", type=NUMBER)
def accept(repair: int) -> None:
    """Keep a repair in force with no more alarms, even one that was only suggested."""
    from vidas.reporting.text import describe_accepted, describe_waiting

    desk = open_desk()
    record = desk.accept_repair(repair)
    print_lines([describe_accepted(record)])
    print_lines(describe_waiting(desk.waiting_for(record.incident, repair)))


@repairs.command()
@click.argument("ids", nargs=-1, type=NUMBER)
def diff(ids: tuple[int, ...]) -> None:
    """Print repairs as a patch to the spider, by default all of this project's in force. Apply it with `patch -p0`."""
    click.echo(open_desk().diff(ids, project=own_project()).encode(), nl=False)


@repairs.command()
@click.argument("incident", type=NUMBER)
@click.argument("query")
@click.option("--css", help="Your selector, as CSS.")
@click.option("--xpath", help="Your selector, as XPath.")
@click.option("--value", help="The right value on any one of the incident's stored pages.")
@click.option("--accept", "is_final", is_flag=True, help="Use the result from the next run on.")
def correct(
    incident: int, query: str, css: str | None, xpath: str | None, value: str | None, is_final: bool
) -> None:
    """Give your own repair, and see what it finds on the pages stored with the incident.

    QUERY is the name of its field, or a part of its text.
    """
    from vidas.documents.query import Expression
    from vidas.reporting.text import describe_waiting

    answers = [
        Expression("css", css) if css else None,
        Expression("xpath", xpath) if xpath else None,
        value,
    ]
    if len(given := [answer for answer in answers if answer]) != 1:
        raise click.UsageError("Give one of --css, --xpath and --value.")
    desk = open_desk()
    correction = desk.correct(incident, query, given[0], accept=is_final)
    print_lines([f"{correction.repair.query.expression} becomes {correction.repair.replacement}"])
    print_lines(f"  {url}: {values[:5] or 'nothing'}" for url, values in correction.preview)
    print_lines(
        ["The next run uses it." if is_final else "If that is right, run this again with --accept."]
    )
    print_lines(describe_waiting(desk.waiting_for(incident, correction.repair)))


COMMANDS = [repairs]
