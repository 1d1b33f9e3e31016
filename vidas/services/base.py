"""What the services share: the store, and finding things in it by the names that people give."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa

from vidas.errors import NotFoundError, VidasError
from vidas.monitor.incidents import OpenIncident
from vidas.store import incidents, spiders
from vidas.store.database import Database
from vidas.store.records import IncidentState
from vidas.store.spiders import Site, Spider
from vidas.words import some_of

P = ParamSpec("P")
T = TypeVar("T")


class Service:
    """Answers questions and carries out decisions on a store that exists.

    `notify` is called after a decision that may have left a notification to send.
    """

    def __init__(self, database: Database, *, notify: Callable[[], object] = lambda: None) -> None:
        database.require(
            "Run this from the Scrapy project after a crawl with the add-on, "
            "or set VIDAS_DIR or VIDAS_STORE as that crawl does."
        )
        database.prepare()
        self._database = database
        self._notify = notify

    def _read(
        self, query: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return what one of the store's functions gives, in a transaction of its own."""
        with self._database.reading() as connection:
            return query(connection, *args, **kwargs)

    @contextmanager
    def _writing_and_notifying(self) -> Iterator[sa.Connection]:
        """Open a transaction, and send the notifications that it leaves once it is committed."""
        with self._database.writing() as connection:
            yield connection
        self._notify()


def find_open_incident(connection: sa.Connection, number: int) -> tuple[int, OpenIncident]:
    """Return the id of an open incident's site, and the incident."""
    if (site := incidents.site_of(connection, number)) is not None:
        for incident in incidents.open_on(connection, site):
            if incident.id == number:
                return site, incident
    raise NotFoundError(f"There is no open incident {number}. `vidas incidents` lists them.")


def drop_incidents(connection: sa.Connection, site: int) -> None:
    """Close a site's open incidents with no decision on them."""
    ids = [incident.id for incident in incidents.open_on(connection, site)]
    incidents.close(connection, site, ids, IncidentState.DROPPED)


def find_spiders(
    connection: sa.Connection, spider: str | None, project: str | None
) -> list[Spider]:
    """Return the spiders of this name and project. None matches all."""
    found = _narrow(spiders.known(connection), "project", project, lambda each: each.project)
    return _narrow(found, "spider", spider, lambda each: each.name)


def find_one_spider(connection: sa.Connection, spider: str, project: str | None) -> Spider:
    """Return the spider of this name. It is an error if several projects have one."""
    found = find_spiders(connection, spider, project)
    if len(found) > 1:
        projects = some_of(each.project for each in found)
        raise VidasError(
            f"Several projects have a spider named {spider!r}. Name its project too: {projects}."
        )
    return found[0]


def find_sites(
    connection: sa.Connection, spider: str | None, project: str | None, domain: str | None = None
) -> list[Site]:
    """Return the sites of this spider, project and domain. None matches all."""
    found = _narrow(spiders.find_sites(connection), "project", project, lambda each: each.project)
    found = _narrow(found, "spider", spider, lambda each: each.spider)
    return _narrow(found, "domain", domain, lambda each: each.domain)


def _narrow(
    found: Sequence[T], noun: str, name: str | None, name_of: Callable[[T], str]
) -> list[T]:
    """Return those that have this name. A name that none has is an error."""
    known = set(map(name_of, found))
    if name is not None and name not in known:
        others = f"It knows: {some_of(known)}." if known else "It knows none yet."
        raise NotFoundError(f"The store knows no {noun} {name!r}. {others}")
    return [each for each in found if name in (None, name_of(each))]
