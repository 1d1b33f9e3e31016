"""A spider's runs over time, and the other reads that stay small however much the store holds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from vidas.store.database import load
from vidas.store.runs import living
from vidas.store.schema.watching import baselines, quarantine, runs, sites, spiders
from vidas.watch.run import Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class RunRecord:
    """The console's API gives it as it is, so its fields are public."""

    id: int
    started_at: datetime
    ended_at: datetime | None
    running: bool
    #: Unfinished while it is running.
    verdict: Verdict
    reason: str
    items: int
    #: By field, the share of the run's items that had a value for it.
    fills: dict[str, float]


def spiders_named(connection: sa.Connection, name: str) -> dict[str, int]:
    """Their ids, by project."""
    query = sa.select(spiders.c.project, spiders.c.id).filter_by(name=name).order_by(spiders.c.project)
    return {row.project: row.id for row in connection.execute(query)}


def runs_of(connection: sa.Connection, spider: int, limit: int, offset: int) -> list[RunRecord]:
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


def trends(connection: sa.Connection, names: Iterable[tuple[str, str]], limit: int) -> list[list[tuple[int, Verdict]]]:
    """For each project and spider, the items and the verdict of its last runs that are over, oldest first."""
    its_id = sa.select(spiders.c.id).filter_by(project=sa.bindparam("project"), name=sa.bindparam("name"))
    query = sa.select(runs.c["items"], runs.c.verdict).where(runs.c.spider_id == its_id.scalar_subquery())
    query = query.where(runs.c.id.not_in(living(connection))).order_by(runs.c.id.desc()).limit(limit)
    found = (connection.execute(query, {"project": project, "name": name}).all() for project, name in names)
    return [[(items, Verdict(verdict)) for items, verdict in reversed(rows)] for rows in found]


def sites_with_baselines(connection: sa.Connection, spider: int, limit: int, offset: int) -> list[int]:
    has_one = sa.exists().where(baselines.c.site_id == sites.c.id)
    query = sa.select(sites.c.id).where(sites.c.spider_id == spider, has_one).order_by(sites.c.domain)
    return list(connection.scalars(query.limit(limit).offset(offset)))


def quarantine_page(spider: int, limit: int, offset: int) -> sa.ColumnElement[bool]:
    """Chooses some of a spider's items in quarantine, oldest first."""
    ids = sa.select(quarantine.c.id).filter_by(spider_id=spider).order_by(quarantine.c.id).limit(limit).offset(offset)
    return quarantine.c.id.in_(ids.correlate(None))


def quarantine_sizes(connection: sa.Connection) -> dict[tuple[str, str], int]:
    """By project and spider, for those that have any item there."""
    key = (spiders.c.project, spiders.c.name)
    query = sa.select(*key, sa.func.count()).select_from(quarantine.join(spiders)).group_by(*key)
    return {(project, name): size for project, name, size in connection.execute(query)}
