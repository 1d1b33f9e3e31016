"""Copying a whole store into an empty one, of either kind."""

from __future__ import annotations

from collections.abc import Iterator

import sqlalchemy as sa

from vidas.store.database import Database, StoreError
from vidas.store.schema import metadata

#: Rows travel in batches that end at either bound.
_ROWS, _BYTES = 1000, 4_000_000


def copy_store(source: Database, target: Database) -> dict[str, int]:
    """Copy every table as it is at one moment, or nothing, and return each one's row count."""
    if source.name == target.name:
        raise StoreError(f"{target.name} is the store to copy from. Name another with --from.")
    source.prepare()
    target.prepare()
    with target.writing() as writer:
        first_rows = (sa.select(1).select_from(table).limit(1) for table in metadata.sorted_tables)
        if any(map(writer.scalar, first_rows)):
            raise StoreError(
                f"The store at {target.name} holds data already. "
                "Copy into an empty database or a new file."
            )
        with source.reading() as reader:
            return {
                table.name: _copy_table(table, reader, writer, target)
                for table in metadata.sorted_tables
            }


def _copy_table(
    table: sa.Table, reader: sa.Connection, writer: sa.Connection, target: Database
) -> int:
    count = 0
    for batch in _batches(table, reader):
        # Or the source, whose transaction is the inner one, would get the blame for an error.
        with target.explaining_errors():
            writer.execute(table.insert(), batch)
        count += len(batch)
    if table.autoincrement_column is not None and (last := _last_id(table, reader)):
        with target.explaining_errors():
            _set_last_id(table, writer, last)
    return count


def _batches(table: sa.Table, reader: sa.Connection) -> Iterator[list[dict[str, object]]]:
    batch, size = [], 0
    rows = table.select().order_by(*table.primary_key).execution_options(yield_per=50)
    for row in reader.execute(rows):
        batch.append(dict(zip(table.columns.keys(), row, strict=True)))
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        if len(batch) >= _ROWS or size >= _BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _last_id(table: sa.Table, connection: sa.Connection) -> int:
    """Return the last id handed out. Its row may be gone, but logs still name it."""
    if connection.dialect.name == "sqlite":
        query = sa.text("SELECT seq FROM sqlite_sequence WHERE name = :name")
        counted = connection.scalar(query, {"name": table.name})
    else:
        counted = connection.scalar(sa.select(sa.func.pg_sequence_last_value(_sequence(table))))
    highest = connection.scalar(sa.select(sa.func.max(table.autoincrement_column)))
    return max(counted or 0, highest or 0)


def _set_last_id(table: sa.Table, connection: sa.Connection, last: int) -> None:
    if connection.dialect.name == "sqlite":
        values = {"name": table.name, "last": last}
        connection.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        connection.execute(sa.select(sa.func.setval(_sequence(table), last)))


def _sequence(table: sa.Table) -> sa.ColumnElement[str]:
    assert table.autoincrement_column is not None
    return sa.func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)
