"""How the spiders stand, what their runs gave, and when they are expected to run."""

from __future__ import annotations

from collections.abc import Iterable

import sqlalchemy as sa

from vidas.monitor.run import Verdict
from vidas.monitor.schedule import Schedule
from vidas.services.base import Service, drop_incidents, find_one_spider, find_spiders
from vidas.store import runs, spiders, status
from vidas.store.records import RunRecord, StatusRecord
from vidas.store.spiders import Spider


class SpiderService(Service):
    """Gives the spiders' statuses and runs, and sets their schedules."""

    def known(self) -> list[Spider]:
        """Return every spider that the store knows."""
        return self._read(spiders.known)

    def get(self, spider: str, project: str | None = None) -> Spider:
        """Return the spider of this name."""
        return self._read(find_one_spider, spider, project)

    def status(
        self, spider: str | None = None, *, project: str | None = None, retired_too: bool = False
    ) -> list[StatusRecord]:
        """Return how each spider stands, the worst first. A named one is given even if retired."""
        found = self._read(_statuses, spider, project)
        return [record for record in found.values() if retired_too or spider or not record.retired]

    def runs(self, spider: Spider, limit: int, offset: int = 0) -> list[RunRecord]:
        """Return a spider's runs, newest first."""
        return self._read(runs.records, spider.id, limit, offset)

    def trends(
        self, statuses: Iterable[StatusRecord], length: int
    ) -> list[list[tuple[int, Verdict]]]:
        """Return the item counts and verdicts of each spider's last runs, oldest first."""
        names = [(record.project, record.spider) for record in statuses]
        return self._read(runs.trends, names, length)

    def report_missed_runs(self, spider: str | None = None, *, project: str | None = None) -> None:
        """Notify of each spider that has become overdue, unfinished or unchecked."""
        with self._writing_and_notifying() as connection:
            for number, record in _statuses(connection, spider, project).items():
                status.report_missed_runs(connection, number, record)

    def schedule(
        self, spider: str, schedule: Schedule, *, project: str | None = None
    ) -> StatusRecord:
        """Set when a spider should run, and return how it then stands."""
        with self._database.writing() as connection:
            number = find_one_spider(connection, spider, project).id
            status.set_schedule(connection, number, schedule)
            return status.statuses(connection, [number])[number]

    def enrol(self, spider: str, project: str) -> None:
        """Make a spider known before its first run, so that it can have a schedule."""
        with self._database.writing() as connection:
            spiders.enrol(connection, project, spider)

    def retire(self, spider: str, *, project: str | None = None) -> None:
        """Expect no more runs of a spider, and close its incidents. A run brings it back."""
        with self._writing_and_notifying() as connection:
            found = find_one_spider(connection, spider, project)
            status.retire(connection, found.id)
            for site in spiders.find_sites(connection, spider):
                if site.project == found.project:
                    drop_incidents(connection, site.id)


def _statuses(
    connection: sa.Connection, spider: str | None, project: str | None
) -> dict[int, StatusRecord]:
    if spider is None and project is None:
        return status.statuses(connection)
    ids = [found.id for found in find_spiders(connection, spider, project)]
    return status.statuses(connection, ids)
