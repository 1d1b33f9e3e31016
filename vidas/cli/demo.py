from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from vidas.cli.common import print_lines


@click.command()
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep its store in this new folder.")
def demo(keep: Path | None) -> None:
    """Watch a crawl survive a redesign, on a small shop served on loopback."""
    from vidas.demo.story import tell

    if keep and keep.exists() and any(keep.iterdir()):
        raise click.BadParameter(f"{keep} is not empty; name a new folder.", param_hint="--keep")
    with TemporaryDirectory() as scratch:
        for line in tell((keep or Path(scratch)).absolute()):
            print_lines([line])
    if keep:
        print_lines(["", f"Look around with: VIDAS_DIR={keep} vidas repairs"])


COMMANDS = [demo]
