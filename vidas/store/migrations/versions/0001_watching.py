"""Runs, baselines, incidents, repairs and the quarantine."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

revision = "0001"
down_revision = None


def _create(name: str, *columns: SchemaItem, owners: tuple[str, ...] = (), unique: tuple[str, ...] = ()) -> None:
    keys = [
        sa.Column(
            f"{owner}_id",
            sa.Integer,
            sa.ForeignKey(f"vidas_{owner}s.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        )
        for owner in owners
    ]
    constraints = [sa.UniqueConstraint(*unique)] if unique else []
    identity = sa.Column("id", sa.Integer, primary_key=True)
    op.create_table(f"vidas_{name}", identity, *keys, *columns, *constraints, sqlite_autoincrement=True)


def _required(**kinds: type[sa.Text | sa.Integer | sa.DateTime | sa.LargeBinary]) -> list[SchemaItem]:
    return [sa.Column(name, kind(), nullable=False) for name, kind in kinds.items()]


def upgrade() -> None:
    text, number, time = sa.Text, sa.Integer, sa.DateTime
    _create("spiders", *_required(project=text, name=text), unique=("project", "name"))
    _create("sites", *_required(domain=text), owners=("spider",), unique=("spider_id", "domain"))
    _create(
        "runs",
        *_required(started_at=time, verdict=text, reason=text, items=number),
        sa.Column("seen_at", time, nullable=False, index=True),
        sa.Column("process", text),
        sa.Column("fills", text),
        sa.Column("ended_at", time),
        owners=("spider",),
    )
    _create(
        "baselines",
        *_required(version=number, created_at=time, origin=text, samples=text),
        sa.Column("data", text),
        owners=("site",),
        unique=("site_id", "version"),
    )
    _create(
        "samples",
        *_required(digest=text, url=text, body=sa.LargeBinary),
        owners=("site",),
        unique=("site_id", "digest"),
    )
    _create(
        "incidents",
        *_required(cause=text, opened_at=time, last_seen_at=time, runs=number, data=text),
        sa.Column("closed_at", time),
        owners=("site",),
    )
    _create("pages", *_required(callback=text, url=text, body=sa.LargeBinary), owners=("incident",))
    _create("alarms", *_required(domain=text, data=text), owners=("run",))
    _create("repairs", *_required(state=text, created_at=time, data=text), owners=("incident",))
    _create("touches", *_required(pages=number, data=text), owners=("repair", "run"))
    _create(
        "quarantine",
        *_required(created_at=time, url=text, reasons=text, data=text),
        sa.Column("released_at", time),
        sa.Column("taken_by", number),
        owners=("spider",),
    )
    _create("models", *_required(name=text, inputs=text, checksum=text), unique=("name",))
