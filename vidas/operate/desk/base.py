"""What the parts of the desk share: the store, and finding things in it by the names that an operator gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from vidas.errors import NotFoundError, VidasError
from vidas.store import incidents, runs
from vidas.store.database import Database
from vidas.store.records import IncidentState
from vidas.watch.incidents import OpenIncident


class BaseDesk:
    def __init__(self, database: Database, *, notify: Callable[[], object] = lambda: None) -> None:
        """`notify` is called after a decision that may have left a notification to send.

        Raises `VidasError` if there is no store: a mistyped folder must not look like a quiet night.
        """
        if database.file and not database.file.exists():
            raise VidasError(
                f"There is no store at {database.name}. Run this from the Scrapy project after a crawl with the "
                "add-on, or set VIDAS_DIR or VIDAS_STORE as that crawl does."
            )
        database.prepare()
        self._database = database
        self._notify = notify

    @contextmanager
    def _closing(self) -> Iterator[sa.Connection]:
        """A transaction that may close incidents."""
        with self._database.writing() as connection:
            yield connection
        self._notify()


def open_incident(connection: sa.Connection, number: int) -> tuple[int, OpenIncident]:
    """The incident, after the id of its site."""
    if (site := incidents.site_of(connection, number)) is not None:
        for incident in incidents.open_on(connection, site):
            if incident.id == number:
                return site, incident
    raise NotFoundError(f"There is no open incident {number}. `vidas incidents` lists them.")


def drop_incidents(connection: sa.Connection, site: int) -> None:
    incidents.close(connection, site, [i.id for i in incidents.open_on(connection, site)], IncidentState.DROPPED)


def choose(sites: list[runs.Site], spider: str, site: str | None = None, project: str | None = None) -> list[runs.Site]:
    for noun, wanted in (("project", project), ("spider", spider), ("domain", site)):
        known = sorted({getattr(candidate, noun) for candidate in sites})
        if wanted is not None and wanted not in known:
            raise NotFoundError(f"The store knows no {noun} {wanted!r}. It knows: {', '.join(known) or 'none'}.")
        sites = [candidate for candidate in sites if wanted in (None, getattr(candidate, noun))]
    return sites
