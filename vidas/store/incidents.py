"""Incidents, from the run that opens one to the run or the command that closes it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from vidas.monitor.baseline import Sample
from vidas.monitor.baseline_update import PendingUpdate
from vidas.monitor.incidents import Cause, Group, OpenIncident
from vidas.monitor.repairs import State
from vidas.safety import scrub
from vidas.store import outbox, repairs
from vidas.store.database import dump, find_or_insert, insert, keep_newest, load, now
from vidas.store.records import AlarmRecord, IncidentRecord, IncidentState
from vidas.store.schema import decisions, incident_pages, incidents, pending_updates, sites, spiders
from vidas.store.schema import repairs as repairs_table

OPEN = (IncidentState.NEW, IncidentState.ACKNOWLEDGED, IncidentState.MUTED)
_CLOSED_KEPT = 200
_JOINED = incidents.join(sites).join(spiders).outerjoin(decisions)


@dataclass(frozen=True, slots=True)
class _Data:
    #: All that it has been about, and the alarms of the last run that it showed in.
    subjects: tuple[str, ...]
    fields: tuple[str, ...]
    alarms: tuple[AlarmRecord, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    """Which incidents. What is left out matches all."""

    states: Collection[IncidentState] = ()
    project: str | None = None
    spider: str | None = None
    cause: Cause | None = None
    #: Those that were open at some moment from `since`, and before `until`.
    since: datetime | None = None
    until: datetime | None = None


def open_on(connection: sa.Connection, site: int) -> list[OpenIncident]:
    rows = connection.execute(
        incidents.select().filter_by(site_id=site, closed_at=None).order_by(incidents.c.id)
    )
    found = [(row, load(row.data, _Data)) for row in rows]
    return [
        OpenIncident(row.id, Cause(row.cause), frozenset(d.subjects), frozenset(d.fields))
        for row, d in found
    ]


def with_damage(connection: sa.Connection) -> set[int]:
    """Return the spiders with an open incident that is neither muted nor mended."""
    query = sa.select(sites.c.spider_id, incidents.c.data, _has_rejected_values())
    rows = connection.execute(
        query.select_from(_JOINED).where(
            incidents.c.closed_at.is_(None), state_column() != IncidentState.MUTED
        )
    )
    return {row.spider_id for row in rows if not _is_mended(row, load(row.data, _Data))}


def _has_rejected_values() -> sa.Label[bool]:
    return incidents.c.id.in_(repairs.incidents_with_rejected_values()).label("is_rejected")


def _is_mended(row: sa.Row[*tuple[Any, ...]], data: _Data) -> bool:
    """Return whether repairs answered all of its last run's alarms, and none is rejected since."""
    return not row.is_rejected and all(alarm.mended for alarm in data.alarms)


@contextmanager
def reporting_breakage(connection: sa.Connection, incident: int) -> Iterator[None]:
    """Leave a notice if the block turns a mended or closed incident into a broken one."""

    def is_broken() -> bool:
        (record,) = records(connection, ids=[incident])
        return not record.mended and not record.closed_at

    was_broken = is_broken()
    yield
    if not was_broken and is_broken():
        spider = sa.select(sites.c.spider_id).join(incidents).where(incidents.c.id == incident)
        outbox.add_breakage(connection, connection.execute(spider).scalar_one(), incident)


def reopen(connection: sa.Connection, incident: int) -> None:
    """Open a closed incident again."""
    connection.execute(incidents.update().filter_by(id=incident).values(closed_at=None))
    record_decision(connection, incident, resolution=None, acknowledged_at=None)


def site_of(connection: sa.Connection, incident: int) -> int | None:
    site: int | None = connection.scalar(sa.select(incidents.c.site_id).filter_by(id=incident))
    return site


