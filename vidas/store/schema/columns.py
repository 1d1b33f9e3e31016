"""What all tables have in common. A column named "data" holds JSON."""

from __future__ import annotations

from datetime import UTC, datetime

from sqlalchemy import (
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)
from sqlalchemy.schema import SchemaItem

metadata = MetaData()


class Moment(TypeDecorator[datetime]):
    """A time, stored in UTC without a zone, since SQLite keeps none."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def table(name: str, *columns: SchemaItem) -> Table:
    """Ids appear in commands and logs, so SQLite must not reuse them."""
    return Table(
        name, metadata, Column("id", Integer, primary_key=True), *columns, sqlite_autoincrement=True
    )


def owner(name: str, of: str) -> Column[int]:
    return Column(
        name, Integer, ForeignKey(f"{of}.id", ondelete="CASCADE"), nullable=False, index=True
    )


def text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)
