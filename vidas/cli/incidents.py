from __future__ import annotations

import click

from vidas.cli.common import json_option, open_desk, print_blocks, print_json


@click.command()
@click.option("--all", "closed_too", is_flag=True, help="Include the closed ones.")
@json_option
def incidents(closed_too: bool, as_json: bool) -> None:
    """Show the open incidents, with their evidence and repairs."""
    from vidas.crawl.report import describe_incident

    found = open_desk().incidents(closed_too=closed_too)
    if as_json:
        print_json(found)
    else:
        print_blocks(map(describe_incident, found), if_none="No incidents." if closed_too else "No open incidents.")
