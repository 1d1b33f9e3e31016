"""The ``vidas`` command. Its modules import the store and Scrapy only once a command runs."""

from __future__ import annotations

import io
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from vidas.errors import VidasError
from vidas.safety import printable


class _Vidas(click.Group):
    """The group of all commands."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and show a `VidasError` as a message with exit code 1."""
        try:
            return super().invoke(ctx)
        except VidasError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Vidas, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vidas")
def main() -> None:
    """See what vidas found in your crawls, and undo what it did.

    Run it in your Scrapy project, or set VIDAS_DIR or VIDAS_STORE. It exits with 0 if all is fine,
    1 on a failure, 2 on wrong usage and 3 if the data needs attention.
    """
    # Scraped text may be in a script that the terminal lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


# Each of this package's modules defines the commands that it adds, in `COMMANDS`.
for _module in iter_modules(__path__):
    for _command in getattr(import_module(f"{__name__}.{_module.name}"), "COMMANDS", ()):
        main.add_command(_command)
