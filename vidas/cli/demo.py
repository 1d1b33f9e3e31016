"""``vidas demo``"""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from vidas.cli.console import port_option
from vidas.cli.output import print_lines

if TYPE_CHECKING:
    from scrapy.settings import Settings


@click.command()
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep its store in this new folder.",
)
@click.option(
    "--console",
    "with_console",
    is_flag=True,
    help="End in the console, with the incidents and some forms.",
)
@port_option
def demo(keep: Path | None, with_console: bool, port: int) -> None:
    """Watch a crawl survive a redesign and a changed API, on a small shop on loopback."""
    from vidas.demo.run import add_forms, run_demo, store_in

    if keep and keep.exists() and any(keep.iterdir()):
        raise click.BadParameter(f"{keep} is not empty; name a new folder.", param_hint="--keep")
    with TemporaryDirectory() as scratch:
        folder, server = (keep or Path(scratch)).absolute(), None
        if with_console:  # A port that is taken is reported before the crawls, not after them.
            from vidas.console.app import Server

            server = Server(store_in(folder), _own_settings(), port)
        print_lines(run_demo(folder))
        if server:
            add_forms(folder)
            shown = "all this, and some forms"
            print_lines(["", f"The console is at {server.url} and shows {shown}. Ctrl-C stops it."])
            server.run()
    if keep:
        print_lines(["", f"Look around with: VIDAS_DIR={keep} vidas console"])


def _own_settings() -> Settings:
    """Return settings that keep the demo's decisions from the user's own notification targets."""
    from scrapy.settings import Settings

    return Settings({"VIDAS_NOTIFY": "", "VIDAS_CONSOLE_TOKEN": ""})


COMMANDS = [demo]
