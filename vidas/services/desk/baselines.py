"""Baselines and their versions."""

from __future__ import annotations

from vidas.errors import NotFoundError, VidasError
from vidas.monitor.repairs import State
from vidas.services.desk.base import BaseDesk, drop_incidents, find_sites, one_spider
from vidas.store import baselines, repairs
from vidas.store.records import BaselineRecord
from vidas.store.spiders import Site


class BaselineDesk(BaseDesk):
    def baselines(
        self, spider: str | None = None, *, project: str | None = None
    ) -> list[BaselineRecord]:
        with self._database.reading() as connection:
            sites = find_sites(connection, spider, project)
            return [record for site in sites for record in baselines.records(connection, site.id)]

    def reset(
        self, spider: str, *, site: str | None = None, project: str | None = None
    ) -> list[Site]:
        """Forget what is normal, so that the next run is a first run. Earlier versions stay, to roll back to."""
        with self._closing() as connection:
            sites = find_sites(
                connection, spider, one_spider(connection, spider, project).project, site
            )
            for found in sites:
                baselines.add(connection, found.id, None, "reset")
                in_force = repairs.of_site(connection, found.id, repairs.IN_FORCE)
                repairs.set_state(connection, in_force, State.RETIRED, among=repairs.IN_FORCE)
                drop_incidents(connection, found.id)
        return sites

    def roll_back(
        self, spider: str, version: int, *, site: str | None = None, project: str | None = None
    ) -> int:
        """Make a copy of an earlier version the newest. Returns the copy's number."""
        with self._database.writing() as connection:
            found, *others = find_sites(
                connection, spider, one_spider(connection, spider, project).project, site
            )
            if others:
                raise VidasError(f"{spider!r} has several baselines. Name one with --site.")
            if version not in (
                kept := [record.version for record in baselines.records(connection, found.id)]
            ):
                raise NotFoundError(
                    f"There is no version {version}. Those kept: {', '.join(map(str, kept)) or 'none'}."
                )
            baseline = baselines.get(connection, found.id, version)
            return baselines.add(connection, found.id, baseline, f"rollback to {version}")