def save(connection: sa.Connection, site: int, group: Group) -> int:
    """Open an incident for `group`, or add this run to the one that it continues. Returns its id."""
    earlier = group.continues or OpenIncident(0, group.cause, frozenset())
    data = _Data(
        subjects=tuple(
            sorted(earlier.subjects.union(finding.subject for finding in group.findings))
        ),
        fields=tuple(sorted(earlier.fields.union(group.fields))),
        alarms=tuple(map(AlarmRecord.of, group.findings)),
    )
    values = {"cause": group.cause, "last_seen_at": now(), "data": dump(data)}
    if group.continues is None:
        muted_until = _standing_mute(connection, site, group)
        incident = insert(connection, incidents, site_id=site, opened_at=now(), runs=1, **values)
        if muted_until:
            record_decision(connection, incident, muted_until=muted_until)
        outbox.add(connection, outbox.Notice(_spider_of(connection, site), "opened", incident))
        return incident
    with reporting_breakage(connection, earlier.id):
        connection.execute(
            incidents.update().filter_by(id=earlier.id).values(runs=incidents.c.runs + 1, **values)
        )
    return earlier.id


def _standing_mute(connection: sa.Connection, site: int, group: Group) -> datetime | None:
    """Trouble that comes and goes opens an incident each time. A mute holds for those that bring nothing new."""
    last = _records(
        connection, incidents.c.site_id == site, incidents.c.cause == group.cause, newest=1
    )
    return next(
        (earlier.muted_until for earlier in last if set(group.fields) <= set(earlier.fields)), None
    )


def _spider_of(connection: sa.Connection, site: int) -> int:
    return int(connection.execute(sa.select(sites.c.spider_id).filter_by(id=site)).scalar_one())


def set_pages(
    connection: sa.Connection, incident: int, callback: str, samples: Iterable[Sample]
) -> None:
    connection.execute(incident_pages.delete().filter_by(incident_id=incident, callback=callback))
    for sample in samples:
        insert(
            connection,
            incident_pages,
            incident_id=incident,
            callback=callback,
            url=sample.url,
            body=sample.body,
        )


def pages_of(connection: sa.Connection, incident: int, callback: str) -> list[Sample]:
    rows = connection.execute(
        incident_pages.select()
        .filter_by(incident_id=incident, callback=callback)
        .order_by(incident_pages.c.id)
    )
    return [Sample(scrub(row.url), bytes(row.body)) for row in rows]


def set_pending_update(connection: sa.Connection, incident: int, lesson: PendingUpdate) -> None:
    """In place of an earlier run's."""
    connection.execute(pending_updates.delete().filter_by(incident_id=incident))
    insert(connection, pending_updates, incident_id=incident, data=dump(lesson))


def pending_update_of(connection: sa.Connection, incident: int) -> PendingUpdate | None:
    data = connection.scalar(sa.select(pending_updates.c.data).filter_by(incident_id=incident))
    return load(data, PendingUpdate) if data else None


def close(
    connection: sa.Connection,
    site: int,
    ids: Iterable[int],
    how: IncidentState = IncidentState.RECOVERED,
) -> None:
    """Close incidents, which retires the repairs of theirs that were not accepted."""
    for incident in ids:
        connection.execute(incidents.update().filter_by(id=incident).values(closed_at=now()))
        for evidence in (incident_pages, pending_updates):
            connection.execute(evidence.delete().filter_by(incident_id=incident))
        its_repairs = [record.id for record in repairs.records(connection, incident=incident)]
        repairs.set_state(connection, its_repairs, State.RETIRED, among=repairs.UNDECIDED)
        record_decision(connection, incident, resolution=how)
        outbox.add_closing(
            connection, _spider_of(connection, site), *records(connection, ids=[incident])
        )
    # An operator's decision on a repair is remembered for good, and so is the incident that it belongs to.
    decided = sa.select(repairs_table.c.incident_id).where(
        repairs_table.c.state.in_([State.ACCEPTED, State.REJECTED])
    )
    is_spent = (
        incidents.c.site_id == site,
        incidents.c.closed_at.is_not(None),
        incidents.c.id.not_in(decided),
    )
    keep_newest(connection, incidents, _CLOSED_KEPT, *is_spent)


