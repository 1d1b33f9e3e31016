"""Finding who else runs the selector that a repair is to be pasted over."""

from __future__ import annotations

from collections.abc import Sequence

import sqlalchemy as sa

from vidas.documents.query import Expression
from vidas.services.patches import Paste, place_of
from vidas.store import baselines, repairs, spiders
from vidas.store.records import RepairRecord


def pastes_for(connection: sa.Connection, records: Sequence[RepairRecord]) -> list[Paste]:
    """Return each repair with the spiders that run its selector on a site that has none of them."""
    stored = [(record, repairs.get(connection, record.id)) for record in records]
    expressions = {repair.query.expression for _, repair in stored}
    sites = spiders.find_sites(connection)
    running = {site: _places_run(connection, site.id, expressions) for site in sites}
    places = [(place_of(repair.source, e := repair.query.expression), e) for _, repair in stored]
    mended = {(r.spider, r.site, place) for r, place in zip(records, places, strict=True)}
    pastes = []
    for (record, repair), place in zip(stored, places, strict=True):
        others = {
            site.spider
            for site in sites
            if site.project == record.project
            and place in running[site]
            and (site.spider, site.domain, place) not in mended
        }
        pastes.append(Paste(repair, record.spider, tuple(sorted(others))))
    return pastes


def _places_run(
    connection: sa.Connection, site: int, expressions: set[Expression]
) -> set[tuple[str, Expression]]:
    """Return those of the expressions that ran on a site, each after where it is written."""
    baseline = baselines.get(connection, site, baselines.newest_version(connection, site))
    return {
        (place_of(known.source, known.query.expression), known.query.expression)
        for queries in (baseline.queries.values() if baseline else ())
        for known in queries
        if known.query.expression in expressions
    }
