"""Repairs, their states and the pages that they touched."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import sqlalchemy as sa

from vidas.monitor.baseline import query_subject
from vidas.monitor.repairs import Repair, State
from vidas.monitor.summary import PageCount
from vidas.store.database import dump, insert, keep_newest, load, now
from vidas.store.records import RepairRecord, TouchRecord
from vidas.store.schema import incidents, repairs, runs, sites, spiders, touches

UNDECIDED = (State.APPLIED, State.SUGGESTED)
IN_FORCE = (*UNDECIDED, State.ACCEPTED)
#: The runs whose pages a repair remembers, a query's undecided repairs, and a site's retired ones.
_TOUCHES_KEPT, _LAYOUTS_KEPT, _RETIRED_KEPT = 30, 10, 200


def of_site(connection: sa.Connection, site: int, states: Iterable[State]) -> dict[int, Repair]:
    """Return a site's repairs in these states by id, oldest first."""
    query = sa.select(repairs).where(_is_of_site(site), repairs.c.state.in_(states))
    rows = connection.execute(query.order_by(repairs.c.id))
    return {row.id: load(row.data, Repair) for row in rows}


def _is_of_site(site: int) -> sa.ColumnElement[bool]:
    return repairs.c.incident_id.in_(sa.select(incidents.c.id).filter_by(site_id=site))


def get(connection: sa.Connection, repair: int) -> Repair:
    """Return the repair with this id."""
    data = connection.execute(sa.select(repairs.c.data).filter_by(id=repair)).scalar_one()
    return load(data, Repair)


def add(connection: sa.Connection, incident: int, repair: Repair, state: State) -> int:
    """Store a repair and return its id, or that of the same repair if another run has stored it."""
    site = connection.execute(sa.select(incidents.c.site_id).filter_by(id=incident)).scalar_one()
    if state in UNDECIDED:
        for number, stored in of_site(connection, site, (*IN_FORCE, State.REJECTED)).items():
            if stored.covers(repair):
                # One that fell short of proof takes on the newer evidence, which may prove it.
                if stored.doubt and not stored.is_withdrawn:
                    _rewrite(connection, number, repair)
                return number
    _make_room(connection, site, repair)
    values = {"state": state, "created_at": now(connection), "data": dump(repair)}
    return insert(connection, repairs, incident_id=incident, **values)


def _make_room(connection: sa.Connection, site: int, new: Repair) -> None:
    """Retire the query's repairs that have been out of use the longest, if it has too many."""
    # A site that renames its classes with each release needs new repairs every time, in an incident
    # that stays open. A retired one is made again if its layout comes back.
    undecided = of_site(connection, site, UNDECIDED)
    rivals = [number for number, repair in undecided.items() if repair.subject == new.subject]
    used_at = sa.select(sa.func.max(runs.c.started_at)).select_from(touches.join(runs))
    used_at = used_at.where(touches.c.repair_id == repairs.c.id)
    last_use = sa.func.coalesce(used_at.scalar_subquery(), repairs.c.created_at)
    stale = (
        sa.select(repairs.c.id)
        .where(repairs.c.id.in_(rivals))
        .order_by(last_use.desc(), repairs.c.id.desc())
        .offset(_LAYOUTS_KEPT - 1)
    )
    set_state(connection, connection.scalars(stale).all(), State.RETIRED, among=UNDECIDED)
    is_retired = repairs.c.state == State.RETIRED
    keep_newest(connection, repairs, _RETIRED_KEPT, _is_of_site(site), is_retired)


def set_state(
    connection: sa.Connection, ids: Iterable[int], state: State, *, among: Iterable[State]
) -> None:
    """Change the state of those repairs that are still in one of the states `among`.

    The operator may have decided on the others meanwhile.
    """
    which = repairs.c.id.in_(ids) & repairs.c.state.in_(among)
    connection.execute(repairs.update().where(which).values(state=state))


