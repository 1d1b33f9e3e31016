"""The spiders that the store knows, and their sites."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from vidas.monitor.run import NO_PAGE, Verdict
from vidas.store.database import find_or_insert
from vidas.store.schema import alarms, baselines, incidents, runs, sites, spiders


@dataclass(frozen=True, slots=True)
class Spider:
    id: int
    project: str
    name: str


def known(connection: sa.Connection) -> list[Spider]:
    return [
        Spider(*row) for row in connection.execute(sa.select(*spiders.c["id", "project", "name"]))
    ]


def enrol(connection: sa.Connection, project: str, name: str) -> int:
    return find_or_insert(connection, spiders, project=project, name=name)


@dataclass(frozen=True, slots=True)
class Site:
    id: int
    project: str
    spider: str
    domain: str


def find_sites(connection: sa.Connection, spider: str | None = None) -> list[Site]:
    query = sa.select(sites.c.id, spiders.c.project, spiders.c.name, sites.c.domain).select_from(
        sites.join(spiders)
    )
    query = query.where(sa.true() if spider is None else spiders.c.name == spider)
    return [Site(*row) for row in connection.execute(query.order_by(sites.c.id))]


def sites_with_baselines(
    connection: sa.Connection, spider: int, limit: int, offset: int
) -> list[int]:
    has_one = sa.exists().where(baselines.c.site_id == sites.c.id)
    query = (
        sa.select(sites.c.id).where(sites.c.spider_id == spider, has_one).order_by(sites.c.domain)
    )
    return list(connection.scalars(query.limit(limit).offset(offset)))


def enrol_site(connection: sa.Connection, spider: int, domain: str) -> int:
    return find_or_insert(connection, sites, spider_id=spider, domain=domain)


def origin_of_run(run: int) -> str:
    """That of the baselines that `run` teaches."""
    return f"run {run}"


def current_sites(connection: sa.Connection, spider: int) -> list[str]:
    """The domains on which the spider's last complete run learned or found something, oldest first."""
    is_complete = runs.c.verdict.not_in([Verdict.UNFINISHED, Verdict.UNCHECKED])
    run = (
        connection.scalar(
            sa.select(sa.func.max(runs.c.id)).where(runs.c.spider_id == spider, is_complete)
        )
        or 0
    )
    taught = sa.exists().where(
        baselines.c.site_id == sites.c.id, baselines.c.origin == origin_of_run(run)
    )
    alarmed = sites.c.domain.in_(sa.select(alarms.c.domain).filter_by(run_id=run))
    query = sa.select(sites.c.domain).where(_of(spider), taught | alarmed)
    return list(connection.scalars(query.order_by(sites.c.id)))


def trim_sites(
    connection: sa.Connection, spider: int, count: int, *, sparing: Collection[str]
) -> list[str]:
    """Delete the sites longest unvisited, with all that is known of them, until `count` are left. Returns them."""
    rows = connection.execute(
        sa.select(sites.c.id, sites.c.domain).where(_of(spider)).order_by(sites.c.id)
    )
    domains = {row.id: row.domain for row in rows}
    if len(domains) <= count:
        return []
    traces = sa.union_all(
        sa.select(baselines.c.site_id, baselines.c.created_at.label("at")).where(
            baselines.c.site_id.in_(domains)
        ),
        sa.select(incidents.c.site_id, incidents.c.last_seen_at).where(
            incidents.c.site_id.in_(domains)
        ),
    ).subquery()
    by_age = (
        sa.select(traces.c.site_id)
        .group_by(traces.c.site_id)
        .order_by(sa.func.max(traces.c.at), traces.c.site_id)
    )
    traced = list(connection.scalars(by_age))
    stale = [site for site in (*domains.keys() - traced, *traced) if domains[site] not in sparing]
    del stale[len(domains) - count :]
    connection.execute(sites.delete().where(sites.c.id.in_(stale)))
    return [domains[site] for site in stale]


def _of(spider: int) -> sa.ColumnElement[bool]:
    return (sites.c.spider_id == spider) & (sites.c.domain != NO_PAGE)
