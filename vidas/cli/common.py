"""What the commands share: their options, and opening the project's settings and store."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from vidas.errors import VidasError
from vidas.safety import printable
from vidas.times import parse_duration

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from vidas.services.base import Service
    from vidas.store.database import Database

S = TypeVar("S", bound="Service")

#: What a database's integer column can be compared with.
NUMBER = click.IntRange(1, 2**31 - 1)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
csv_option = click.option(
    "--csv", "as_csv", is_flag=True, help="Print CSV that is safe to open in a spreadsheet."
)
spider_option = click.option("--spider", help="Only this spider's.")


# Only newer versions of click make the base class generic.
class Parsed(click.ParamType):  # type: ignore[type-arg]
    """A value that `parse` reads, or refuses with a `VidasError`."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """Return the parsed value, or fail as wrong usage."""
        try:
            return self._parse(value) if isinstance(value, str) else value
        except VidasError as error:
            self.fail(printable(str(error)), param, ctx)


DURATION = Parsed("duration", parse_duration)


def project_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add ``--project`` to a command that takes a `spider`.

    Without it, the spider may be named as PROJECT/SPIDER, and is this project's if that has one.
    """

    @wraps(command)
    def resolved(*args: Any, **options: Any) -> None:
        if options.get("spider") and options["project"] is None:
            options["project"], options["spider"] = _project_and_spider(options["spider"])
        command(*args, **options)

    meaning = "The project, if several share the store."
    return click.option("--project", metavar="BOT_NAME", help=meaning)(resolved)


def _project_and_spider(name: str) -> tuple[str | None, str]:
    from vidas.services.spiders import SpiderService

    database = open_store()
    known = SpiderService(database).known() if database.exists() else []
    if projects := {spider.project for spider in known if spider.name == name}:
        own = own_project()
        return (own if own in projects else None), name
    for spider in known:
        if name == f"{spider.project}/{spider.name}":
            return spider.project, spider.name
    return None, name


def has_subcommand() -> bool:
    """Return whether a subcommand follows a group that also lists things by itself.

    The group's own options would be lost on a subcommand, so they are refused.
    """
    context = click.get_current_context()
    if context.invoked_subcommand and any(context.params.values()):
        command = f"vidas {context.info_name} {context.invoked_subcommand}"
        raise click.UsageError(f"`{command}` takes its options after its name.")
    return context.invoked_subcommand is not None


def load_settings() -> Settings:
    """Return the settings of the Scrapy project that the command is run in, or the defaults."""
    from scrapy.utils.project import get_project_settings

    try:
        return get_project_settings()
    except Exception as error:  # The settings module is the user's code, and may fail in any way.
        raise VidasError(
            f"Cannot load the Scrapy project's settings: {type(error).__name__}: {error}"
        ) from error


def own_project() -> str | None:
    """Return the name of the Scrapy project that the command is run in, if any."""
    settings = load_settings()
    return str(settings["BOT_NAME"]) if settings["SPIDER_MODULES"] else None


def open_store() -> Database:
    """Return the store that a crawl would use, which may not exist yet."""
    from vidas.settings import Location

    return Location.from_settings(load_settings()).database()


def open_service(kind: type[S]) -> S:
    """Return a service on the store. Its decisions are notified as the settings say."""
    from vidas.reporting.notifications import notify

    settings, database = load_settings(), open_store()
    return kind(database, notify=lambda: notify(database, settings))
