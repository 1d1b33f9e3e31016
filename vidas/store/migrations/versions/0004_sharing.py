"""The workers that share a run."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _owner(name: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"vidas_{name}s.id", ondelete="CASCADE")
    return sa.Column(f"{name}_id", sa.Integer, key, nullable=False, index=True)


def upgrade() -> None:
    op.create_table(
        "vidas_workers",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("run"),
        sa.Column("arguments", sa.Text, nullable=False),
        sa.Column("seen_at", sa.DateTime, nullable=False),
        sa.Column("items", sa.Integer, nullable=False),
        sa.Column("turn", sa.Integer),
        sa.Column("part", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "vidas_offers",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("worker"),
        sa.Column("domain", sa.Text, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
