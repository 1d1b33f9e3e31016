"""``vidas incidents``"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vidas.cli.common import (
    DURATION,
    NUMBER,
    Parsed,
    csv_option,
    has_subcommand,
    json_option,
    open_service,
    project_option,
    spider_option,
)
from vidas.cli.output import print_blocks, print_json, print_line, print_lines
from vidas.errors import VidasError
from vidas.times import moment, parse_moment
from vidas.words import count

if TYPE_CHECKING:
    from vidas.services.incidents import IncidentService
    from vidas.store.incidents import Filter
    from vidas.store.records import IncidentRecord

# Spelled out, so that --help need not load the store.
CAUSES = (
    "redesign",
    "field-swap",
    "field-gone",
    "pagination",
    "blocked",
    "unreachable",
    "spider-error",
    "bad-values",
    "moved",
    "pipeline",
    "form-change",
)
STATES = ("new", "acknowledged", "muted", "recovered", "accepted", "false-alarm", "dropped")
_POLL_SECONDS = 1

_incident = click.argument("incident", type=NUMBER)
_note = click.option("--note", default="", help="A few words to keep with the incident.")


def _service() -> IncidentService:
    from vidas.services.incidents import IncidentService

    return open_service(IncidentService)


@click.group(invoke_without_command=True)
@click.option("--all", "closed_too", is_flag=True, help="Include the closed ones.")
@click.option(
    "--state", "states", type=click.Choice(STATES), multiple=True, help="The first three are open."
)
@spider_option
@project_option
@click.option("--cause", type=click.Choice(CAUSES))
@click.option(
    "--since",
    type=Parsed("time", parse_moment),
    help="Open at some time since: 2026-03-01 (UTC) or 7d.",
)
@click.option(
    "--until",
    type=Parsed("time", partial(parse_moment, end_of_day=True)),
    help="Opened by this date.",
)
@click.option("--limit", type=NUMBER, metavar="N", help="Only the newest N.")
@click.option(
    "-f",
    "--follow",
    is_flag=True,
    help="Go on to print each one that opens or changes, until Ctrl-C.",
)
@json_option
@csv_option
def incidents(
    closed_too: bool,
    states: tuple[str, ...],
    spider: str | None,
    project: str | None,
    cause: str | None,
    since: datetime | None,
    until: datetime | None,
    limit: int | None,
    follow: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Show, follow or export incidents, oldest first, or decide on one.

    Closed ones are left out unless you ask for them, by --all, by their state or by a date.
    """
    if has_subcommand():
        return
    if as_csv and (as_json or follow):
        raise click.UsageError("--csv goes with neither --json nor --follow.")
    from vidas.monitor.incidents import Cause
    from vidas.reporting.exports import incidents_to_csv
    from vidas.reporting.text import describe_incident
    from vidas.store.incidents import OPEN, Filter
    from vidas.store.records import IncidentState

    default_states = () if closed_too or since or until else OPEN
    wanted = Filter(
        states=tuple(map(IncidentState, states)) or default_states,
        project=project,
        spider=spider,
        cause=Cause(cause) if cause else None,
        since=since,
        until=until,
    )
    if follow:
        _follow(wanted, limit, as_json)
        return
    found = _service().find(wanted, limit=limit)[::-1]
    if as_json:
        print_json(found)
    elif as_csv:
        click.echo(incidents_to_csv(found), nl=False)
    else:
        if_none = "No open incidents." if wanted == Filter(states=OPEN) else "No incidents."
        print_blocks(map(describe_incident, found), if_none=if_none)


def _follow(wanted: Filter, limit: int | None, as_json: bool) -> None:
    from vidas.reporting.text import describe_incident
    from vidas.store.database import dump

    with suppress(KeyboardInterrupt):
        for incident in _changes(wanted, limit):
            print_lines([dump(incident)] if as_json else [*describe_incident(incident), ""])


def _changes(wanted: Filter, limit: int | None) -> Iterator[IncidentRecord]:
    follower = _service().follow(wanted, limit=limit)
    yield from follower.newest
    print_line("Following; Ctrl-C stops.", err=True)
    has_failed = False
    while True:
        time.sleep(_POLL_SECONDS)
        try:
            yield from follower.poll()
            has_failed = False
        except VidasError as error:  # A store that is locked or restarting will be back.
            if not has_failed:
                print_line(f"{error} Still trying.", err=True)
            has_failed = True


