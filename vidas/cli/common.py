"""What the commands share: the store, exit codes and the forms of output."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from vidas import times
from vidas.errors import VidasError
from vidas.safety import escaped, printable

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from vidas.reporting.notifications import Addresses
    from vidas.services.desk import Desk
    from vidas.store.database import Database

FAILURE, NEEDS_ATTENTION = 1, 3
#: What a database's integer column can be compared with.
NUMBER = click.IntRange(1, 2**31 - 1)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
csv_option = click.option(
    "--csv", "as_csv", is_flag=True, help="Print CSV that is safe to open in a spreadsheet."
)


class Parsed(click.ParamType):  # type: ignore[type-arg]  # Only newer versions of click make it generic.
    """A value that `parse` reads, or refuses with a `VidasError`."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except VidasError as error:
            self.fail(printable(str(error)), param, ctx)


DURATION = Parsed("duration", times.parse_duration)


def has_subcommand(context: click.Context) -> bool:
    """For a group that lists things by itself. Its own options would be lost on a subcommand, so they are refused."""
    if context.invoked_subcommand and any(context.params.values()):
        raise click.UsageError(
            f"`vidas {context.info_name} {context.invoked_subcommand}` takes its options after its name."
        )
    return context.invoked_subcommand is not None


def load_settings() -> Settings:
    from scrapy.utils.project import get_project_settings

    try:
        return get_project_settings()
    except Exception as error:  # The settings module is the user's code, and may fail in any way.
        raise VidasError(
            f"Cannot load the Scrapy project's settings: {type(error).__name__}: {error}"
        ) from error


def open_store() -> Database:
    from vidas.settings import Location

    return Location.from_settings(load_settings()).database()


def open_desk(*, create: bool = False) -> Desk:
    from vidas.reporting.notifications import notify
    from vidas.services.desk import Desk

    settings, database = load_settings(), open_store()
    if create:
        database.prepare()
    return Desk(database, notify=lambda: notify(database, settings))


def load_addresses() -> Addresses:
    from vidas.reporting.notifications import Addresses

    if addresses := Addresses.from_settings(load_settings()):
        return addresses
    raise VidasError(
        "There is nobody to notify. Set VIDAS_NOTIFY to Apprise's URLs, such as mailtos://... or slack://..."
    )


def exit_code(states: Collection[str]) -> int:
    """By the worst of these verdicts, or states of spiders."""
    if "unchecked" in states:
        return FAILURE
    return 0 if {"broken", "unfinished", "overdue"}.isdisjoint(states) else NEEDS_ATTENTION


def print_json(value: object) -> None:
    from vidas.reporting.exports import to_json

    click.echo(to_json(value))


def print_csv(records: Iterable[object], columns: Sequence[str]) -> None:
    from vidas.reporting.exports import to_csv

    click.echo(to_csv(records, columns), nl=False)


def print_lines(lines: Iterable[str], *, err: bool = False) -> None:
    for line in lines:
        click.echo(escaped(line), err=err)


def print_blocks(blocks: Iterable[Iterable[str]], *, if_none: str) -> None:
    print_lines([line for block in blocks for line in ("", *block)][1:] or [if_none])


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = [list(headings), *([escaped(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print_lines("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
