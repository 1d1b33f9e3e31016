"""Spiders, their sites, their runs and the runs' alarms."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from vidas.safety import printable
from vidas.store import processes
from vidas.store.database import dump, insert, keep_newest, now
from vidas.store.records import AlarmRecord
from vidas.store.schema.watching import alarms, runs, sites, spiders
from vidas.watch.run import Verdict

_RUNS_KEPT = 2000
#: A run that has not ended, and has not been seen for this long, is dead.
SILENCE = timedelta(seconds=20)


@dataclass(frozen=True, slots=True)
class Site:
    id: int
    project: str
    spider: str
    domain: str


def all_sites(connection: sa.Connection, spider: str | None = None) -> list[Site]:
    query = sa.select(sites.c.id, spiders.c.project, spiders.c.name, sites.c.domain).select_from(sites.join(spiders))
    query = query.where(sa.true() if spider is None else spiders.c.name == spider)
    return [Site(*row) for row in connection.execute(query.order_by(sites.c.id))]


def start(connection: sa.Connection, spider: int, *, is_shared: bool = False) -> int:
    """A run is unfinished until it says otherwise, so one that is killed stays so."""
    life = {"started_at": now(), "seen_at": now(), "process": None if is_shared else processes.own()}
    run = insert(connection, runs, spider_id=spider, verdict=Verdict.UNFINISHED, reason="", items=0, **life)
    keep_newest(connection, runs, _RUNS_KEPT, runs.c.spider_id == spider)
    return run


def living(connection: sa.Connection) -> list[int]:
    """The runs that are going on now."""
    heard = sa.select(runs.c.id, runs.c.process).where(runs.c.seen_at >= now() - SILENCE, runs.c.ended_at.is_(None))
    return [run for run, process in connection.execute(heard) if not processes.is_gone(process or "")]


def beat(connection: sa.Connection, run: int, items: int) -> None:
    connection.execute(runs.update().filter_by(id=run, ended_at=None).values(seen_at=now(), items=items))


def end(
    connection: sa.Connection, run: int, verdict: Verdict, reason: str, items: int, fills: dict[str, float] | None
) -> None:
    values = {"ended_at": now(), "verdict": verdict, "reason": printable(reason), "items": items}
    connection.execute(runs.update().filter_by(id=run).values(fills=dump(fills) if fills else None, **values))


def discard(connection: sa.Connection, run: int) -> None:
    connection.execute(runs.delete().filter_by(id=run))


def exists(connection: sa.Connection, run: int) -> bool:
    return connection.scalar(sa.select(runs.c.id).filter_by(id=run)) is not None


def verdict_of(connection: sa.Connection, run: int) -> Verdict | None:
    """None until the run has ended."""
    verdict = connection.scalar(sa.select(runs.c.verdict).where(runs.c.id == run, runs.c.ended_at.is_not(None)))
    return Verdict(verdict) if verdict else None


def set_alarms(connection: sa.Connection, run: int, domain: str, found: Iterable[AlarmRecord]) -> None:
    """Replace what the run has found on one site so far."""
    connection.execute(alarms.delete().filter_by(run_id=run, domain=domain))
    for alarm in found:
        insert(connection, alarms, run_id=run, domain=domain, data=dump(alarm))
