"""Runs, baselines, incidents, repairs and the quarantine."""

from __future__ import annotations

from sqlalchemy import Column, Integer, LargeBinary, Text, UniqueConstraint

from vidas.store.schema.columns import Moment, owner, table, text

spiders = table("vidas_spiders", text("project"), text("name"), UniqueConstraint("project", "name"))

sites = table(
    "vidas_sites",
    owner("spider_id", "vidas_spiders"),
    text("domain"),
    UniqueConstraint("spider_id", "domain"),
)

runs = table(
    "vidas_runs",
    owner("spider_id", "vidas_spiders"),
    Column("started_at", Moment, nullable=False),
    Column("ended_at", Moment),
    text("verdict"),
    text("reason"),
    Column("items", Integer, nullable=False),
    # When a process of the run last showed that it is alive.
    Column("seen_at", Moment, nullable=False, index=True),
    Column("process", Text),  # None for a shared run.
    # JSON: by field, the share of the run's items that had a value for it. None until the run ends.
    Column("fills", Text),
)

baselines = table(
    "vidas_baselines",
    owner("site_id", "vidas_sites"),
    Column("version", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    text("origin"),
    Column("data", Text),  # None after a reset.
    text("samples"),  # The digests of its sample pages, with spaces between.
    UniqueConstraint("site_id", "version"),
)

samples = table(
    "vidas_samples",
    owner("site_id", "vidas_sites"),
    text("digest"),
    text("url"),
    Column("body", LargeBinary, nullable=False),
    UniqueConstraint("site_id", "digest"),
)

incidents = table(
    "vidas_incidents",
    owner("site_id", "vidas_sites"),
    text("cause"),
    Column("opened_at", Moment, nullable=False),
    Column("last_seen_at", Moment, nullable=False),
    Column("closed_at", Moment),
    Column("runs", Integer, nullable=False),
    text("data"),
)

pages = table(
    "vidas_pages",
    owner("incident_id", "vidas_incidents"),
    text("callback"),
    text("url"),
    Column("body", LargeBinary, nullable=False),
)

alarms = table("vidas_alarms", owner("run_id", "vidas_runs"), text("domain"), text("data"))

repairs = table(
    "vidas_repairs",
    owner("incident_id", "vidas_incidents"),
    text("state"),
    Column("created_at", Moment, nullable=False),
    text("data"),
)

touches = table(
    "vidas_touches",
    owner("repair_id", "vidas_repairs"),
    owner("run_id", "vidas_runs"),
    Column("pages", Integer, nullable=False),
    text("data"),
)

quarantine = table(
    "vidas_quarantine",
    owner("spider_id", "vidas_spiders"),
    Column("created_at", Moment, nullable=False),
    Column("released_at", Moment),
    Column("taken_by", Integer),  # The last run that set out to deliver it.
    text("url"),
    text("reasons"),
    text("data"),
)

models = table(
    "vidas_models",
    Column("name", Text, nullable=False, unique=True),
    text("inputs"),
    text("checksum"),
)
