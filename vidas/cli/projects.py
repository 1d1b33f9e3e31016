"""Which project a command is about, where several share the store."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Protocol

import click

from vidas.cli.common import load_settings, open_store


class _OfSpider(Protocol):
    @property
    def project(self) -> str: ...

    @property
    def spider(self) -> str: ...


def own_project() -> str | None:
    """The name of the Scrapy project that the command is run in, if any."""
    settings = load_settings()
    return str(settings["BOT_NAME"]) if settings["SPIDER_MODULES"] else None


def project_option(command: Callable[..., None]) -> Callable[..., None]:
    """Adds ``--project``. Without it, `spider` may be PROJECT/SPIDER, and is this project's if that has one."""

    @wraps(command)
    def resolved(*args: Any, **options: Any) -> None:
        if options.get("spider") and options["project"] is None:
            options["project"], options["spider"] = _resolve(options["spider"])
        command(*args, **options)

    return click.option(
        "--project", metavar="BOT_NAME", help="The project, if several share the store."
    )(resolved)


def _resolve(name: str) -> tuple[str | None, str]:
    from vidas.services.desk import Desk

    database = open_store()
    known = Desk(database).spiders() if database.exists() else []
    if projects := {spider.project for spider in known if spider.name == name}:
        return own if (own := own_project()) in projects else None, name
    return next(
        ((s.project, s.name) for s in known if f"{s.project}/{s.name}" == name), (None, name)
    )


def spider_names(records: Sequence[_OfSpider]) -> list[str]:
    """For a table: with their projects, if they are of several."""
    is_shared = len({record.project for record in records}) > 1
    return [
        f"{record.project}/{record.spider}" if is_shared else record.spider for record in records
    ]
