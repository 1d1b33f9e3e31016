from __future__ import annotations

import sys
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import click

from vidas.cli.common import (
    DURATION,
    Parsed,
    csv_option,
    exit_code,
    json_option,
    load_addresses,
    load_settings,
    open_desk,
    print_csv,
    print_json,
    print_lines,
    print_table,
)
from vidas.cli.projects import project_option, spider_names
from vidas.times import parse_days
from vidas.words import moment, span

if TYPE_CHECKING:
    from vidas.store.records import StatusRecord


@click.command()
@click.argument("spider", required=False)
@project_option
@click.option("--all", "retired_too", is_flag=True, help="Include the retired spiders.")
@click.option(
    "--notify", is_flag=True, help="Tell VIDAS_NOTIFY of each new lapse, and send what is waiting."
)
@json_option
@csv_option
def status(
    spider: str | None,
    project: str | None,
    retired_too: bool,
    notify: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Show how each spider stands, the worst first.

    Exits with 1 if a spider is unchecked, or else with 3 if one is broken, unfinished or overdue.
    """
    from dataclasses import fields

    from vidas.store.records import StatusRecord

    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.")
    desk = open_desk()
    statuses = desk.status(spider, project=project, retired_too=retired_too)
    if as_json:
        print_json(statuses)
    elif as_csv:
        print_csv(statuses, [field.name for field in fields(StatusRecord)])
    else:
        _print(statuses)
    if notify:
        load_addresses()
        desk.report_missed_runs(spider, project=project)
    sys.exit(exit_code({s.state for s in statuses}))


def _print(statuses: list[StatusRecord]) -> None:
    if not statuses:
        print_lines(["No spiders. Each is listed from its first crawl with the add-on."])
        return
    print_table(
        ("SPIDER", "STATE", "LAST RUN (UTC)", "ITEMS", "ALARMS", "INCIDENTS", "EVERY", "NOTES"),
        map(_row, statuses, spider_names(statuses)),
    )
    hints = (
        ["`vidas incidents` says what happened."] if any(s.open_incidents for s in statuses) else []
    )
    if any(s.overdue for s in statuses):
        hints.append("If an overdue spider is not meant to run, say so with `vidas schedule`.")
    print_lines(["", *hints] if hints else [])


def _row(s: StatusRecord, name: str) -> tuple[object, ...]:

    notes = [] if s.reason in ("", "finished") else [s.reason]
    if s.state == "unfinished" and not s.ended_at:
        notes.append("died")
    if s.started_at and s.state not in (s.verdict, "running"):
        notes.append(f"last run {s.verdict}")
    if s.overdue and s.due_at:
        notes.append(f"due {span((datetime.now(UTC) - s.due_at).total_seconds())} ago")
    if s.running and s.state != "running":
        notes.append("running now")
    last_run = f"{s.started_at:%Y-%m-%d %H:%M}" if s.started_at else "never"
    every = span(s.interval) if s.interval else "-"
    return name, s.state, last_run, s.items, s.alarms, s.open_incidents, every, "; ".join(notes)


@click.command()
@click.argument("spider")
@project_option
@click.option(
    "--every", type=DURATION, help="The longest time between two starts, such as 6h or 1d."
)
@click.option(
    "--days", type=Parsed("days", parse_days), help="With --every: its local days, such as mon-fri."
)
@click.option("--rhythm", is_flag=True, help="Go by the rhythm of its runs, as at first.")
@click.option("--manual", is_flag=True, help="It is run by hand, and is never overdue.")
@click.option(
    "--retire",
    is_flag=True,
    help="Close its incidents, and leave it out of the status until it runs again.",
)
def schedule(
    spider: str,
    project: str | None,
    every: timedelta | None,
    days: tuple[int, ...] | None,
    rhythm: bool,
    manual: bool,
    retire: bool,
) -> None:
    """Say when a spider should run, so that `vidas status` knows when it is overdue. This starts no runs."""
    from vidas.monitor.schedule import Schedule

    if sum(map(bool, (every, rhythm, manual, retire))) != 1 or (days and not every):
        raise click.UsageError(
            "Give one of --every, --rhythm, --manual and --retire. --days goes with --every."
        )
    if retire:
        open_desk().retire(spider, project=project)
        print_lines([f"{spider} is retired. If it runs again, it comes back."])
        return
    own_project = _project_of(spider) if every else None
    is_own = own_project is not None and project in (None, own_project)
    desk = open_desk(create=is_own)
    if own_project and is_own:
        desk.enrol(spider, project := own_project)
    offset = datetime.now().astimezone().utcoffset() or timedelta()
    seconds = int(every.total_seconds()) if every else None
    stated = Schedule(
        every=seconds, days=days or (), offset=int(offset.total_seconds()), is_manual=manual
    )
    due_at = desk.schedule(spider, stated, project=project).due_at
    otherwise = "is never overdue" if manual else "shows no rhythm yet"
    print_lines([f"{spider} is due by {moment(due_at)}." if due_at else f"{spider} {otherwise}."])


def _project_of(spider: str) -> str | None:
    """The name of this Scrapy project, if it has the spider. The store may not know it yet."""
    from scrapy.spiderloader import get_spider_loader

    settings = load_settings()
    try:
        return str(settings["BOT_NAME"]) if spider in get_spider_loader(settings).list() else None
    except (
        Exception
    ):  # The spiders are the user's code, and one that does not import is for a crawl to report.
        return None


COMMANDS = [status, schedule]
