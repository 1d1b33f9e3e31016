"""How the spiders stand, and when they are expected to run."""

from __future__ import annotations

import sqlalchemy as sa

from vidas.monitor.schedule import Schedule
from vidas.services.desk.base import BaseDesk, drop_incidents, find_spiders, one_spider
from vidas.store import spiders, status
from vidas.store.records import StatusRecord
from vidas.store.spiders import Spider


class SpiderDesk(BaseDesk):
    def spiders(self) -> list[Spider]:
        with self._database.reading() as connection:
            return spiders.known(connection)

    def status(
        self, spider: str | None = None, *, project: str | None = None, retired_too: bool = False
    ) -> list[StatusRecord]:
        """How each spider stands, the worst first. One that is asked for by name is given even if it is retired."""
        with self._database.reading() as connection:
            found = _statuses(connection, spider, project)
        return [record for record in found.values() if retired_too or spider or not record.retired]

    def report_missed_runs(self, spider: str | None = None, *, project: str | None = None) -> None:
        """Notify of each spider that is overdue, unfinished or unchecked, once for each lapse."""
        with self._closing() as connection:
            for number, record in _statuses(connection, spider, project).items():
                status.report_missed_runs(connection, number, record)

    def schedule(
        self, spider: str, schedule: Schedule, *, project: str | None = None
    ) -> StatusRecord:
        with self._database.writing() as connection:
            number = one_spider(connection, spider, project).id
            status.set_schedule(connection, number, schedule)
            return status.statuses(connection, [number])[number]

    def enrol(self, spider: str, project: str) -> None:
        """Make a spider known before its first run, so that it can have a schedule."""
        with self._database.writing() as connection:
            spiders.enrol(connection, project, spider)

    def retire(self, spider: str, *, project: str | None = None) -> StatusRecord:
        """Expect no more runs, and close the spider's incidents. Its next run, if any, brings it back."""
        with self._closing() as connection:
            number = one_spider(connection, spider, project).id
            status.retire(connection, number)
            record = status.statuses(connection, [number])[number]
            for site in spiders.find_sites(connection, spider):
                if site.project == record.project:
                    drop_incidents(connection, site.id)
        return record


def _statuses(
    connection: sa.Connection, spider: str | None, project: str | None
) -> dict[int, StatusRecord]:
    is_narrowed = spider is not None or project is not None
    return status.statuses(
        connection,
        [found.id for found in find_spiders(connection, spider, project)] if is_narrowed else None,
    )
