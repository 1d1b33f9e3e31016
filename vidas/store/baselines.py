"""A site's baselines, version by version, and their sample pages."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise, zip_longest

import sqlalchemy as sa

from vidas.monitor.baseline import Baseline, PageOutput, Sample
from vidas.monitor.baseline_changes import describe_changes
from vidas.safety import scrub
from vidas.store.database import dump, insert, keep_newest, load, now
from vidas.store.records import BaselineRecord
from vidas.store.schema import baselines, samples, sites, spiders

VERSIONS_KEPT = 10
#: Besides, the version before each of this many of the operator's decisions is kept, to undo it.
_DECISIONS_KEPT = 5


def newest_version(connection: sa.Connection, site: int) -> int:
    """Return the number of the site's newest baseline, or 0 if it has none."""
    newest = sa.select(sa.func.max(baselines.c.version)).where(baselines.c.site_id == site)
    return connection.scalar(newest) or 0


def get(connection: sa.Connection, site: int, version: int) -> Baseline | None:
    """Return a version of a site's baseline, or None if it is not there or is a reset."""
    data = connection.scalar(sa.select(baselines.c.data).filter_by(site_id=site, version=version))
    # An older vidas redacted less. Its values are to be compared with those of today's rule.
    return load(data, Baseline).redacted() if data else None


def samples_of(connection: sa.Connection, site: int, baseline: Baseline) -> dict[str, Sample]:
    """Return the baseline's sample pages, by digest."""
    rows = connection.execute(
        samples.select().where(samples.c.site_id == site, samples.c.digest.in_(baseline.samples))
    )
    return {
        row.digest: Sample(
            scrub(row.url), bytes(row.body), load(row.output, PageOutput) if row.output else None
        )
        for row in rows
    }


def add(
    connection: sa.Connection,
    site: int,
    baseline: Baseline | None,
    origin: str,
    pages: Mapping[str, Sample] | None = None,
) -> int:
    """Make `baseline` the site's newest version, and return its number. None is a reset.

    `pages` are by digest. Those that the baseline refers to are kept.
    """
    version, digests = newest_version(connection, site) + 1, baseline.samples if baseline else set()
    insert(
        connection,
        baselines,
        site_id=site,
        version=version,
        created_at=now(connection),
        origin=origin,
        data=dump(baseline) if baseline else None,
        samples=" ".join(sorted(digests)),
    )
    is_spared = baselines.c.version.in_(_before_decisions(connection, site))
    keep_newest(connection, baselines, VERSIONS_KEPT, baselines.c.site_id == site, ~is_spared)
    stored = set(connection.scalars(sa.select(samples.c.digest).filter_by(site_id=site)))
    for digest, page in (pages or {}).items():
        key, output = {"site_id": site, "digest": digest}, page.output and dump(page.output)
        if digest in digests and digest not in stored:
            insert(connection, samples, url=page.url, body=page.body, output=output, **key)
        elif digest in digests and output:  # An edited spider reads the same page in a new way.
            connection.execute(samples.update().filter_by(**key).values(output=output))
    used = connection.scalars(sa.select(baselines.c.samples).filter_by(site_id=site))
    unused = samples.c.digest.in_(stored.difference(" ".join(used).split()))
    connection.execute(samples.delete().where(samples.c.site_id == site, unused))
    return version


def _before_decisions(connection: sa.Connection, site: int) -> list[int]:
    """Return the versions that the operator's latest decisions have replaced."""
    versions = connection.execute(
        sa.select(baselines.c.version, baselines.c.origin)
        .filter_by(site_id=site)
        .order_by(baselines.c.version.desc())
    )
    # The decision itself may have dropped out, which leaves a gap above the version before it.
    replaced = [
        older.version
        for newer, older in pairwise(versions)
        if newer.version > older.version + 1 or not newer.origin.startswith("run ")
    ]
    return replaced[:_DECISIONS_KEPT]


def records(connection: sa.Connection, site: int) -> list[BaselineRecord]:
    """Return the versions of a site's baseline, newest first."""
    query = (
        sa.select(baselines, sites.c.domain, spiders.c.project, spiders.c.name)
        .select_from(baselines.join(sites).join(spiders))
        .where(sites.c.id == site)
        .order_by(baselines.c.version.desc())
    )
    rows, found = connection.execute(query).all(), list[BaselineRecord]()
    loaded = [load(row.data, Baseline) if row.data else Baseline(provisional=False) for row in rows]
    for row, baseline, earlier in zip_longest(rows, loaded, loaded[1:]):
        fields = {field for profile in baseline.profiles.values() for field in profile.fields}
        record = BaselineRecord(
            project=row.project,
            spider=row.name,
            site=row.domain,
            version=row.version,
            current=not found,
            created_at=row.created_at,
            origin=row.origin,
            provisional=baseline.provisional,
            fields=tuple(sorted(fields)),
            queries=tuple(str(known.query) for its in baseline.queries.values() for known in its),
            changes=tuple(describe_changes(earlier, baseline)) if earlier and row.data else (),
        )
        found.append(record)
    return found
