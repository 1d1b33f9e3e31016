"""Incidents, from the run that opens one to the run or the command that closes it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC

import sqlalchemy as sa

from vidas.store import repairs
from vidas.store.database import dump, insert, keep_newest, load, now
from vidas.store.records import AlarmRecord, IncidentRecord
from vidas.store.schema.watching import incidents, pages, sites, spiders
from vidas.store.schema.watching import repairs as repairs_table
from vidas.watch.baseline import Sample
from vidas.watch.incidents import Cause, Group, OpenIncident
from vidas.watch.repairs import State

_CLOSED_KEPT = 200


@dataclass(frozen=True, slots=True)
class _Data:
    #: All that it has been about, and the alarms of the last run that it showed in.
    subjects: tuple[str, ...]
    fields: tuple[str, ...]
    alarms: tuple[AlarmRecord, ...]


def open_on(connection: sa.Connection, site: int) -> list[OpenIncident]:
    rows = connection.execute(incidents.select().filter_by(site_id=site, closed_at=None).order_by(incidents.c.id))
    found = [(row, load(row.data, _Data)) for row in rows]
    return [OpenIncident(row.id, Cause(row.cause), frozenset(d.subjects), frozenset(d.fields)) for row, d in found]


def site_of(connection: sa.Connection, incident: int) -> int | None:
    site: int | None = connection.scalar(sa.select(incidents.c.site_id).filter_by(id=incident))
    return site


def save(connection: sa.Connection, site: int, group: Group) -> int:
    """Open an incident for `group`, or add this run to the one that it continues. Returns its id."""
    earlier = group.continues or OpenIncident(0, group.cause, frozenset())
    data = _Data(
        subjects=tuple(sorted(earlier.subjects.union(finding.subject for finding in group.findings))),
        fields=tuple(sorted(earlier.fields.union(group.fields))),
        alarms=tuple(map(AlarmRecord.of, group.findings)),
    )
    values = {"cause": group.cause, "last_seen_at": now(), "data": dump(data)}
    if group.continues is None:
        return insert(connection, incidents, site_id=site, opened_at=now(), runs=1, **values)
    connection.execute(incidents.update().filter_by(id=earlier.id).values(runs=incidents.c.runs + 1, **values))
    return earlier.id


def set_pages(connection: sa.Connection, incident: int, callback: str, samples: Iterable[Sample]) -> None:
    connection.execute(pages.delete().filter_by(incident_id=incident, callback=callback))
    for sample in samples:
        insert(connection, pages, incident_id=incident, callback=callback, url=sample.url, body=sample.body)


def pages_of(connection: sa.Connection, incident: int, callback: str) -> list[Sample]:
    rows = connection.execute(pages.select().filter_by(incident_id=incident, callback=callback).order_by(pages.c.id))
    return [Sample(row.url, bytes(row.body)) for row in rows]


def close(connection: sa.Connection, site: int, ids: Iterable[int]) -> None:
    """Close incidents, which retires the repairs of theirs that were not accepted."""
    for incident in ids:
        connection.execute(incidents.update().filter_by(id=incident).values(closed_at=now()))
        connection.execute(pages.delete().filter_by(incident_id=incident))
        its_repairs = [record.id for record in repairs.records(connection, incident=incident)]
        repairs.set_state(connection, its_repairs, State.RETIRED, among=repairs.UNDECIDED)
    # An operator's decision is remembered for good, and so is the incident that it belongs to.
    decided = sa.select(repairs_table.c.incident_id).where(repairs_table.c.state.in_([State.ACCEPTED, State.REJECTED]))
    is_spent = (incidents.c.site_id == site, incidents.c.closed_at.is_not(None), incidents.c.id.not_in(decided))
    keep_newest(connection, incidents, _CLOSED_KEPT, *is_spent)


def records(
    connection: sa.Connection, *, ids: Iterable[int] | None = None, only_open: bool = False
) -> list[IncidentRecord]:
    query = (
        sa.select(incidents, sites.c.domain, spiders.c.project, spiders.c.name)
        .select_from(incidents.join(sites).join(spiders))
        .where(
            sa.true() if ids is None else incidents.c.id.in_(ids),
            incidents.c.closed_at.is_(None) if only_open else sa.true(),
        )
    )
    found = []
    for row in connection.execute(query.order_by(incidents.c.id)).all():
        data, its_repairs = load(row.data, _Data), repairs.records(connection, incident=row.id)
        rejected = {r.query for r in its_repairs if r.state is State.REJECTED}
        rejected -= {r.query for r in its_repairs if r.state is State.APPLIED}
        found.append(
            IncidentRecord(
                id=row.id,
                project=row.project,
                spider=row.name,
                site=row.domain,
                cause=Cause(row.cause),
                fields=data.fields,
                mended=all(alarm.mended and alarm.query not in rejected for alarm in data.alarms),
                opened_at=row.opened_at.replace(tzinfo=UTC),
                last_seen_at=row.last_seen_at.replace(tzinfo=UTC),
                closed_at=row.closed_at and row.closed_at.replace(tzinfo=UTC),
                runs=row.runs,
                alarms=data.alarms,
                repairs=tuple(its_repairs),
            )
        )
    return found
