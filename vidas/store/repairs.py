"""Repairs, their states and the pages that they touched."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import sqlalchemy as sa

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
    """Oldest first, by id."""
    query = (
        sa.select(repairs)
        .join(incidents)
        .where(incidents.c.site_id == site, repairs.c.state.in_(states))
    )
    return {
        row.id: load(row.data, Repair) for row in connection.execute(query.order_by(repairs.c.id))
    }


def get(connection: sa.Connection, repair: int) -> Repair:
    return load(
        connection.execute(sa.select(repairs.c.data).filter_by(id=repair)).scalar_one(), Repair
    )


def add(connection: sa.Connection, incident: int, repair: Repair, state: State) -> int:
    """Returns its id, which is that of its twin if an overlapping run has made the same repair already."""
    site = connection.execute(sa.select(incidents.c.site_id).filter_by(id=incident)).scalar_one()
    if state in UNDECIDED:
        rivals = _for_query(connection, site, repair, (*IN_FORCE, State.REJECTED))
        if twin := next(
            (number for number, rival in rivals.items() if _covers(rival, repair)), None
        ):
            if rivals[twin].doubt and not rivals[twin].is_withdrawn:
                _rewrite(connection, twin, repair)
            return twin
    _make_room(connection, site, repair)
    return insert(
        connection, repairs, incident_id=incident, state=state, created_at=now(), data=dump(repair)
    )


def _for_query(
    connection: sa.Connection, site: int, new: Repair, states: Iterable[State]
) -> dict[int, Repair]:
    found = of_site(connection, site, states).items()
    return {
        number: repair
        for number, repair in found
        if (repair.callback, repair.query) == (new.callback, new.query)
    }


def _covers(old: Repair, new: Repair) -> bool:
    """Whether `old` gives the same answer, and fits the pages that `new` was made from as far as its layout tells."""
    marks = frozenset(new.layout.gained) | (frozenset(old.layout.lost) - frozenset(new.layout.lost))
    fits = old.layout == new.layout or old.layout.resemblance(marks) > 0
    is_as_sure = bool(old.doubt) or not new.doubt
    return fits and is_as_sure and (old.replacement, old.misread) == (new.replacement, new.misread)


def _make_room(connection: sa.Connection, site: int, new: Repair) -> None:
    """A site that renames its classes with each release needs new repairs every time, in an incident that stays open.

    Of a query's repairs, those longest out of use are retired. One is made again if its layout comes back.
    """
    rivals = list(_for_query(connection, site, new, UNDECIDED))
    used_at = sa.select(sa.func.max(runs.c.started_at)).select_from(touches.join(runs))
    used_at = used_at.where(touches.c.repair_id == repairs.c.id)
    order = (
        sa.func.coalesce(used_at.scalar_subquery(), repairs.c.created_at).desc(),
        repairs.c.id.desc(),
    )
    stale = (
        sa.select(repairs.c.id)
        .where(repairs.c.id.in_(rivals))
        .order_by(*order)
        .offset(_LAYOUTS_KEPT - 1)
    )
    set_state(connection, connection.scalars(stale).all(), State.RETIRED, among=UNDECIDED)
    of_the_site = repairs.c.incident_id.in_(sa.select(incidents.c.id).filter_by(site_id=site))
    keep_newest(connection, repairs, _RETIRED_KEPT, of_the_site, repairs.c.state == State.RETIRED)


def set_state(
    connection: sa.Connection, ids: Iterable[int], state: State, *, among: Iterable[State]
) -> None:
    """Only a repair in one of the states `among` changes: the operator may have decided on it meanwhile."""
    connection.execute(
        repairs.update()
        .where(repairs.c.id.in_(ids), repairs.c.state.in_(among))
        .values(state=state)
    )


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
    parents = {(repair.callback, query) for query in repair.query.lineage[:-1]}
    in_use = of_site(connection, site, [State.APPLIED, State.ACCEPTED]).values()
    parents -= {(other.callback, other.query) for other in in_use}
    suggested = of_site(connection, site, [State.SUGGESTED]).items()
    return [number for number, other in suggested if (other.callback, other.query) in parents]


def withdraw(connection: sa.Connection, repair: int, failure: str) -> None:
    """Record why a repair failed its trial, so that later runs only suggest it."""
    _rewrite(connection, repair, replace(get(connection, repair), doubt=failure, is_withdrawn=True))


def _rewrite(connection: sa.Connection, number: int, repair: Repair) -> None:
    undecided = repairs.c.id == number, repairs.c.state.in_(UNDECIDED)
    connection.execute(repairs.update().where(*undecided).values(data=dump(repair)))


def add_touches(connection: sa.Connection, repair: int, run: int, pages: PageCount) -> None:
    insert(
        connection, touches, repair_id=repair, run_id=run, pages=pages.count, data=dump(pages.urls)
    )
    keep_newest(connection, touches, _TOUCHES_KEPT, touches.c.repair_id == repair)


def touched(connection: sa.Connection, repair: int) -> list[TouchRecord]:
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
