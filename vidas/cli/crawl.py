"""``vidas crawl``"""

from __future__ import annotations

import sys

import click

from vidas.cli.common import load_settings
from vidas.cli.output import exit_code
from vidas.safety import printable


class _Forwarding(click.Command):
    """A command whose arguments Scrapy reads, exactly as they were typed."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Take all words as arguments, unless they only ask for help."""
        return super().parse_args(ctx, args if args in (["-h"], ["--help"]) else ["--", *args])


@click.command(cls=_Forwarding, options_metavar="")
@click.argument("arguments", nargs=-1, required=True, metavar="SPIDER [SCRAPY'S OPTIONS]")
def crawl(arguments: tuple[str, ...]) -> None:
    """Run `scrapy crawl`, and exit by the verdict.

    It takes the same options (-a, -s, -o, -O and the rest), and switches the add-on on if the
    project does not.

    \b
    0  learning, healthy or repaired
    1  unchecked, or the crawl could not start
    2  wrong usage, or no such spider
    3  broken or unfinished
    """
    from vidas.crawl import command

    try:
        verdict = command.crawl(arguments, load_settings())
    except command.UnknownSpiderError as error:
        raise click.UsageError(printable(str(error))) from None
    if code := exit_code([verdict]):
        # The log may be in a file, and cron mails only what is printed.
        click.echo(f"vidas: the run is {verdict}. Its log and `vidas status` say why.", err=True)
    sys.exit(code)


COMMANDS = [crawl]
