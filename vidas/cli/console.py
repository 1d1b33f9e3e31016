"""``vidas console``"""

from __future__ import annotations

import click

from vidas.cli.common import load_settings, open_store
from vidas.cli.output import print_line

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8642,
    show_default=True,
    help="The console's port; 0 for any.",
)


@click.command()
@port_option
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Any other host needs VIDAS_CONSOLE_TOKEN.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A host name to answer to. Repeatable.",
)
def console(port: int, host: str, names: tuple[str, ...]) -> None:
    """Serve the web console, its JSON API and its metrics."""
    from vidas.console.app import Server

    settings, database = load_settings(), open_store()
    server = Server(database, settings, port, host, names)
    print_line(f"The console is at {server.url} and shows {database.name}. Ctrl-C stops it.")
    server.run()


COMMANDS = [console]
