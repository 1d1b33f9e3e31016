"""Spiders, their sites, their runs and the runs' alarms."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC

import sqlalchemy as sa

from vidas.safety import printable
from vidas.store.database import dump, insert, keep_newest, now
from vidas.store.records import AlarmRecord, StatusRecord
from vidas.store.schema import alarms, incidents, runs, sites, spiders
from vidas.watch.run import Verdict

_RUNS_KEPT = 2000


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


def start(connection: sa.Connection, spider: int) -> int:
    """A run is unfinished until it says otherwise, so one that is killed stays so."""
    run = insert(connection, runs, spider_id=spider, started_at=now(), verdict=Verdict.UNFINISHED, reason="", items=0)
    keep_newest(connection, runs, _RUNS_KEPT, runs.c.spider_id == spider)
    return run


def end(connection: sa.Connection, run: int, verdict: Verdict, reason: str, items: int) -> None:
    values = {"ended_at": now(), "verdict": verdict, "reason": printable(reason), "items": items}
    connection.execute(runs.update().filter_by(id=run).values(values))


def set_alarms(connection: sa.Connection, run: int, domain: str, found: Iterable[AlarmRecord]) -> None:
    """Replace what the run has found on one site so far."""
    connection.execute(alarms.delete().filter_by(run_id=run, domain=domain))
    for alarm in found:
        insert(connection, alarms, run_id=run, domain=domain, data=dump(alarm))


def statuses(connection: sa.Connection) -> list[StatusRecord]:
    """Each spider's newest run."""
    newest = sa.select(sa.func.max(runs.c.id)).group_by(runs.c.spider_id).correlate(None)
    raised = sa.select(sa.func.count()).where(alarms.c.run_id == runs.c.id).scalar_subquery()
    still_open = (
        sa.select(sa.func.count())
        .select_from(incidents.join(sites))
        .where(sites.c.spider_id == spiders.c.id, incidents.c.closed_at.is_(None))
        .scalar_subquery()
    )
    query = sa.select(runs, spiders.c.project, spiders.c.name, raised.label("alarms"), still_open.label("incidents"))
    return [
        StatusRecord(
            project=row.project,
            spider=row.name,
            verdict=Verdict(row.verdict),
            reason=row.reason,
            started_at=row.started_at.replace(tzinfo=UTC),
            ended_at=row.ended_at and row.ended_at.replace(tzinfo=UTC),
            items=row._mapping["items"],
            alarms=row.alarms,
            open_incidents=row.incidents,
        )
        for row in connection.execute(query.select_from(runs.join(spiders)).where(runs.c.id.in_(newest)))
    ]