def incidents_with_rejected_values() -> sa.Select[int]:
    """Return a query for the incidents whose last repaired run used a repair now rejected."""
    others, other_touches = repairs.alias(), touches.alias()
    last_run = (
        sa.select(sa.func.max(other_touches.c.run_id))
        .select_from(other_touches.join(others, other_touches.c.repair_id == others.c.id))
        .where(others.c.incident_id == repairs.c.incident_id)
        .scalar_subquery()
    )
    return (
        sa.select(repairs.c.incident_id)
        .join(touches)
        .where(repairs.c.state == State.REJECTED, touches.c.run_id == last_run)
    )


def suggested_above(connection: sa.Connection, site: int, repair: Repair) -> list[int]:
    """Return the ids of the suggestions that the queries above `repair` still wait for."""
    above = {query_subject(repair.callback, query) for query in repair.query.lineage[:-1]}
    in_use = of_site(connection, site, [State.APPLIED, State.ACCEPTED]).values()
    above -= {other.subject for other in in_use}
    suggested = of_site(connection, site, [State.SUGGESTED]).items()
    return [number for number, other in suggested if other.subject in above]


def withdraw(connection: sa.Connection, repair: int, failure: str) -> None:
    """Record why a repair failed its trial, so that later runs only suggest it."""
    _rewrite(connection, repair, replace(get(connection, repair), doubt=failure, is_withdrawn=True))


def _rewrite(connection: sa.Connection, number: int, repair: Repair) -> None:
    undecided = repairs.c.id == number, repairs.c.state.in_(UNDECIDED)
    connection.execute(repairs.update().where(*undecided).values(data=dump(repair)))


def add_touches(connection: sa.Connection, repair: int, run: int, pages: PageCount) -> None:
    """Record the pages on which a repair answered in a run."""
    insert(
        connection, touches, repair_id=repair, run_id=run, pages=pages.count, data=dump(pages.urls)
    )
    keep_newest(connection, touches, _TOUCHES_KEPT, touches.c.repair_id == repair)


def touched(connection: sa.Connection, repair: int) -> list[TouchRecord]:
    """Return the pages on which a repair answered, run by run, oldest first."""
    query = (
        sa.select(touches, runs.c.started_at)
        .join(runs)
        .where(touches.c.repair_id == repair)
        .order_by(touches.c.id)
    )
    return [
        TouchRecord(
            run=row.run_id,
            started_at=row.started_at,
            pages=row.pages,
            urls=tuple(load(row.data, list[str])),
        )
        for row in connection.execute(query)
    ]


def records(
    connection: sa.Connection,
    *,
    ids: Iterable[int] | None = None,
    incident: int | None = None,
    states: Iterable[State] = tuple(State),
) -> list[RepairRecord]:
    """Return the repairs that match all that is given, oldest first."""
    pages = (
        sa.select(sa.func.sum(touches.c.pages))
        .where(touches.c.repair_id == repairs.c.id)
        .scalar_subquery()
    )
    query = (
        sa.select(repairs, sites.c.domain, spiders.c.project, spiders.c.name, pages.label("pages"))
        .select_from(repairs.join(incidents).join(sites).join(spiders))
        .where(
            repairs.c.state.in_(states),
            sa.true() if ids is None else repairs.c.id.in_(ids),
            sa.true() if incident is None else repairs.c.incident_id == incident,
        )
    )
    found = []
    for row in connection.execute(query.order_by(repairs.c.id)):
        repair = load(row.data, Repair)
        found.append(
            RepairRecord(
                id=row.id,
                incident=row.incident_id,
                project=row.project,
                spider=row.name,
                site=row.domain,
                state=State(row.state),
                created_at=row.created_at,
                fields=repair.fields,
                source=repair.source,
                subject=repair.subject,
                query=str(repair.query.expression),
                replacement=str(repair.replacement) if repair.replacement else None,
                confidence=repair.confidence,
                evidence=repair.evidence,
                doubt=repair.doubt if row.state == State.SUGGESTED else "",
                examples=repair.examples,
                pages=int(row.pages or 0),
            )
        )
    return found
