"""How each spider stands."""

from __future__ import annotations

from datetime import UTC

import sqlalchemy as sa

from vidas.store.records import StatusRecord
from vidas.store.schema.watching import alarms, incidents, runs, sites, spiders
from vidas.watch.run import Verdict


def statuses(connection: sa.Connection) -> list[StatusRecord]:
    """Each spider's newest run."""
    newest = sa.select(sa.func.max(runs.c.id)).group_by(runs.c.spider_id).correlate(None)
    raised = sa.select(sa.func.count()).where(alarms.c.run_id == runs.c.id).scalar_subquery()
    still_open = (
        sa.select(sa.func.count())
        .select_from(incidents.join(sites))
        .where(sites.c.spider_id == spiders.c.id, incidents.c.closed_at.is_(None))
        .scalar_subquery()
    )
    query = sa.select(runs, spiders.c.project, spiders.c.name, raised.label("alarms"), still_open.label("incidents"))
    return [
        StatusRecord(
            project=row.project,
            spider=row.name,
            verdict=Verdict(row.verdict),
            reason=row.reason,
            started_at=row.started_at.replace(tzinfo=UTC),
            ended_at=row.ended_at and row.ended_at.replace(tzinfo=UTC),
            items=row._mapping["items"],
            alarms=row.alarms,
            open_incidents=row.incidents,
        )
        for row in connection.execute(query.select_from(runs.join(spiders)).where(runs.c.id.in_(newest)))
    ]
