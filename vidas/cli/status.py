"""``vidas status``, ``vidas schedule`` and ``vidas test-notify``"""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from dataclasses import fields
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import click

from vidas.cli.common import (
    DURATION,
    Parsed,
    csv_option,
    json_option,
    load_settings,
    open_service,
    open_store,
    project_option,
)
from vidas.cli.output import (
    FAILURE,
    exit_code,
    print_json,
    print_line,
    print_lines,
    print_table,
    spider_names,
)
from vidas.errors import VidasError
from vidas.times import moment, parse_days, span, stamp

if TYPE_CHECKING:
    from vidas.reporting.notifications import Targets
    from vidas.services.spiders import SpiderService
    from vidas.store.records import StatusRecord


def _service() -> SpiderService:
    from vidas.services.spiders import SpiderService

    return open_service(SpiderService)


@click.command()
@click.argument("spider", required=False)
@project_option
@click.option("--all", "retired_too", is_flag=True, help="Include the retired spiders.")
@click.option(
    "--notify", is_flag=True, help="Tell VIDAS_NOTIFY of missed runs, and send what is waiting."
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
    from vidas.reporting.exports import to_csv
    from vidas.store.database import StoreError
    from vidas.store.records import StatusRecord

    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.")
    try:
        service = _service()
        statuses = service.status(spider, project=project, retired_too=retired_too)
    except StoreError as error:
        if notify:
            _report_unusable_store(error)
        raise
    if as_json:
        print_json(statuses)
    elif as_csv:
        click.echo(to_csv(statuses, [field.name for field in fields(StatusRecord)]), nl=False)
    elif statuses:
        _print_statuses(statuses)
    else:
        print_line("No spiders. Each is listed from its first crawl with the add-on.")
    if notify:
        _require_targets()
        service.report_missed_runs(spider, project=project)
    sys.exit(exit_code({record.state for record in statuses}))


def _report_unusable_store(error: VidasError) -> None:
    """Notify that the store cannot be read: once a day, if a file can keep track of that."""
    from vidas.reporting.notifications import notify_without_store
    from vidas.settings import Location

    settings = load_settings()
    marker = Location.from_settings(settings).folder / "store-failure-sent"
    with suppress(OSError):
        if time.time() - marker.stat().st_mtime < timedelta(days=1).total_seconds():
            return
    if notify_without_store(settings, "the store is unusable", str(error)):
        with suppress(OSError):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()


def _print_statuses(statuses: list[StatusRecord]) -> None:
    print_table(
        ("SPIDER", "STATE", "LAST RUN (UTC)", "ITEMS", "ALARMS", "INCIDENTS", "EVERY", "NOTES"),
        map(_row, statuses, spider_names(statuses)),
    )
    hints = []
    if any(record.open_incidents for record in statuses):
        hints.append("`vidas incidents` says what happened.")
    if any(record.overdue for record in statuses):
        hints.append("If an overdue spider is not meant to run, say so with `vidas schedule`.")
    if hints:
        print_lines(["", *hints])


def _row(record: StatusRecord, spider: str) -> tuple[object, ...]:
    from vidas.reporting.text import describe_status

    return (
        spider,
        record.state,
        stamp(record.started_at) if record.started_at else "never",
        record.items,
        record.alarms,
        record.open_incidents,
        span(record.interval) if record.interval else "-",
        "; ".join(describe_status(record)),
    )


@click.command()
@click.argument("spider")
@project_option
@click.option(
    "--every", type=DURATION, help="The longest time between two starts, such as 6h or 1d."
)
@click.option(
    "--days", type=Parsed("days", parse_days), help="With --every: its local days, such as mon-fri."
)
@click.option(
    "--rhythm", "infer", is_flag=True, help="Infer the schedule from its runs, as at first."
)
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
    infer: bool,
    manual: bool,
    retire: bool,
) -> None:
    """Say when a spider should run, so that `vidas status` knows when it is overdue.

    This starts no runs.
    """
    from vidas.monitor.schedule import Schedule

    if sum(map(bool, (every, infer, manual, retire))) != 1 or (days and not every):
        raise click.UsageError(
            "Give one of --every, --rhythm, --manual and --retire. --days goes with --every."
        )
    if retire:
        _service().retire(spider, project=project)
        print_line(f"{spider} is retired. If it runs again, it comes back.")
        return
    # A spider of this project can have a schedule before its first run.
    own_project = _project_of(spider) if every else None
    if own_project and project in (None, own_project):
        project = own_project
        open_store().prepare()
        _service().enrol(spider, project)
    offset = datetime.now().astimezone().utcoffset() or timedelta()
    stated = Schedule(
        every=int(every.total_seconds()) if every else None,
        days=days or (),
        offset=int(offset.total_seconds()),
        is_manual=manual,
    )
    due_at = _service().schedule(spider, stated, project=project).due_at
    otherwise = "is never overdue" if manual else "shows no regular schedule yet"
    print_line(f"{spider} is due by {moment(due_at)}." if due_at else f"{spider} {otherwise}.")


def _project_of(spider: str) -> str | None:
    """Return the name of this Scrapy project, if it has the spider."""
    from scrapy.spiderloader import get_spider_loader

    settings = load_settings()
    try:
        names = get_spider_loader(settings).list()
    except Exception:  # The user's spiders may fail to import in any way. A crawl reports that.
        return None
    return str(settings["BOT_NAME"]) if spider in names else None


@click.command("test-notify")
def test_notify() -> None:
    """Send a test message to each target in VIDAS_NOTIFY."""
    from vidas.reporting.notifications import send_test

    failures = send_test(_require_targets())
    for label, failure in failures.items():
        print_line(f"Cannot notify {label}: {failure}." if failure else f"Sent to {label}.")
    sys.exit(FAILURE if any(failures.values()) else 0)


def _require_targets() -> Targets:
    from vidas.reporting.notifications import Targets

    if targets := Targets.from_settings(load_settings()):
        return targets
    raise VidasError(
        "There is nobody to notify. "
        "Set VIDAS_NOTIFY to Apprise's URLs, such as mailtos://... or slack://..."
    )


COMMANDS = [status, schedule, test_notify]
