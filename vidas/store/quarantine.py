"""Suspect items, kept out of the feed until the operator decides."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import sqlalchemy as sa

from vidas.safety import scrub
from vidas.store.database import dump, insert, load, now
from vidas.store.records import QuarantineRecord
from vidas.store.schema.watching import quarantine, spiders


def count(connection: sa.Connection, spider: int) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(quarantine.c.spider_id == spider)) or 0


def add(connection: sa.Connection, spider: int, item: str, url: str, reasons: Sequence[str]) -> int:
    values = {"created_at": now(), "url": url, "reasons": dump(reasons), "data": scrub(item)}
    return insert(connection, quarantine, spider_id=spider, **values)


def chosen(*, spider: str | None = None, ids: Sequence[int] = ()) -> sa.ColumnElement[bool]:
    """The items with these ids, or all if there are none; of that spider, or of any."""
    named = quarantine.c.spider_id.in_(sa.select(spiders.c.id).filter_by(name=spider).correlate(None))
    return sa.and_(sa.true() if spider is None else named, quarantine.c.id.in_(ids) if ids else sa.true())


def records(connection: sa.Connection, which: sa.ColumnElement[bool]) -> Iterator[tuple[QuarantineRecord, str]]:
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


def released(connection: sa.Connection, spider: int) -> dict[int, str]:
    which = (quarantine.c.spider_id == spider) & quarantine.c.released_at.is_not(None)
    return {record.id: item for record, item in records(connection, which)}


def discard(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    return connection.execute(quarantine.delete().where(which)).rowcount


def discard_each(connection: sa.Connection, ids: Iterable[int]) -> None:
    if rows := [{"item": item} for item in ids]:
        connection.execute(quarantine.delete().where(quarantine.c.id == sa.bindparam("item")), rows)
