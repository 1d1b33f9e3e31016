"""Listing baselines, resetting them and rolling them back."""

from __future__ import annotations

import sqlalchemy as sa

from vidas.errors import NotFoundError, VidasError
from vidas.monitor.repairs import State
from vidas.services.base import Service, drop_incidents, find_one_spider, find_sites
from vidas.store import baselines, repairs
from vidas.store.records import BaselineRecord
from vidas.store.spiders import Site, Spider, sites_with_baselines


class BaselineService(Service):
    """Gives the versions of each baseline, and changes which one is current."""

    def find(
        self, spider: str | None = None, *, project: str | None = None
    ) -> list[BaselineRecord]:
        """Return every version of these spiders' baselines."""
        with self._database.reading() as connection:
            sites = find_sites(connection, spider, project)
            return [record for site in sites for record in baselines.records(connection, site.id)]

    def by_site(self, spider: Spider, limit: int, offset: int = 0) -> list[list[BaselineRecord]]:
        """Return each site's versions, newest first. `limit` and `offset` count sites."""
        with self._database.reading() as connection:
            sites = sites_with_baselines(connection, spider.id, limit, offset)
            return [baselines.records(connection, site) for site in sites]

    def reset(
        self, spider: str, *, site: str | None = None, project: str | None = None
    ) -> list[Site]:
        """Make the next run a first run, and return the sites. Earlier versions are kept."""
        with self._writing_and_notifying() as connection:
            sites = _sites_of_one_spider(connection, spider, project, site)
            for found in sites:
                baselines.add(connection, found.id, None, "reset")
                in_force = repairs.of_site(connection, found.id, repairs.IN_FORCE)
                repairs.set_state(connection, in_force, State.RETIRED, among=repairs.IN_FORCE)
                drop_incidents(connection, found.id)
        return sites

    def roll_back(
        self, spider: str, version: int, *, site: str | None = None, project: str | None = None
    ) -> int:
        """Make a copy of an earlier version the newest, and return the copy's number."""
        with self._database.writing() as connection:
            found, *others = _sites_of_one_spider(connection, spider, project, site)
            if others:
                raise VidasError(f"{spider!r} has several baselines. Name one with --site.")
            kept = [record.version for record in baselines.records(connection, found.id)]
            if version not in kept:
                listed = ", ".join(map(str, kept)) or "none"
                raise NotFoundError(f"There is no version {version}. Those kept: {listed}.")
            baseline = baselines.get(connection, found.id, version)
            return baselines.add(connection, found.id, baseline, f"rollback to {version}")


def _sites_of_one_spider(
    connection: sa.Connection, spider: str, project: str | None, domain: str | None
) -> list[Site]:
    project = find_one_spider(connection, spider, project).project
    return find_sites(connection, spider, project, domain)
