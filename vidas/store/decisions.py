"""What an operator has decided about an incident, and the state that this leaves it in."""

from __future__ import annotations

import sqlalchemy as sa

from vidas.store.database import find_or_insert, now
from vidas.store.records import IncidentState
from vidas.store.schema.operating import decisions
from vidas.store.schema.watching import incidents


def record(connection: sa.Connection, incident: int, **values: object) -> None:
    row = find_or_insert(connection, decisions, incident_id=incident)
    if values:
        connection.execute(decisions.update().filter_by(id=row).values(values))


def state() -> sa.Label[str]:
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
