"""Incidents, from the run that opens one to the run or the command that closes it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from vidas.monitor.baseline import Sample
from vidas.monitor.baseline_update import PendingUpdate
from vidas.monitor.incidents import Cause, Group, OpenIncident
from vidas.monitor.repairs import State
from vidas.safety import scrub
from vidas.store import outbox, repairs
from vidas.store.database import dump, find_or_insert, insert, keep_newest, load, now, update
from vidas.store.records import AlarmRecord, IncidentRecord, IncidentState
from vidas.store.schema import decisions, incident_pages, incidents, pending_updates, sites, spiders
from vidas.store.schema import repairs as repairs_table

OPEN = (IncidentState.NEW, IncidentState.ACKNOWLEDGED, IncidentState.MUTED)
_CLOSED_KEPT = 200
#: A layout that comes back within this time after its incident ended continues that incident.
_RELAPSE_WITHIN = timedelta(days=30)
_LAYOUT_CAUSES = (Cause.REDESIGN, Cause.FIELD_SWAP, Cause.FIELD_GONE)
_JOINED = incidents.join(sites).join(spiders).outerjoin(decisions)
_IS_OPEN = incidents.c.closed_at.is_(None)


@dataclass(frozen=True, slots=True)
class _Data:
    """The JSON in an incident's row."""

    #: All that it has been about, and the alarms of the last run that it showed in.
    subjects: tuple[str, ...]
    fields: tuple[str, ...]
    alarms: tuple[AlarmRecord, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    """Which incidents to find. What is left out matches all."""

    states: Collection[IncidentState] = ()
    project: str | None = None
    spider: str | None = None
    cause: Cause | None = None
    #: Those that were open at some moment from `since`, and before `until`.
    since: datetime | None = None
    until: datetime | None = None


def open_on(connection: sa.Connection, site: int) -> list[OpenIncident]:
    """Return a site's open incidents, oldest first."""
    return [incident for _, incident in _open(connection, sites.c.id == site)]


def open_by_domain(connection: sa.Connection, spider: int) -> dict[str, list[OpenIncident]]:
    """Return a spider's open incidents by domain, oldest first."""
    found: dict[str, list[OpenIncident]] = {}
    for domain, incident in _open(connection, sites.c.spider_id == spider):
        found.setdefault(domain, []).append(incident)
    return found


def _open(
    connection: sa.Connection, where: sa.ColumnElement[bool]
) -> Iterator[tuple[str, OpenIncident]]:
    query = sa.select(incidents, sites.c.domain).join(sites).where(_IS_OPEN, where)
    for row in connection.execute(query.order_by(incidents.c.id)):
        data = load(row.data, _Data)
        subjects, fields = frozenset(data.subjects), frozenset(data.fields)
        yield row.domain, OpenIncident(row.id, Cause(row.cause), subjects, fields)


def count_open(connection: sa.Connection) -> defaultdict[int, Counter[str]]:
    """Return, by spider, how many open incidents are in each state."""
    query = sa.select(sites.c.spider_id, _state(connection)).select_from(_JOINED).where(_IS_OPEN)
    found = defaultdict[int, Counter[str]](Counter)
    for spider, state in connection.execute(query):
        found[spider][state] += 1
    return found


def with_damage(connection: sa.Connection) -> set[int]:
    """Return the spiders with an open incident that is neither muted nor mended."""
    query = (
        sa.select(sites.c.spider_id, incidents.c.data, _has_rejected_values())
        .select_from(_JOINED)
        .where(_IS_OPEN, _state(connection) != IncidentState.MUTED)
    )
    rows = connection.execute(query)
    return {row.spider_id for row in rows if not _is_mended(row, load(row.data, _Data))}


def _state(connection: sa.Connection) -> sa.Label[str]:
    """Return an incident's state as a column, for a query that joins in its decisions."""
    return sa.case(
        (~_IS_OPEN, sa.func.coalesce(decisions.c.resolution, IncidentState.RECOVERED.value)),
        (decisions.c.muted_until > now(connection), IncidentState.MUTED.value),
        (decisions.c.acknowledged_at.is_not(None), IncidentState.ACKNOWLEDGED.value),
        else_=IncidentState.NEW.value,
    ).label("state")


def _has_rejected_values() -> sa.Label[bool]:
    return incidents.c.id.in_(repairs.incidents_with_rejected_values()).label("is_rejected")


def _is_mended(row: sa.Row[*tuple[Any, ...]], data: _Data) -> bool:
    """Return whether repairs answered all of its last run's alarms, and none is rejected since."""
    return not row.is_rejected and all(alarm.mended for alarm in data.alarms)


@contextmanager
def reporting_breakage(connection: sa.Connection, incident: int) -> Iterator[None]:
    """Add a notice if the block turns a mended or closed incident into a broken one."""

    def is_broken() -> bool:
        (record,) = records(connection, ids=[incident])
        return not record.mended and not record.closed_at

    was_broken = is_broken()
    yield
    if not was_broken and is_broken():
        outbox.add_breakage(connection, _spider_of(connection, incident), incident)


def record_decision(connection: sa.Connection, incident: int, **values: object) -> None:
    """Set these columns in the operator's decisions about an incident."""
    row = find_or_insert(connection, decisions, incident_id=incident)
    update(connection, decisions, row, **values)


def reopen(connection: sa.Connection, incident: int) -> None:
    """Open a closed incident again."""
    update(connection, incidents, incident, closed_at=None)
    record_decision(connection, incident, resolution=None, acknowledged_at=None)


def site_of(connection: sa.Connection, incident: int) -> int | None:
    """Return the id of an incident's site, or None if there is no such incident."""
    site: int | None = connection.scalar(sa.select(incidents.c.site_id).filter_by(id=incident))
    return site


def save(connection: sa.Connection, site: int, group: Group) -> int:
    """Open an incident for `group`, or add this run to the one it continues, and return its id."""
    if not group.continues and (relapsed := _relapsed(connection, site, group)):
        with reporting_breakage(connection, relapsed.id):
            update(connection, incidents, relapsed.id, closed_at=None)
            record_decision(connection, relapsed.id, resolution=None)
            return save(connection, site, replace(group, continues=relapsed))
    earlier = group.continues or group
    data = _Data(
        subjects=tuple(sorted(earlier.subjects | group.subjects)),
        fields=tuple(sorted(earlier.fields | group.fields)),
        alarms=tuple(map(AlarmRecord.of, group.findings)),
    )
    time = now(connection)
    values = {"cause": group.cause, "last_seen_at": time, "data": dump(data)}
    if group.continues:
        with reporting_breakage(connection, group.continues.id):
            update(connection, incidents, group.continues.id, runs=incidents.c.runs + 1, **values)
        return group.continues.id
    muted_until = _standing_mute(connection, site, group)
    incident = insert(connection, incidents, site_id=site, opened_at=time, runs=1, **values)
    if muted_until:
        record_decision(connection, incident, muted_until=muted_until)
    outbox.add(connection, outbox.Notice(_spider_of(connection, incident), "opened", incident))
    return incident


def _relapsed(connection: sa.Connection, site: int, group: Group) -> OpenIncident | None:
    """Return the incident that ended by itself not long ago, if `group` is its layout come back."""
    if group.cause not in _LAYOUT_CAUSES:
        return None
    is_recent = incidents.c.closed_at > now(connection) - _RELAPSE_WITHIN
    query = sa.select(incidents).select_from(_JOINED).order_by(incidents.c.id.desc())
    query = query.where(incidents.c.site_id == site, incidents.c.cause == group.cause, is_recent)
    for row in connection.execute(query.where(_state(connection) == IncidentState.RECOVERED)).all():
        data = load(row.data, _Data)
        if not group.subjects.isdisjoint(data.subjects):
            subjects, fields = frozenset(data.subjects), frozenset(data.fields)
            return OpenIncident(row.id, group.cause, subjects, fields)
    return None


def _standing_mute(connection: sa.Connection, site: int, group: Group) -> datetime | None:
    """Return when the last such incident's mute ends, unless `group` is about further fields."""
    # Trouble that comes and goes opens an incident each time.
    is_alike = (incidents.c.site_id == site) & (incidents.c.cause == group.cause)
    last = _records(connection, is_alike, newest=1)
    return last[0].muted_until if last and group.fields.issubset(last[0].fields) else None


def _spider_of(connection: sa.Connection, incident: int) -> int:
    query = sa.select(sites.c.spider_id).join(incidents).where(incidents.c.id == incident)
    return int(connection.execute(query).scalar_one())


def set_pages(
    connection: sa.Connection, incident: int, callback: str, samples: Iterable[Sample]
) -> None:
    """Replace the pages of one callback that are kept with an incident."""
    key = {"incident_id": incident, "callback": callback}
    connection.execute(incident_pages.delete().filter_by(**key))
    for sample in samples:
        insert(connection, incident_pages, url=sample.url, body=sample.body, **key)


def pages_of(connection: sa.Connection, incident: int, callback: str) -> list[Sample]:
    """Return the pages of one callback that are kept with an incident."""
    query = incident_pages.select().filter_by(incident_id=incident, callback=callback)
    rows = connection.execute(query.order_by(incident_pages.c.id))
    return [Sample(scrub(row.url), bytes(row.body)) for row in rows]


def callbacks_with_pages(connection: sa.Connection, incident: int) -> list[str]:
    """Return the callbacks of which some pages are kept with an incident."""
    query = sa.select(incident_pages.c.callback).filter_by(incident_id=incident).distinct()
    return sorted(connection.scalars(query))


def set_pending_update(connection: sa.Connection, incident: int, pending: PendingUpdate) -> None:
    """Keep what the baseline would have learned from this run, in place of an earlier run's."""
    connection.execute(pending_updates.delete().filter_by(incident_id=incident))
    insert(connection, pending_updates, incident_id=incident, data=dump(pending))


def pending_update_of(connection: sa.Connection, incident: int) -> PendingUpdate | None:
    """Return what the baseline would have learned from the incident's last run."""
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
        update(connection, incidents, incident, closed_at=now(connection))
        for evidence in (incident_pages, pending_updates):
            connection.execute(evidence.delete().filter_by(incident_id=incident))
        its_repairs = [record.id for record in repairs.records(connection, incident=incident)]
        repairs.set_state(connection, its_repairs, State.RETIRED, among=repairs.UNDECIDED)
        record_decision(connection, incident, resolution=how)
        (closed,) = records(connection, ids=[incident])
        outbox.add_closing(connection, _spider_of(connection, incident), closed)
    # An operator's decision on a repair is kept for good, and so is the repair's incident.
    is_decided = repairs_table.c.state.in_([State.ACCEPTED, State.REJECTED])
    has_decision = incidents.c.id.in_(sa.select(repairs_table.c.incident_id).where(is_decided))
    is_closed_here = ~_IS_OPEN & (incidents.c.site_id == site)
    keep_newest(connection, incidents, _CLOSED_KEPT, is_closed_here, ~has_decision)


def records(connection: sa.Connection, *, ids: Iterable[int]) -> list[IncidentRecord]:
    """Return the incidents with these ids, oldest first."""
    return _records(connection, incidents.c.id.in_(ids))[::-1]


def find(
    connection: sa.Connection, wanted: Filter, limit: int | None = None, offset: int = 0
) -> list[IncidentRecord]:
    """Return the incidents that match, newest first."""
    return _records(connection, *_conditions(connection, wanted), newest=limit, offset=offset)


def count(connection: sa.Connection, wanted: Filter) -> int:
    """Return how many incidents match."""
    query = sa.select(sa.func.count()).select_from(_JOINED).where(*_conditions(connection, wanted))
    return connection.execute(query).scalar_one()


def versions(connection: sa.Connection, wanted: Filter) -> dict[int, tuple[str, int]]:
    """Return each matching incident's state and number of runs, to tell which have changed."""
    query = sa.select(incidents.c.id, _state(connection), incidents.c.runs).select_from(_JOINED)
    rows = connection.execute(query.where(*_conditions(connection, wanted)))
    return {number: (state, runs) for number, state, runs in rows}


def _conditions(connection: sa.Connection, wanted: Filter) -> list[sa.ColumnElement[bool]]:
    equal = (
        (spiders.c.project, wanted.project),
        (spiders.c.name, wanted.spider),
        (incidents.c.cause, wanted.cause),
    )
    conditions = [column == value for column, value in equal if value is not None]
    if wanted.states:
        conditions.append(_state(connection).in_(wanted.states))
    if wanted.since:
        conditions.append(_IS_OPEN | (incidents.c.closed_at >= wanted.since))
    if wanted.until:
        conditions.append(incidents.c.opened_at < wanted.until)
    return conditions


def _records(
    connection: sa.Connection,
    *where: sa.ColumnElement[bool],
    newest: int | None = None,
    offset: int = 0,
) -> list[IncidentRecord]:
    query = (
        sa.select(incidents, sites.c.domain, spiders.c.project, spiders.c.name)
        .add_columns(*decisions.c["acknowledged_at", "muted_until", "note"])
        .add_columns(_state(connection), _has_rejected_values())
        .select_from(_JOINED)
        .where(*where)
        .order_by(incidents.c.id.desc())
        .limit(newest)
        .offset(offset)
    )
    found = []
    for row in connection.execute(query).all():
        data, its_repairs = load(row.data, _Data), repairs.records(connection, incident=row.id)
        is_muted = row.muted_until and row.muted_until > now(connection)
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
