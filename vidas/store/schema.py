"""The tables as they are today. Changing one takes a migration, and a new `REVISION`."""

from __future__ import annotations

from sqlalchemy import (
    Column,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem

#: The newest migration. Comparing with it spares most processes the import of Alembic.
REVISION = "0001"

metadata = MetaData()


def _table(name: str, *columns: SchemaItem) -> Table:
    """Ids appear in commands and logs, so SQLite must not reuse them."""
    return Table(name, metadata, Column("id", Integer, primary_key=True), *columns, sqlite_autoincrement=True)


def _owner(name: str, table: str) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, index=True)


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)


# Times are in UTC, without a zone. A column named "data" holds JSON.

spiders = _table("vidas_spiders", _text("project"), _text("name"), UniqueConstraint("project", "name"))

sites = _table(
    "vidas_sites", _owner("spider_id", "vidas_spiders"), _text("domain"), UniqueConstraint("spider_id", "domain")
)

runs = _table(
    "vidas_runs",
    _owner("spider_id", "vidas_spiders"),
    Column("started_at", DateTime, nullable=False),
    Column("ended_at", DateTime),
    _text("verdict"),
    _text("reason"),
    Column("items", Integer, nullable=False),
)

baselines = _table(
    "vidas_baselines",
    _owner("site_id", "vidas_sites"),
    Column("version", Integer, nullable=False),
    Column("created_at", DateTime, nullable=False),
    _text("origin"),
    Column("data", Text),  # None after a reset.
    _text("samples"),  # The digests of its sample pages, with spaces between.
    UniqueConstraint("site_id", "version"),
)

samples = _table(
    "vidas_samples",
    _owner("site_id", "vidas_sites"),
    _text("digest"),
    _text("url"),
    Column("body", LargeBinary, nullable=False),
    UniqueConstraint("site_id", "digest"),
)

incidents = _table(
    "vidas_incidents",
    _owner("site_id", "vidas_sites"),
    _text("cause"),
    Column("opened_at", DateTime, nullable=False),
    Column("last_seen_at", DateTime, nullable=False),
    Column("closed_at", DateTime),
    Column("runs", Integer, nullable=False),
    _text("data"),
)

pages = _table(
    "vidas_pages",
    _owner("incident_id", "vidas_incidents"),
    _text("callback"),
    _text("url"),
    Column("body", LargeBinary, nullable=False),
)

alarms = _table("vidas_alarms", _owner("run_id", "vidas_runs"), _text("domain"), _text("data"))

repairs = _table(
    "vidas_repairs",
    _owner("incident_id", "vidas_incidents"),
    _text("state"),
    Column("created_at", DateTime, nullable=False),
    _text("data"),
)

touches = _table(
    "vidas_touches",
    _owner("repair_id", "vidas_repairs"),
    _owner("run_id", "vidas_runs"),
    Column("pages", Integer, nullable=False),
    _text("data"),
)

quarantine = _table(
    "vidas_quarantine",
    _owner("spider_id", "vidas_spiders"),
    Column("created_at", DateTime, nullable=False),
    Column("released_at", DateTime),
    _text("url"),
    _text("reasons"),
    _text("data"),
)

models = _table("vidas_models", Column("name", Text, nullable=False, unique=True), _text("inputs"), _text("checksum"))
