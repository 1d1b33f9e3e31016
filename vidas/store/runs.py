"""Runs and their alarms, and which runs are still going on."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from datetime import timedelta
from functools import cache
from pathlib import Path

import sqlalchemy as sa

from vidas.monitor.run import Verdict
from vidas.safety import printable
from vidas.store.database import dump, insert, keep_newest, load, now, update
from vidas.store.records import AlarmRecord, RunRecord
from vidas.store.schema import alarms, runs, spiders

_RUNS_KEPT = 2000
#: The verdicts of the runs that did not get to check all of their crawl.
INCOMPLETE = (Verdict.UNFINISHED, Verdict.UNCHECKED)
#: A run that has not ended, and has not been seen for this long, is dead.
SILENCE = timedelta(seconds=20)


def start(connection: sa.Connection, spider: int, *, is_shared: bool = False) -> int:
    """Record a new run and return its id. It stays unfinished if it is killed."""
    run = insert(
        connection,
        runs,
        spider_id=spider,
        started_at=now(connection),
        seen_at=now(connection),
        process=None if is_shared else _own_process(),
        verdict=Verdict.UNFINISHED,
        reason="",
        items=0,
    )
    keep_newest(connection, runs, _RUNS_KEPT, runs.c.spider_id == spider)
    return run


def living(connection: sa.Connection) -> list[int]:
    """Return the ids of the runs that are going on now."""
    is_heard = runs.c.ended_at.is_(None) & (runs.c.seen_at >= now(connection) - SILENCE)
    rows = connection.execute(sa.select(runs.c.id, runs.c.process).where(is_heard))
    return [run for run, process in rows if not _is_dead(process or "")]


def heartbeat(connection: sa.Connection, run: int, items: int) -> None:
    """Record that a run is alive, and how many items it has checked."""
    unended = runs.update().filter_by(id=run, ended_at=None)
    connection.execute(unended.values(seen_at=now(connection), items=items))


def end(
    connection: sa.Connection,
    run: int,
    verdict: Verdict,
    reason: str,
    items: int,
    fills: dict[str, float],
) -> None:
    """Record how a run ended. `fills` holds, by field, the share of items that had a value."""
    values = {"ended_at": now(connection), "verdict": verdict, "reason": printable(reason)}
    update(connection, runs, run, items=items, fills=dump(fills) if fills else None, **values)


def verdict_of(connection: sa.Connection, run: int | None) -> Verdict | None:
    """Return a run's verdict, or None if there is no such run or it has not ended."""
    query = sa.select(runs.c.verdict).where(runs.c.id == run, runs.c.ended_at.is_not(None))
    verdict = connection.scalar(query)
    return Verdict(verdict) if verdict else None


def last_run(connection: sa.Connection, spider: int, *, is_complete: bool = False) -> int:
    """Return the id of a spider's newest run, or of its newest complete one. 0 if it has none."""
    query = sa.select(sa.func.max(runs.c.id)).where(runs.c.spider_id == spider)
    if is_complete:
        query = query.where(runs.c.verdict.not_in(INCOMPLETE))
    return connection.scalar(query) or 0


def set_alarms(
    connection: sa.Connection, run: int, domain: str, found: Iterable[AlarmRecord]
) -> None:
    """Replace the alarms that a run has raised on one site so far."""
    connection.execute(alarms.delete().filter_by(run_id=run, domain=domain))
    for alarm in found:
        insert(connection, alarms, run_id=run, domain=domain, data=dump(alarm))


def records(connection: sa.Connection, spider: int, limit: int, offset: int) -> list[RunRecord]:
    """Return a page of a spider's runs, newest first."""
    query = runs.select().filter_by(spider_id=spider).order_by(runs.c.id.desc())
    alive = living(connection)
    return [
        RunRecord(
            id=row.id,
            started_at=row.started_at,
            ended_at=row.ended_at,
            running=row.id in alive,
            verdict=Verdict(row.verdict),
            reason=row.reason,
            items=row._mapping["items"],
            fills=load(row.fills, dict[str, float]) if row.fills else {},
        )
        for row in connection.execute(query.limit(limit).offset(offset))
    ]


def trends(
    connection: sa.Connection, names: Iterable[tuple[str, str]], limit: int
) -> list[list[tuple[int, Verdict]]]:
    """Return, for each project and spider, its last runs' items and verdicts, oldest first."""
    query = (
        sa.select(runs.c["items"], runs.c.verdict)
        .join(spiders)
        .filter_by(project=sa.bindparam("project"), name=sa.bindparam("name"))
        .where(runs.c.id.not_in(living(connection)))
        .order_by(runs.c.id.desc())
        .limit(limit)
    )
    found = (connection.execute(query, {"project": p, "name": name}).all() for p, name in names)
    return [[(items, Verdict(verdict)) for items, verdict in reversed(rows)] for rows in found]


def _own_process() -> str:
    """Return the name by which another process can tell that this one has died, if it can."""
    return f"{_process_space()} {os.getpid()}" if _process_space() else ""


def _is_dead(process: str) -> bool:
    """Return whether a process is known to have died. One elsewhere has to fall silent first."""
    space, _, number = process.partition(" ")
    return bool(space) and space == _process_space() and not Path("/proc", number).exists()


@cache
def _process_space() -> str:
    """Return a hash shared by the processes that can see each other, or "" except on Linux."""
    # A host's name would not do, as containers may share it.
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        namespace = os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
    return hashlib.sha256(f"{boot}{namespace} {os.getuid()}".encode()).hexdigest()[:16]
