"""What the parts of the desk share: the store, and finding things in it by the names that an operator gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import sqlalchemy as sa

from vidas.errors import NotFoundError, VidasError
from vidas.monitor.incidents import OpenIncident
from vidas.store import incidents, spiders
from vidas.store.database import Database
from vidas.store.records import IncidentState
from vidas.store.spiders import Site, Spider
from vidas.words import some_of

T = TypeVar("T")


class BaseDesk:
    def __init__(self, database: Database, *, notify: Callable[[], object] = lambda: None) -> None:
        """`notify` is called after a decision that may have left a notification to send."""
        database.require(
            "Run this from the Scrapy project after a crawl with the add-on, or set VIDAS_DIR or VIDAS_STORE as that "
            "crawl does."
        )
        database.prepare()
        self._database = database
        self._notify = notify

    @contextmanager
    def _closing(self) -> Iterator[sa.Connection]:
        """A transaction that may close or reopen incidents."""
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
    incidents.close(
        connection, site, [i.id for i in incidents.open_on(connection, site)], IncidentState.DROPPED
    )


def find_sites(
    connection: sa.Connection, spider: str | None, project: str | None, site: str | None = None
) -> list[Site]:
    named = {
        found: (found.project, found.spider, found.domain)
        for found in spiders.find_sites(connection)
    }
    return _narrow(named, project, spider, site)


def find_spiders(
    connection: sa.Connection, spider: str | None, project: str | None
) -> list[Spider]:
    return _narrow(
        {found: (found.project, found.name) for found in spiders.known(connection)}, project, spider
    )


def one_spider(connection: sa.Connection, spider: str, project: str | None) -> Spider:
    """A decision must not reach a namesake in another project."""
    found = find_spiders(connection, spider, project)
    if len(found) > 1:
        projects = some_of(each.project for each in found)
        raise VidasError(
            f"Several projects have a spider named {spider!r}. Name its project too: {projects}."
        )
    return found[0]


def _narrow(named: Mapping[T, Sequence[str]], *wanted: str | None) -> list[T]:
    """Those with this project, spider and domain. None matches all, and a name that none has is an error."""
    for place, (noun, name) in enumerate(
        zip(("project", "spider", "domain"), wanted, strict=False)
    ):
        known = {names[place] for names in named.values()}
        if name is not None and name not in known:
            others = f"It knows: {some_of(known)}." if known else "It knows none yet."
            raise NotFoundError(f"The store knows no {noun} {name!r}. {others}")
        named = {key: names for key, names in named.items() if name in (None, names[place])}
    return list(named)
