"""Suspect items, kept out of the feed until the operator decides."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

import sqlalchemy as sa

from vidas.store import runs
from vidas.store.database import dump, insert, load, now
from vidas.store.records import QuarantineRecord
from vidas.store.schema import quarantine, spiders


def count(connection: sa.Connection, spider: int) -> int:
    return (
        connection.scalar(sa.select(sa.func.count()).where(quarantine.c.spider_id == spider)) or 0
    )


def sizes(connection: sa.Connection) -> dict[tuple[str, str], int]:
    """By project and spider, for those that have any item there."""
    key = (spiders.c.project, spiders.c.name)
    query = sa.select(*key, sa.func.count()).select_from(quarantine.join(spiders)).group_by(*key)
    return {(project, name): size for project, name, size in connection.execute(query)}


def add(connection: sa.Connection, spider: int, item: str, url: str, reasons: Sequence[str]) -> int:
    """Keep a packed item and return its id. It is not redacted, as it may yet go into a feed."""
    values = {"created_at": now(), "url": url, "reasons": dump(reasons), "data": item}
    return insert(connection, quarantine, spider_id=spider, **values)


def chosen(spider_ids: Collection[int], ids: Sequence[int] = ()) -> sa.ColumnElement[bool]:
    """Of these spiders' items, those with these ids, or all if there are none."""
    return quarantine.c.spider_id.in_(spider_ids) & (quarantine.c.id.in_(ids) if ids else sa.true())


def page(spider: int, limit: int, offset: int) -> sa.ColumnElement[bool]:
    """Chooses some of a spider's items in quarantine, oldest first."""
    ids = (
        sa.select(quarantine.c.id)
        .filter_by(spider_id=spider)
        .order_by(quarantine.c.id)
        .limit(limit)
        .offset(offset)
    )
    return quarantine.c.id.in_(ids.correlate(None))


def records(
    connection: sa.Connection, which: sa.ColumnElement[bool]
) -> Iterator[tuple[QuarantineRecord, str]]:
    """Each with its packed item, oldest first."""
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
    return connection.execute(quarantine.update().where(which).values(released_at=now())).rowcount


def take_released(connection: sa.Connection, spider: int, run: int) -> dict[int, str]:
    """The released items that no living run is delivering, by id. From now on, `run` is."""
    is_free = quarantine.c.taken_by.is_(None) | quarantine.c.taken_by.not_in(
        runs.living(connection)
    )
    which = (quarantine.c.spider_id == spider) & quarantine.c.released_at.is_not(None) & is_free
    taken = {record.id: item for record, item in records(connection, which)}
    connection.execute(quarantine.update().where(which).values(taken_by=run))
    return taken


def discard(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    return connection.execute(quarantine.delete().where(which)).rowcount


def discard_each(connection: sa.Connection, ids: Iterable[int]) -> None:
    if rows := [{"item": item} for item in ids]:
        connection.execute(quarantine.delete().where(quarantine.c.id == sa.bindparam("item")), rows)
