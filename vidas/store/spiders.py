"""The spiders that the store knows, and their sites."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from vidas.monitor.run import NO_PAGE
from vidas.store.database import find_or_insert
from vidas.store.runs import last_run
from vidas.store.schema import alarms, baselines, incidents, sites, spiders


@dataclass(frozen=True, slots=True)
class Spider:
    """A spider. Several projects may each have one of the same name."""

    id: int
    project: str
    name: str


def known(connection: sa.Connection) -> list[Spider]:
    """Return all spiders."""
    rows = connection.execute(sa.select(*spiders.c["id", "project", "name"]))
    return [Spider(*row) for row in rows]


def enrol(connection: sa.Connection, project: str, name: str) -> int:
    """Return a spider's id, adding the spider if it is new."""
    return find_or_insert(connection, spiders, project=project, name=name)


@dataclass(frozen=True, slots=True)
class Site:
    """A domain that a spider crawls."""

    id: int
    project: str
    spider: str
    domain: str


def find_sites(connection: sa.Connection, spider: str | None = None) -> list[Site]:
    """Return the sites of the spiders with this name, or of all spiders, oldest first."""
    query = (
        sa.select(sites.c.id, spiders.c.project, spiders.c.name, sites.c.domain)
        .select_from(sites.join(spiders))
        .where(sa.true() if spider is None else spiders.c.name == spider)
    )
    return [Site(*row) for row in connection.execute(query.order_by(sites.c.id))]


def sites_with_baselines(
    connection: sa.Connection, spider: int, limit: int, offset: int
) -> list[int]:
    """Return a page of the ids of a spider's sites that have a baseline, by domain."""
    has_one = sa.exists().where(baselines.c.site_id == sites.c.id)
    query = sa.select(sites.c.id).where(sites.c.spider_id == spider, has_one)
    return list(connection.scalars(query.order_by(sites.c.domain).limit(limit).offset(offset)))


def enrol_site(connection: sa.Connection, spider: int, domain: str) -> int:
    """Return the id of a spider's site, adding the site if it is new."""
    return find_or_insert(connection, sites, spider_id=spider, domain=domain)


def run_origin(run: int) -> str:
    """Return the origin that is recorded for the baselines that come from `run`."""
    return f"run {run}"


def current_sites(connection: sa.Connection, spider: int) -> list[str]:
    """Return the domains that gave a baseline or an alarm in the last full run, oldest first."""
    run = last_run(connection, spider, is_complete=True)
    is_from_run = baselines.c.origin == run_origin(run)
    has_learned = sa.exists().where(baselines.c.site_id == sites.c.id, is_from_run)
    has_alarms = sites.c.domain.in_(sa.select(alarms.c.domain).filter_by(run_id=run))
    query = sa.select(sites.c.domain).where(_is_site_of(spider), has_learned | has_alarms)
    return list(connection.scalars(query.order_by(sites.c.id)))


def trim_sites(
    connection: sa.Connection, spider: int, count: int, *, sparing: Collection[str]
) -> list[str]:
    """Delete the sites longest unvisited until `count` are left, and return their domains."""
    query = sa.select(sites.c.id, sites.c.domain).where(_is_site_of(spider))
    domains = {row.id: row.domain for row in connection.execute(query.order_by(sites.c.id))}
    if len(domains) <= count:
        return []
    visits = sa.union_all(
        sa.select(baselines.c.site_id, baselines.c.created_at.label("at")),
        sa.select(incidents.c.site_id, incidents.c.last_seen_at),
    ).subquery()
    by_last_visit = (
        sa.select(visits.c.site_id)
        .where(visits.c.site_id.in_(domains))
        .group_by(visits.c.site_id)
        .order_by(sa.func.max(visits.c.at), visits.c.site_id)
    )
    visited = list(connection.scalars(by_last_visit))
    oldest_first = (*domains.keys() - visited, *visited)
    stale = [site for site in oldest_first if domains[site] not in sparing][: len(domains) - count]
    connection.execute(sites.delete().where(sites.c.id.in_(stale)))
    return [domains[site] for site in stale]


def _is_site_of(spider: int) -> sa.ColumnElement[bool]:
    return (sites.c.spider_id == spider) & (sites.c.domain != NO_PAGE)
