"""Looking back: runs over time, and the pages kept with an incident. Nothing here changes the store."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from vidas.crawl.item_codec import unpack
from vidas.documents.query import Expression
from vidas.errors import NotFoundError
from vidas.monitor.incidents import queries_in
from vidas.monitor.run import Verdict
from vidas.services.corrections import Case
from vidas.services.desk.base import one_spider, open_incident
from vidas.services.incident_detail import Change, Comparison, changes_in, compare
from vidas.store import baselines, incidents, quarantine, runs, spiders
from vidas.store.database import Database
from vidas.store.records import (
    BaselineRecord,
    IncidentRecord,
    QuarantineRecord,
    RunRecord,
    StatusRecord,
)
from vidas.store.spiders import Spider


class Archive:
    def __init__(self, database: Database) -> None:
        database.prepare()
        self._database = database

    def spider(self, name: str, project: str | None = None) -> Spider:
        with self._database.reading() as connection:
            return one_spider(connection, name, project)

    def runs(self, spider: Spider, limit: int, offset: int = 0) -> list[RunRecord]:
        """Newest first."""
        with self._database.reading() as connection:
            return runs.records(connection, spider.id, limit, offset)

    def trends(
        self, statuses: Iterable[StatusRecord], length: int
    ) -> list[list[tuple[int, Verdict]]]:
        """For each of these spiders, the items and the verdict of its last runs, oldest first."""
        with self._database.reading() as connection:
            return runs.trends(
                connection, [(status.project, status.spider) for status in statuses], length
            )

    def worst_incidents(self, statuses: Iterable[StatusRecord]) -> list[IncidentRecord | None]:
        """For each of these spiders, the open incident to look at first."""
        with self._database.reading() as connection:
            return [
                _worst_incident(connection, status) if status.open_incidents else None
                for status in statuses
            ]

    def quarantine_size(self, spider: Spider) -> int:
        with self._database.reading() as connection:
            return quarantine.count(connection, spider.id)

    def quarantine_sizes(self) -> dict[tuple[str, str], int]:
        """By project and spider, for those that have any item there."""
        with self._database.reading() as connection:
            return quarantine.sizes(connection)

    def quarantined(
        self, spider: Spider, limit: int, offset: int = 0
    ) -> list[tuple[QuarantineRecord, dict[Any, Any]]]:
        """Oldest first, each with its item."""
        with self._database.reading() as connection:
            found = quarantine.records(connection, quarantine.page(spider.id, limit, offset))
            return [(record, unpack(packed, as_dicts=True)) for record, packed in found]

    def baselines(self, spider: Spider, limit: int, offset: int = 0) -> list[list[BaselineRecord]]:
        """The versions of each of its sites, newest first. `limit` and `offset` count sites."""
        with self._database.reading() as connection:
            its_sites = spiders.sites_with_baselines(connection, spider.id, limit, offset)
            return [baselines.records(connection, site) for site in its_sites]

    def changes(self, incident: IncidentRecord) -> list[Change]:
        with suppress(NotFoundError), self._database.reading() as connection:
            site, still_open = open_incident(connection, incident.id)
            if baseline := baselines.get(
                connection, site, baselines.newest_version(connection, site)
            ):
                return changes_in(incident, queries_in(baseline, still_open))
        return changes_in(incident, [])

    def compare(
        self, incident: int, change: Change, number: int = 1, trial: Expression | None = None
    ) -> Comparison:
        """The change's old page beside the incident's stored page of that number."""
        if not change.subject:
            raise NotFoundError(
                f"Incident {incident} has no pages for that. They are kept while it is open."
            )
        with self._database.reading() as connection:
            case = Case.load(connection, *open_incident(connection, incident), change.subject)
        return compare(case, number, trial)


def _worst_incident(connection: sa.Connection, status: StatusRecord) -> IncidentRecord | None:
    its_own = incidents.Filter(states=incidents.OPEN, project=status.project, spider=status.spider)
    newest = incidents.find(connection, its_own, 5)
    return min(
        newest,
        key=lambda i: (i.muted_until is not None, i.mended, i.acknowledged_at is not None),
        default=None,
    )
