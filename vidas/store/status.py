"""How each spider stands, its schedule, and the runs that it has missed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from vidas.monitor.run import Verdict
from vidas.monitor.schedule import Due, Schedule, due
from vidas.store import outbox
from vidas.store.database import dump, insert, load, now
from vidas.store.incidents import state_column, with_damage
from vidas.store.records import IncidentState, StatusRecord
from vidas.store.runs import living
from vidas.store.schema import (
    alarms,
    decisions,
    incidents,
    missed_runs,
    runs,
    schedules,
    sites,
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
    """By the spider's id, the worst first."""
    open_incidents = _open_incidents(connection)
    damaged = with_damage(connection)
    query = _query(living(connection)).where(sa.true() if ids is None else spiders.c.id.in_(ids))
    found = {
        r.spider: _record(r, open_incidents[r.spider], r.spider in damaged)
        for r in connection.execute(query)
    }

    def rank(spider: int) -> tuple[object, ...]:
        record, its_incidents = found[spider], open_incidents[spider]
        is_seen_to = not its_incidents[IncidentState.NEW]
        return (
            _WORST_FIRST.index(record.state),
            is_seen_to,
            not its_incidents.total(),
            record.spider,
            record.project,
        )

    return {spider: found[spider] for spider in sorted(found, key=rank)}


def _open_incidents(connection: sa.Connection) -> defaultdict[int, Counter[str]]:
    """By spider, how many are in each state."""
    query = sa.select(sites.c.spider_id, state_column()).where(incidents.c.closed_at.is_(None))
    found = defaultdict[int, Counter[str]](Counter)
    for spider, state in connection.execute(
        query.select_from(incidents.join(sites).outerjoin(decisions))
    ):
        found[spider][state] += 1
    return found


def _query(alive: Collection[int]) -> sa.Select[*tuple[Any, ...]]:
    def of_its_runs(
        column: sa.ColumnElement[Any], *where: sa.ColumnElement[bool]
    ) -> sa.ScalarSelect[Any]:
        its = sa.select(column).select_from(runs).where(runs.c.spider_id == spiders.c.id, *where)
        return its.correlate(spiders, schedules).scalar_subquery()

    is_alive = runs.c.id.in_(alive)
    newest = sa.func.max(runs.c.id)
    start = sa.cast(sa.cast(sa.extract("epoch", runs.c.started_at), sa.BigInteger), sa.Text)
    shown = runs.alias("shown")
    shown_id = sa.func.coalesce(of_its_runs(newest, ~is_alive), of_its_runs(newest))
    return sa.select(
        spiders.c.id.label("spider"),
        *spiders.c["project", "name"],
        *schedules.c["stated_at", "data", "retired_after"],
        *shown.c["verdict", "reason", "started_at", "ended_at"],
        shown.c["items"].label("item_count"),
        sa.select(sa.func.count())
        .where(alarms.c.run_id == shown.c.id)
        .scalar_subquery()
        .label("alarms"),
        of_its_runs(newest, is_alive).label("alive"),
        shown.c.id.label("run"),
        of_its_runs(sa.func.aggregate_strings(start, " "), _SINCE_RETIRED).label("starts"),
    ).select_from(spiders.outerjoin(schedules).outerjoin(shown, shown.c.id == shown_id))


def _record(
    row: sa.Row[*tuple[Any, ...]], open_incidents: Counter[str], is_damaged: bool
) -> StatusRecord:
    next_run = _next_run(row.data, row.stated_at, row.starts)
    state = _state(row, open_incidents, is_damaged, next_run)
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
        overdue=_is_past(next_run),
        retired=state == "retired",
        state=state,
        needs_attention=state in _URGENT,
    )


@lru_cache(maxsize=1000)  # The console asks again and again, and few spiders have run in between.
def _next_run(schedule: str | None, stated_at: datetime | None, starts: str | None) -> Due | None:
    return due(
        load(schedule, Schedule) if schedule else Schedule(),
        sorted(map(int, (starts or "").split())),
        int(stated_at.timestamp()) if stated_at else 0,
    )


def _state(
    row: sa.Row[*tuple[Any, ...]],
    open_incidents: Counter[str],
    is_damaged: bool,
    next_run: Due | None,
) -> str:
    if row.retired_after is not None and not row.starts:
        return "retired"
    state: str = row.verdict or Verdict.LEARNING.value
    if row.alive is not None and row.alive == row.run:
        state = "running"
    elif state == Verdict.BROKEN and not is_damaged:
        state = "muted" if open_incidents[IncidentState.MUTED] else "settled"
    elif (
        is_damaged and state not in _URGENT
    ):  # The last run may have had other arguments, or a limit.
        state = Verdict.BROKEN.value
    return "overdue" if _is_past(next_run) and state not in _URGENT else state


def _is_past(next_run: Due | None) -> bool:
    return next_run is not None and now().timestamp() > next_run.deadline


_FAILURES = (Verdict.UNFINISHED, Verdict.UNCHECKED)


def set_schedule(
    connection: sa.Connection, spider: int, schedule: Schedule, *, retired_after: int | None = None
) -> None:
    connection.execute(schedules.delete().filter_by(spider_id=spider))
    insert(
        connection,
        schedules,
        spider_id=spider,
        stated_at=now(),
        data=dump(schedule),
        retired_after=retired_after,
    )


def retire(connection: sa.Connection, spider: int) -> None:
    set_schedule(connection, spider, Schedule(), retired_after=_last_run(connection, spider))


def report_missed_runs(connection: sa.Connection, spider: int, status: StatusRecord) -> None:
    """Queue a notice for each lapse that has had none. Runs that die one after another are one lapse."""
    if status.overdue:
        _report(connection, spider, "overdue", _last_run(connection, spider))
    if status.state in _FAILURES:
        last_sound = _last_run(connection, spider, runs.c.verdict.not_in(_FAILURES))
        _report(connection, spider, status.state, last_sound)


def _report(connection: sa.Connection, spider: int, kind: str, after_run: int) -> None:
    key = {"spider_id": spider, "kind": kind}
    if connection.scalar(sa.select(missed_runs.c.after_run).filter_by(**key)) != after_run:
        connection.execute(missed_runs.delete().filter_by(**key))
        insert(connection, missed_runs, after_run=after_run, **key)
        outbox.add(connection, outbox.Notice(spider, kind))


def _last_run(connection: sa.Connection, spider: int, *where: sa.ColumnElement[bool]) -> int:
    return (
        connection.scalar(
            sa.select(sa.func.max(runs.c.id)).where(runs.c.spider_id == spider, *where)
        )
        or 0
    )
