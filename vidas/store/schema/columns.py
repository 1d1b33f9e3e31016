"""What all tables have in common. Times are in UTC, without a zone. A column named "data" holds JSON."""

from __future__ import annotations

from sqlalchemy import Column, ForeignKey, Integer, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem

metadata = MetaData()


def table(name: str, *columns: SchemaItem) -> Table:
    """Ids appear in commands and logs, so SQLite must not reuse them."""
    return Table(name, metadata, Column("id", Integer, primary_key=True), *columns, sqlite_autoincrement=True)


def owner(name: str, of: str) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{of}.id", ondelete="CASCADE"), nullable=False, index=True)


def text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)
