"""Schedules, an operator's decisions, and notifications."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

revision = "0003"
down_revision = "0002"


def _create(name: str, owner: str, *columns: SchemaItem) -> None:
    identity = sa.Column("id", sa.Integer, primary_key=True)
    target = sa.ForeignKey(f"vidas_{owner}s.id", ondelete="CASCADE")
    key = sa.Column(f"{owner}_id", sa.Integer, target, nullable=False, index=True)
    op.create_table(f"vidas_{name}", identity, key, *columns, sqlite_autoincrement=True)


def upgrade() -> None:
    _create(
        "schedules",
        "spider",
        sa.Column("stated_at", sa.DateTime, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
        sa.Column("retired_after", sa.Integer),
        sa.UniqueConstraint("spider_id"),
    )
    _create(
        "lapses",
        "spider",
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("after_run", sa.Integer, nullable=False),
        sa.UniqueConstraint("spider_id", "kind"),
    )
    _create(
        "decisions",
        "incident",
        sa.Column("acknowledged_at", sa.DateTime),
        sa.Column("muted_until", sa.DateTime),
        sa.Column("resolution", sa.Text),
        sa.Column("note", sa.Text),
        sa.UniqueConstraint("incident_id"),
    )
    _create("lessons", "incident", sa.Column("data", sa.Text, nullable=False), sa.UniqueConstraint("incident_id"))
    _create(
        "notices",
        "spider",
        sa.Column("incident_id", sa.Integer, sa.ForeignKey("vidas_incidents.id", ondelete="CASCADE"), index=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("is_addressed", sa.Boolean, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
    )
    _create(
        "deliveries",
        "notice",
        sa.Column("recipient", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.DateTime, index=True),
        sa.UniqueConstraint("notice_id", "recipient"),
    )
