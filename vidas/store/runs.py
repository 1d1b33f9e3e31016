"""Runs and their alarms."""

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
from vidas.store.database import dump, insert, keep_newest, load, now
from vidas.store.records import AlarmRecord, RunRecord
from vidas.store.schema import alarms, runs, spiders

_RUNS_KEPT = 2000
#: A run that has not ended, and has not been seen for this long, is dead.
SILENCE = timedelta(seconds=20)


def start(connection: sa.Connection, spider: int, *, is_shared: bool = False) -> int:
    """A run is unfinished until it says otherwise, so one that is killed stays so."""
    life = {
        "started_at": now(),
        "seen_at": now(),
        "process": None if is_shared else own(),
    }
    run = insert(
        connection, runs, spider_id=spider, verdict=Verdict.UNFINISHED, reason="", items=0, **life
    )
    keep_newest(connection, runs, _RUNS_KEPT, runs.c.spider_id == spider)
    return run


def living(connection: sa.Connection) -> list[int]:
    """The runs that are going on now."""
    heard = sa.select(runs.c.id, runs.c.process).where(
        runs.c.seen_at >= now() - SILENCE, runs.c.ended_at.is_(None)
    )
    return [run for run, process in connection.execute(heard) if not is_gone(process or "")]


def beat(connection: sa.Connection, run: int, items: int) -> None:
    connection.execute(
        runs.update().filter_by(id=run, ended_at=None).values(seen_at=now(), items=items)
    )


def end(
    connection: sa.Connection,
    run: int,
    verdict: Verdict,
    reason: str,
    items: int,
    fills: dict[str, float] | None,
) -> None:
    values = {"ended_at": now(), "verdict": verdict, "reason": printable(reason), "items": items}
    connection.execute(
        runs.update().filter_by(id=run).values(fills=dump(fills) if fills else None, **values)
    )


def discard(connection: sa.Connection, run: int) -> None:
    connection.execute(runs.delete().filter_by(id=run))


def exists(connection: sa.Connection, run: int) -> bool:
    return connection.scalar(sa.select(runs.c.id).filter_by(id=run)) is not None


def verdict_of(connection: sa.Connection, run: int) -> Verdict | None:
    """None until the run has ended."""
    verdict = connection.scalar(
        sa.select(runs.c.verdict).where(runs.c.id == run, runs.c.ended_at.is_not(None))
    )
    return Verdict(verdict) if verdict else None


def set_alarms(
    connection: sa.Connection, run: int, domain: str, found: Iterable[AlarmRecord]
) -> None:
    """Replace what the run has found on one site so far."""
    connection.execute(alarms.delete().filter_by(run_id=run, domain=domain))
    for alarm in found:
        insert(connection, alarms, run_id=run, domain=domain, data=dump(alarm))


def records(connection: sa.Connection, spider: int, limit: int, offset: int) -> list[RunRecord]:
    """Newest first."""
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
    """For each project and spider, the items and the verdict of its last runs that are over, oldest first."""
    its_id = sa.select(spiders.c.id).filter_by(
        project=sa.bindparam("project"), name=sa.bindparam("name")
    )
    query = sa.select(runs.c["items"], runs.c.verdict).where(
        runs.c.spider_id == its_id.scalar_subquery()
    )
    query = (
        query.where(runs.c.id.not_in(living(connection))).order_by(runs.c.id.desc()).limit(limit)
    )
    found = (
        connection.execute(query, {"project": project, "name": name}).all()
        for project, name in names
    )
    return [[(items, Verdict(verdict)) for items, verdict in reversed(rows)] for rows in found]


@cache
def _place() -> str:
    """The same for processes that can see each other, which a host's name does not promise. Empty except on Linux."""
    try:
        place = Path("/proc/sys/kernel/random/boot_id").read_text() + os.readlink(
            "/proc/self/ns/pid"
        )
    except OSError:
        return ""
    return hashlib.sha256(f"{place} {os.getuid()}".encode()).hexdigest()[:16]


def own() -> str:
    return f"{_place()} {os.getpid()}" if _place() else ""


def is_gone(process: str) -> bool:
    """`process` is what `own` gave there. False if there is no telling."""
    place, _, number = process.partition(" ")
    return bool(place) and place == _place() and not Path("/proc", number).exists()