def records(connection: sa.Connection, *, ids: Iterable[int]) -> list[IncidentRecord]:
    """Oldest first."""
    return _records(connection, incidents.c.id.in_(ids))[::-1]


def find(
    connection: sa.Connection, wanted: Filter, limit: int | None = None, offset: int = 0
) -> list[IncidentRecord]:
    """Newest first."""
    return _records(connection, *_conditions(wanted), newest=limit, offset=offset)


def count(connection: sa.Connection, wanted: Filter) -> int:
    return (
        connection.scalar(
            sa.select(sa.func.count()).select_from(_JOINED).where(*_conditions(wanted))
        )
        or 0
    )


def versions(connection: sa.Connection, wanted: Filter) -> dict[int, tuple[str, int]]:
    """Each incident's state and number of runs: a cheap way to see which have changed."""
    query = sa.select(incidents.c.id, state_column(), incidents.c.runs).select_from(_JOINED)
    return {
        number: (state, runs)
        for number, state, runs in connection.execute(query.where(*_conditions(wanted)))
    }


def _conditions(wanted: Filter) -> list[sa.ColumnElement[bool]]:
    equal = (
        (spiders.c.project, wanted.project),
        (spiders.c.name, wanted.spider),
        (incidents.c.cause, wanted.cause),
    )
    conditions = [column == value for column, value in equal if value is not None]
    if wanted.states:
        conditions.append(state_column().in_(wanted.states))
    if wanted.since:
        conditions.append(incidents.c.closed_at.is_(None) | (incidents.c.closed_at >= wanted.since))
    if wanted.until:
        conditions.append(incidents.c.opened_at < wanted.until)
    return conditions


def _records(
    connection: sa.Connection,
    *where: sa.ColumnElement[bool],
    newest: int | None = None,
    offset: int = 0,
) -> list[IncidentRecord]:
    decided = decisions.c["acknowledged_at", "muted_until", "note"]
    query = sa.select(
        incidents,
        sites.c.domain,
        spiders.c.project,
        spiders.c.name,
        *decided,
        state_column(),
        _has_rejected_values(),
    )
    query = (
        query.select_from(_JOINED)
        .where(*where)
        .order_by(incidents.c.id.desc())
        .limit(newest)
        .offset(offset)
    )
    found = []
    for row in connection.execute(query).all():
        data, its_repairs = load(row.data, _Data), repairs.records(connection, incident=row.id)
        is_muted = row.muted_until and row.muted_until > now()
        found.append(
            IncidentRecord(
                id=row.id,
                project=row.project,
                spider=row.name,
                site=row.domain,
                cause=Cause(row.cause),
                fields=data.fields,
                mended=_is_mended(row, data),
                opened_at=row.opened_at,
                last_seen_at=row.last_seen_at,
                closed_at=row.closed_at,
                runs=row.runs,
                state=IncidentState(row.state),
                acknowledged_at=row.acknowledged_at,
                muted_until=row.muted_until if is_muted else None,
                note=row.note or "",
                alarms=data.alarms,
                repairs=tuple(its_repairs),
            )
        )
    return found


def record_decision(connection: sa.Connection, incident: int, **values: object) -> None:
    row = find_or_insert(connection, decisions, incident_id=incident)
    if values:
        connection.execute(decisions.update().filter_by(id=row).values(values))


def state_column() -> sa.Label[str]:
    """For a query on incidents with their decisions, if any."""
    return sa.case(
        (
            incidents.c.closed_at.is_not(None),
            sa.func.coalesce(decisions.c.resolution, IncidentState.RECOVERED.value),
        ),
        (decisions.c.muted_until > now(), IncidentState.MUTED.value),
        (decisions.c.acknowledged_at.is_not(None), IncidentState.ACKNOWLEDGED.value),
        else_=IncidentState.NEW.value,
    ).label("state")
