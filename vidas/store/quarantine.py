"""Suspect items, kept out of the feed until the operator decides."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

import sqlalchemy as sa

from vidas.store import runs
from vidas.store.database import dump, insert, load, now
from vidas.store.records import QuarantineRecord
from vidas.store.schema import quarantine, spiders


def count(connection: sa.Connection, spider: int) -> int:
    """Return how many items a spider has in quarantine."""
    query = sa.select(sa.func.count()).where(quarantine.c.spider_id == spider)
    return connection.execute(query).scalar_one()


def sizes(connection: sa.Connection) -> dict[tuple[str, str], int]:
    """Return the number of items by project and spider, for those that have any."""
    key = (spiders.c.project, spiders.c.name)
    query = sa.select(*key, sa.func.count()).select_from(quarantine.join(spiders)).group_by(*key)
    return {(project, name): size for project, name, size in connection.execute(query)}


def add(connection: sa.Connection, spider: int, item: str, url: str, reasons: Sequence[str]) -> int:
    """Keep a packed item and return its id. It is not redacted, as it may yet go into a feed."""
    values = {"created_at": now(connection), "url": url, "reasons": dump(reasons), "data": item}
    return insert(connection, quarantine, spider_id=spider, **values)


def chosen(spider_ids: Collection[int], ids: Sequence[int] = ()) -> sa.ColumnElement[bool]:
    """Return the condition for these spiders' items: those with these ids, or else all."""
    return quarantine.c.spider_id.in_(spider_ids) & (quarantine.c.id.in_(ids) if ids else sa.true())


def page(spider: int, limit: int, offset: int) -> sa.ColumnElement[bool]:
    """Return the condition for one page of a spider's items, oldest first."""
    ids = sa.select(quarantine.c.id).filter_by(spider_id=spider).order_by(quarantine.c.id)
    return quarantine.c.id.in_(ids.limit(limit).offset(offset).correlate(None))


def records(
    connection: sa.Connection, which: sa.ColumnElement[bool]
) -> Iterator[tuple[QuarantineRecord, str]]:
    """Yield the record of each item that matches, with the packed item, oldest first."""
    query = sa.select(quarantine, spiders.c.project, spiders.c.name).join(spiders).where(which)
    for row in connection.execute(query.order_by(quarantine.c.id)):
        record = QuarantineRecord(
            id=row.id,
            project=row.project,
            spider=row.name,
            created_at=row.created_at,
            url=row.url,
            reasons=tuple(load(row.reasons, list[str])),
            released=row.released_at is not None,
        )
        yield record, row.data


def release(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    """Mark the matching items for the spider's next run to deliver, and return how many."""
    return connection.execute(
        quarantine.update().where(which).values(released_at=now(connection))
    ).rowcount


def take_released(connection: sa.Connection, spider: int, run: int) -> dict[int, str]:
    """Return by id the released items that no living run is delivering, and give them to `run`."""
    taken_by = quarantine.c.taken_by
    is_free = taken_by.is_(None) | taken_by.not_in(runs.living(connection))
    which = (quarantine.c.spider_id == spider) & quarantine.c.released_at.is_not(None) & is_free
    taken = {record.id: item for record, item in records(connection, which)}
    connection.execute(quarantine.update().where(which).values(taken_by=run))
    return taken


def discard(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    """Delete the matching items, and return how many."""
    return connection.execute(quarantine.delete().where(which)).rowcount


def discard_each(connection: sa.Connection, ids: Iterable[int]) -> None:
    """Delete the items with these ids, which may be more than one statement can list."""
    if rows := [{"item": item} for item in ids]:
        connection.execute(quarantine.delete().where(quarantine.c.id == sa.bindparam("item")), rows)
