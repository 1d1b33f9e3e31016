"""How each spider stands, its schedule, and the runs that it has missed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from vidas.monitor.run import Verdict
from vidas.monitor.schedule import Due, Schedule, due
from vidas.store import outbox
from vidas.store.database import dump, insert, load, now
from vidas.store.incidents import count_open, with_damage
from vidas.store.records import IncidentState, StatusRecord
from vidas.store.runs import INCOMPLETE, last_run, living
from vidas.store.schema import (
    alarms,
    missed_runs,
    quarantine,
    runs,
    schedules,
    spiders,
)

_URGENT = (Verdict.UNCHECKED, Verdict.BROKEN, Verdict.UNFINISHED, "overdue")
_WORST_FIRST = (
    *_URGENT,
    Verdict.REPAIRED,
    "muted",
    "settled",
    Verdict.LEARNING,
    "running",
    Verdict.HEALTHY,
    "retired",
)
_SINCE_RETIRED = runs.c.id > sa.func.coalesce(schedules.c.retired_after, 0)


def statuses(
    connection: sa.Connection, ids: Collection[int] | None = None
) -> dict[int, StatusRecord]:
    """Return how these spiders stand, or all of them, by id and with the worst first."""
    open_incidents = count_open(connection)
    damaged, time = with_damage(connection), now(connection)
    query = _query(living(connection)).where(sa.true() if ids is None else spiders.c.id.in_(ids))
    found = {
        row.spider: _record(row, open_incidents[row.spider], row.spider in damaged, time)
        for row in connection.execute(query)
    }

    def rank(spider: int) -> tuple[object, ...]:
        record = found[spider]
        return (
            _WORST_FIRST.index(record.state),
            not open_incidents[spider][IncidentState.NEW],
            not record.open_incidents,
            record.spider,
            record.project,
        )

    return {spider: found[spider] for spider in sorted(found, key=rank)}


def _query(alive: Collection[int]) -> sa.Select[*tuple[Any, ...]]:
    """Return a query for each spider's schedule, its last run and the starts of all its runs."""

    def of_its_runs(
        column: sa.ColumnElement[Any], *where: sa.ColumnElement[bool]
    ) -> sa.ScalarSelect[Any]:
        its = sa.select(column).select_from(runs).where(runs.c.spider_id == spiders.c.id, *where)
        return its.correlate(spiders, schedules).scalar_subquery()

    is_alive = runs.c.id.in_(alive)
    newest = sa.func.max(runs.c.id)
    start = sa.cast(sa.cast(sa.extract("epoch", runs.c.started_at), sa.BigInteger), sa.Text)
    # The run to show is the newest that is over, or else the one that is running.
    shown = runs.alias("shown")
    shown_id = sa.func.coalesce(of_its_runs(newest, ~is_alive), of_its_runs(newest))
    alarm_count = sa.select(sa.func.count()).where(alarms.c.run_id == shown.c.id)
    waiting = sa.select(sa.func.count()).where(
        quarantine.c.spider_id == spiders.c.id, quarantine.c.released_at.is_(None)
    )
    return sa.select(
        spiders.c.id.label("spider"),
        *spiders.c["project", "name"],
        *schedules.c["stated_at", "data", "retired_after"],
        *shown.c["verdict", "reason", "started_at", "ended_at"],
        shown.c["items"].label("item_count"),
        alarm_count.scalar_subquery().label("alarms"),
        waiting.correlate(spiders).scalar_subquery().label("quarantined"),
        of_its_runs(newest, is_alive).label("alive"),
        shown.c.id.label("run"),
        of_its_runs(sa.func.aggregate_strings(start, " "), _SINCE_RETIRED).label("starts"),
    ).select_from(spiders.outerjoin(schedules).outerjoin(shown, shown.c.id == shown_id))


def _record(
    row: sa.Row[*tuple[Any, ...]], open_incidents: Counter[str], is_damaged: bool, time: datetime
) -> StatusRecord:
    next_run = _next_run(row.data, row.stated_at, row.starts)
    is_overdue = next_run is not None and time.timestamp() > next_run.deadline
    state = _state(row, open_incidents, is_damaged)
    if is_overdue and state not in (*_URGENT, "retired"):
        state = "overdue"
    return StatusRecord(
        project=row.project,
        spider=row.name,
        verdict=Verdict(row.verdict or Verdict.LEARNING),
        reason=row.reason or "",
        started_at=row.started_at,
        ended_at=row.ended_at,
        items=row.item_count or 0,
        alarms=row.alarms,
        open_incidents=open_incidents.total(),
        running=row.alive is not None,
        interval=next_run.every if next_run else None,
        due_at=datetime.fromtimestamp(next_run.at, UTC) if next_run else None,
        overdue=is_overdue,
        retired=state == "retired",
        state=state,
        needs_attention=state in _URGENT,
        quarantined=row.quarantined,
    )


# The console asks again and again, and few spiders have run in between.
@lru_cache(maxsize=1000)
def _next_run(schedule: str | None, stated_at: datetime | None, starts: str | None) -> Due | None:
    return due(
        load(schedule, Schedule) if schedule else Schedule(),
        sorted(map(int, (starts or "").split())),
        int(stated_at.timestamp()) if stated_at else 0,
    )


def _state(row: sa.Row[*tuple[Any, ...]], open_incidents: Counter[str], is_damaged: bool) -> str:
    """Return the word for how a spider stands, apart from its schedule."""
    verdict: str = row.verdict or Verdict.LEARNING.value
    if row.retired_after is not None and not row.starts:
        return "retired"
    if row.alive is not None and row.alive == row.run:
        return "running"
    if verdict == Verdict.BROKEN and not is_damaged:
        return "muted" if open_incidents[IncidentState.MUTED] else "settled"
    # The last run may have had other arguments, or a limit, and so have missed the damage.
    return Verdict.BROKEN.value if is_damaged and verdict not in _URGENT else verdict


def set_schedule(
    connection: sa.Connection, spider: int, schedule: Schedule, *, retired_after: int | None = None
) -> None:
    """Replace a spider's stated schedule."""
    values = {"stated_at": now(connection), "data": dump(schedule), "retired_after": retired_after}
    connection.execute(schedules.delete().filter_by(spider_id=spider))
    insert(connection, schedules, spider_id=spider, **values)


def retire(connection: sa.Connection, spider: int) -> None:
    """Expect no more runs of a spider, until it runs again."""
    set_schedule(connection, spider, Schedule(), retired_after=last_run(connection, spider))


def report_missed_runs(connection: sa.Connection, spider: int, status: StatusRecord) -> None:
    """Add a notice, once, if a spider is overdue or its last run was unfinished or unchecked."""
    if status.overdue:
        _report(connection, spider, "overdue", last_run(connection, spider))
    # Runs that die one after another are reported once, as all follow the same complete run.
    if status.state in INCOMPLETE:
        _report(connection, spider, status.state, last_run(connection, spider, is_complete=True))


def _report(connection: sa.Connection, spider: int, kind: str, after_run: int) -> None:
    key = {"spider_id": spider, "kind": kind}
    if connection.scalar(sa.select(missed_runs.c.after_run).filter_by(**key)) != after_run:
        connection.execute(missed_runs.delete().filter_by(**key))
        insert(connection, missed_runs, after_run=after_run, **key)
        outbox.add(connection, outbox.Notice(spider, kind))
