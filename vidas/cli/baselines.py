from __future__ import annotations

import click

from vidas.cli.common import (
    NUMBER,
    has_subcommand,
    json_option,
    open_desk,
    print_json,
    print_lines,
    print_table,
)
from vidas.cli.projects import project_option, spider_names

_site = click.option("--site", metavar="DOMAIN", help="The site, if the spider has several.")


@click.group(invoke_without_command=True)
@click.option("--spider", help="Only this spider's.")
@project_option
@json_option
@click.pass_context
def baselines(
    context: click.Context, spider: str | None, project: str | None, as_json: bool
) -> None:
    """Show what vidas takes to be normal, reset it or roll it back."""
    if has_subcommand(context):
        return
    found = open_desk().baselines(spider, project=project)
    if as_json:
        print_json(found)
        return
    print_table(
        ("SPIDER", "SITE", "VERSION", "CREATED (UTC)", "BY", "QUERIES", "FIELDS"),
        (
            (
                name,
                b.site,
                f"{b.version} {'provisional' if b.provisional else 'current'}"
                if b.current
                else b.version,
                f"{b.created_at:%Y-%m-%d %H:%M}",
                b.origin,
                len(b.queries),
                ", ".join(b.fields),
            )
            for b, name in zip(found, spider_names(found), strict=True)
        ),
    )


@baselines.command()
@click.argument("spider")
@_site
@project_option
def reset(spider: str, site: str | None, project: str | None) -> None:
    """Make the next run a first run. This closes the spider's incidents and retires its repairs."""
    sites = open_desk().reset(spider, site=site, project=project)
    print_lines(
        f"{spider} on {found.domain} will be learned anew from its next run." for found in sites
    )


@baselines.command()
@click.argument("spider")
@click.argument("version", type=NUMBER)
@_site
@project_option
def rollback(spider: str, version: int, site: str | None, project: str | None) -> None:
    """Go back to an earlier version of a baseline."""
    copy = open_desk().roll_back(spider, version, site=site, project=project)
    print_lines([f"The baseline of {spider} is now version {copy}, a copy of version {version}."])


COMMANDS = [baselines]
