"""``vidas train`` and ``vidas check``"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

import click

from vidas.cli.common import json_option, load_settings
from vidas.cli.output import FAILURE, NEEDS_ATTENTION, print_json, print_lines
from vidas.errors import VidasError

_MAX_NAME = 100


def _check_name(context: click.Context, parameter: click.Parameter, name: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= _MAX_NAME):
        raise click.BadParameter(f"use from 1 to {_MAX_NAME} printable characters.")
    return name


def _check_encoding(
    context: click.Context, parameter: click.Parameter, name: str | None
) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter(
            f"{name!r} is not an encoding; use a name such as utf-8, utf-16 or cp1252"
        ) from None
    return name


def _feed_options(command: Callable[..., None]) -> Callable[..., None]:
    path = click.Path(exists=True, dir_okay=False, path_type=Path)
    formats = click.Choice(["jsonlines", "jsonl", "jl", "json", "csv", "xml"], case_sensitive=False)
    for option in (
        json_option,
        click.option(
            "--encoding",
            callback=_check_encoding,
            help="The feeds' encoding. By default it is told from their content.",
        ),
        click.option(
            "--format",
            type=formats,
            help="The feeds' format. By default it is told from their content.",
        ),
        click.option(
            "--name",
            default="feed",
            show_default=True,
            callback=_check_name,
            help="The baseline's name.",
        ),
        click.argument("paths", metavar="FEED...", nargs=-1, required=True, type=path),
    ):
        command = option(command)
    return command


@click.command()
@_feed_options
@click.option(
    "--skip-bad-lines", is_flag=True, help="Train on the good lines even if some are bad."
)
def train(
    paths: tuple[Path, ...],
    name: str,
    format: str | None,
    encoding: str | None,
    as_json: bool,
    skip_bad_lines: bool,
) -> None:
    """Learn what is normal from healthy feeds, without a crawl.

    A feed is JSON Lines, JSON, CSV or XML, and may be compressed.
    """
    from vidas.feeds import messages
    from vidas.feeds.reading import FeedReader
    from vidas.feeds.training import Trainer
    from vidas.settings import Location, Options

    feeds, settings = FeedReader(paths, format=format, encoding=encoding), load_settings()
    location = Location.from_settings(settings)
    trainer = Trainer(location, Options.from_settings(settings), name)
    result = trainer.train(feeds, skip_bad_lines=skip_bad_lines)
    print_lines(messages.describe_reading(result), err=True)
    if as_json:
        print_json(result)
    elif result.version:
        print_lines(messages.describe_training(result, location.models))
    if not result.version:
        raise VidasError(messages.describe_refusal(result, skip_bad_lines=skip_bad_lines))


@click.command()
@_feed_options
def check(
    paths: tuple[Path, ...], name: str, format: str | None, encoding: str | None, as_json: bool
) -> None:
    """Judge feeds, as one run, by what `vidas train` learned.

    Exits with 1 if a line cannot be read, or else with 3 if there are alarms.
    """
    from vidas.feeds import messages
    from vidas.feeds.reading import FeedReader
    from vidas.feeds.training import Trainer
    from vidas.settings import Location, Options

    feeds, settings = FeedReader(paths, format=format, encoding=encoding), load_settings()
    trainer = Trainer(Location.from_settings(settings), Options.from_settings(settings), name)
    result = trainer.check(feeds)
    print_lines(messages.describe_reading(result), err=True)
    if as_json:
        print_json(result)
    else:
        print_lines(messages.describe_check(result))
    if result.bad_line_count:
        sys.exit(FAILURE)
    sys.exit(NEEDS_ATTENTION if result.alarms else 0)


COMMANDS = [check, train]
