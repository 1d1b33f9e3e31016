"""Schedules, an operator's decisions, and notifications."""

from __future__ import annotations

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Text, UniqueConstraint

from vidas.store.schema.columns import Moment, owner, table, text

schedules = table(
    "vidas_schedules",
    owner("spider_id", "vidas_spiders"),
    Column("stated_at", Moment, nullable=False),
    text("data"),
    # The id of the spider's last run when it was retired, or 0. Only later runs count.
    Column("retired_after", Integer),
    UniqueConstraint("spider_id"),
)

lapses = table(
    "vidas_lapses",
    owner("spider_id", "vidas_spiders"),
    text("kind"),
    # The newest lapse of this kind that was reported, by the id of the run before it, or 0.
    Column("after_run", Integer, nullable=False),
    UniqueConstraint("spider_id", "kind"),
)

decisions = table(
    "vidas_decisions",
    owner("incident_id", "vidas_incidents"),
    Column("acknowledged_at", Moment),
    Column("muted_until", Moment),
    Column("resolution", Text),
    Column("note", Text),
    UniqueConstraint("incident_id"),
)

lessons = table(
    "vidas_lessons",
    owner("incident_id", "vidas_incidents"),
    text("data"),
    UniqueConstraint("incident_id"),
)

notices = table(
    "vidas_notices",
    owner("spider_id", "vidas_spiders"),
    Column(
        "incident_id", Integer, ForeignKey("vidas_incidents.id", ondelete="CASCADE"), index=True
    ),  # Or a lapse.
    Column("created_at", Moment, nullable=False),
    Column("is_addressed", Boolean, nullable=False),
    text("kind"),
)

deliveries = table(
    "vidas_deliveries",
    owner("notice_id", "vidas_notices"),
    text("recipient"),  # A slow hash of the address, which holds secrets.
    Column("attempts", Integer, nullable=False),
    # When it may next be tried. None once it is sent or given up.
    Column("due_at", Moment, index=True),
    UniqueConstraint("notice_id", "recipient"),
)
