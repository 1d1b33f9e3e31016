from __future__ import annotations

import click

from vidas.cli.common import NUMBER, json_option, open_desk, print_blocks, print_json, print_lines


@click.group(invoke_without_command=True)
@click.option("--all", "closed_too", is_flag=True, help="Include the closed ones.")
@json_option
@click.pass_context
def incidents(context: click.Context, closed_too: bool, as_json: bool) -> None:
    """Show the open incidents, or accept one as the new normal."""
    if context.invoked_subcommand:
        return
    from vidas.crawl.report import describe_incident

    found = open_desk().incidents(closed_too=closed_too)
    if as_json:
        print_json(found)
    else:
        print_blocks(map(describe_incident, found), if_none="No incidents." if closed_too else "No open incidents.")


@incidents.command()
@click.argument("incident", type=NUMBER)
def accept(incident: int) -> None:
    """Close an incident because the change is the new normal.

    Its repairs stay in force and raise no more alarms. The rest of what it is about is learned anew in the next run.
    """
    record = open_desk().accept(incident)
    print_lines([f"Incident {incident} is closed: the next run of {record.spider} takes this change to be normal."])


COMMANDS = [incidents]
