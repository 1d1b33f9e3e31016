"""A spider's runs over time, and the other reads that stay small however much the store holds."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from vidas.store.database import load
from vidas.store.schema.watching import baselines, quarantine, runs, sites, spiders
from vidas.watch.run import Verdict

_RUN = (runs.c.id, runs.c.started_at, runs.c.ended_at, runs.c.verdict, runs.c.reason, runs.c["items"], runs.c.fills)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunRecord:
    """The console's API gives it as it is, so its fields are public."""

    id: int
    started_at: datetime
    ended_at: datetime | None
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
    query = sa.select(*_RUN).filter_by(spider_id=spider).order_by(runs.c.id.desc()).limit(limit).offset(offset)
    return [
        RunRecord(
            id=number,
            started_at=started_at.replace(tzinfo=UTC),
            ended_at=ended_at and ended_at.replace(tzinfo=UTC),
            verdict=Verdict(verdict),
            reason=reason,
            items=items,
            fills=load(fills, dict[str, float]) if fills else {},
        )
        for number, started_at, ended_at, verdict, reason, items, fills in connection.execute(query)
    ]


def trend_of(connection: sa.Connection, project: str, spider: str, limit: int) -> list[tuple[int, Verdict]]:
    """The items and the verdict of its last runs, oldest first."""
    its_id = sa.select(spiders.c.id).filter_by(project=project, name=spider).scalar_subquery()
    query = sa.select(runs.c["items"], runs.c.verdict).filter_by(spider_id=its_id).order_by(runs.c.id.desc())
    return [(items, Verdict(verdict)) for items, verdict in connection.execute(query.limit(limit))][::-1]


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
