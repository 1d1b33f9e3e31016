"""What is expected of each spider, and which of its lapses have been reported."""

from __future__ import annotations

import sqlalchemy as sa

from vidas.monitor.run import Verdict
from vidas.monitor.schedule import Schedule
from vidas.store import outbox
from vidas.store.database import dump, insert, now
from vidas.store.records import StatusRecord
from vidas.store.schema.operating import lapses, schedules
from vidas.store.schema.watching import runs

_FAILURES = (Verdict.UNFINISHED, Verdict.UNCHECKED)


def state(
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
    state(connection, spider, Schedule(), retired_after=_last_run(connection, spider))


def report_lapses(connection: sa.Connection, spider: int, status: StatusRecord) -> None:
    """Queue a notice for each lapse that has had none. Runs that die one after another are one lapse."""
    if status.overdue:
        _report(connection, spider, "overdue", _last_run(connection, spider))
    if status.state in _FAILURES:
        last_sound = _last_run(connection, spider, runs.c.verdict.not_in(_FAILURES))
        _report(connection, spider, status.state, last_sound)


def _report(connection: sa.Connection, spider: int, kind: str, after_run: int) -> None:
    key = {"spider_id": spider, "kind": kind}
    if connection.scalar(sa.select(lapses.c.after_run).filter_by(**key)) != after_run:
        connection.execute(lapses.delete().filter_by(**key))
        insert(connection, lapses, after_run=after_run, **key)
        outbox.add(connection, outbox.Notice(spider, kind))


def _last_run(connection: sa.Connection, spider: int, *where: sa.ColumnElement[bool]) -> int:
    return (
        connection.scalar(
            sa.select(sa.func.max(runs.c.id)).where(runs.c.spider_id == spider, *where)
        )
        or 0
    )