@incidents.command()
@_incident
@json_option
def show(incident: int, as_json: bool) -> None:
    """Show one incident, open or closed."""
    from vidas.reporting.text import describe_incident

    record = _service().get(incident)
    if as_json:
        print_json(record)
    else:
        print_lines(describe_incident(record))


@incidents.command()
@_incident
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def export(incident: int, folder: Path) -> None:
    """Write an open incident's pages, old items, patch and report into a new folder.

    `vidas replay SPIDER --from FOLDER` then tries the spider on those pages.
    """
    from vidas.services.repairs import RepairService
    from vidas.services.stored_pages import StoredPagesService, write_folder
    from vidas.store.repairs import IN_FORCE

    record, patch = _service().get(incident), ""
    pages = open_service(StoredPagesService).of_incident(incident)
    try:
        in_force = [r for r in record.repairs if r.replacement and r.state in IN_FORCE]
        patch = open_service(RepairService).patch(in_force)
    except VidasError as error:
        print_line(f"There is no patch. {error}", err=True)
    write_folder(folder, record, pages, patch)
    print_line(
        f"Wrote {count(len(pages.old), 'old page')}, {count(len(pages.new), 'new page')}"
        f"{', a patch' if patch else ''} and a report to {folder}."
    )


@incidents.command()
@_incident
@_note
def acknowledge(incident: int, note: str) -> None:
    """Say that someone is on an incident. It stays open."""
    _service().acknowledge(incident, note=note)
    print_line(f"Incident {incident} is acknowledged.")


@incidents.command()
@_incident
@click.option(
    "--for",
    "duration",
    type=DURATION,
    default="1d",
    show_default=True,
    help="How long, such as 6h or 1w.",
)
@_note
def mute(incident: int, duration: timedelta, note: str) -> None:
    """Hear nothing of an incident for a while.

    No notification is sent about it, even if it recovers and comes back, and it does not make
    `vidas status` exit with 3. Runs keep their verdicts, and `vidas crawl` its exit codes.
    """
    until = _service().mute(incident, duration, note=note).muted_until
    print_line(f"Incident {incident} is muted until {moment(until) if until else 'now'}.")


@incidents.command()
@_incident
def unmute(incident: int) -> None:
    """End a mute."""
    _service().unmute(incident)
    print_line(f"Incident {incident} is no longer muted.")


@incidents.command()
@_incident
@_note
def accept(incident: int, note: str) -> None:
    """Close an incident because the change is the new normal.

    Its repairs stay in force and raise no more alarms. Fields that no repair fills stay empty.

    A repair that fell short of proof or failed its trial is not accepted with the incident. To use
    one, run `vidas repairs accept` first.
    """
    is_outage = _service().is_outage(incident)
    record = _service().accept(incident, note=note)
    outcome = "" if is_outage else f": for {record.spider}, this change is normal from now on"
    print_line(f"Incident {incident} is closed{outcome}.")
    _warn_of_what_remains(record, is_outage=is_outage)


@incidents.command("false-alarm")
@_incident
@_note
def false_alarm(incident: int, note: str) -> None:
    """Close an incident because nothing was wrong.

    Runs like its last one are normal from now on, and so are runs like the earlier ones. Other
    damage is still an alarm. A repair that gave that run's items values stays in force.
    """
    is_outage = _service().is_outage(incident)
    record = _service().false_alarm(incident, note=note)
    print_line(f"Incident {incident} is closed as a false alarm.")
    print_lines(
        f"Repair {repair.id} of {repair.query} is {repair.state}." for repair in record.repairs
    )
    _warn_of_what_remains(record, is_outage=is_outage)


def _warn_of_what_remains(record: IncidentRecord, *, is_outage: bool) -> None:
    from vidas.reporting.text import OUTAGE, describe_acceptance

    print_lines([OUTAGE] if is_outage else describe_acceptance(record))


COMMANDS = [incidents]
