"""Baselines and their versions."""

from __future__ import annotations

from vidas.errors import NotFoundError, VidasError
from vidas.operate.desk.base import BaseDesk, choose, drop_incidents
from vidas.store import baselines, repairs, runs
from vidas.store.records import BaselineRecord
from vidas.watch.repairs import State


class BaselineDesk(BaseDesk):
    def baselines(self, spider: str | None = None) -> list[BaselineRecord]:
        with self._database.reading() as connection:
            sites = choose(runs.all_sites(connection), spider) if spider else runs.all_sites(connection)
            return [record for site in sites for record in baselines.records(connection, site.id)]

    def reset(self, spider: str, *, site: str | None = None, project: str | None = None) -> list[runs.Site]:
        """Forget what is normal, so that the next run is a first run. Earlier versions stay, to roll back to."""
        with self._closing() as connection:
            sites = choose(runs.all_sites(connection), spider, site, project)
            if len({found.project for found in sites}) > 1:
                raise VidasError(f"Several projects have a spider named {spider!r}. Name one with --project.")
            for found in sites:
                baselines.add(connection, found.id, None, "reset")
                in_force = repairs.of_site(connection, found.id, repairs.IN_FORCE)
                repairs.set_state(connection, in_force, State.RETIRED, among=repairs.IN_FORCE)
                drop_incidents(connection, found.id)
        return sites

    def roll_back(self, spider: str, version: int, *, site: str | None = None, project: str | None = None) -> int:
        """Make a copy of an earlier version the newest. Returns the copy's number."""
        with self._database.writing() as connection:
            found, *others = choose(runs.all_sites(connection), spider, site, project)
            if others:
                raise VidasError(f"{spider!r} has several baselines. Name one with --site and, if need be, --project.")
            if version not in (kept := [record.version for record in baselines.records(connection, found.id)]):
                raise NotFoundError(
                    f"There is no version {version}. Those kept: {', '.join(map(str, kept)) or 'none'}."
                )
            baseline = baselines.get(connection, found.id, version)
            return baselines.add(connection, found.id, baseline, f"rollback to {version}")
