"""Forms, their fields and the clusters of these."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

revision = "0002"
down_revision = "0001"


def _create(name: str, *columns: SchemaItem) -> None:
    op.create_table(f"vidas_{name}", sa.Column("id", sa.Integer, primary_key=True), *columns, sqlite_autoincrement=True)


def _owner(name: str, of: str) -> SchemaItem:
    key = sa.ForeignKey(f"vidas_{of}.id", ondelete="CASCADE")
    return sa.Column(f"{name}_id", sa.Integer, key, nullable=False, index=True)


def _required(**kinds: Any) -> list[SchemaItem]:
    return [sa.Column(name, kind(), nullable=False) for name, kind in kinds.items()]


def upgrade() -> None:
    text, number, time = sa.Text, sa.Integer, sa.DateTime
    _create("form_pages", *_required(digest=text, url=text), sa.UniqueConstraint("digest"))
    _create(
        "forms",
        *_required(site=text, digest=text, wordings=text, first_seen=time, last_seen=time),
        sa.Column("changed_at", time),
        sa.Column("gone_at", time),
        sa.Column("type", text, index=True),
        sa.Column("confidence", sa.Float),
        sa.Column("lessons", number, nullable=False, index=True),
        *_required(data=text),
        sa.UniqueConstraint("site", "digest"),
    )
    op.create_index("ix_vidas_forms_seen", "vidas_forms", ["site", "last_seen"])
    _create("sightings", _owner("form", "forms"), _owner("page", "form_pages"), *_required(digest=text, target=text))
    _create("form_changes", _owner("form", "forms"), *_required(created_at=time, url=text, data=text))
    _create("form_corrections", _owner("form", "forms"), *_required(data=text))
    _create("form_typists", *_required(name=text))
    _create("wordings", *_required(digest=text, label=text, options=text), sa.UniqueConstraint("digest"))
    _create(
        "fields",
        _owner("form", "forms"),
        *_required(number=number),
        sa.Column("wording_id", number, sa.ForeignKey("vidas_wordings.id"), nullable=False),
        *_required(kind=text, name=text),
        sa.Column("label", text),
        sa.Column("type", text),
        sa.Column("confidence", sa.Float),
        sa.Column("doubt", sa.Float, index=True),
        sa.Column("candidates", text),
    )
    op.create_index("ix_vidas_fields_wording", "vidas_fields", ["wording_id", "form_id"])
    op.create_table("vidas_postings", sa.Column("key", text, primary_key=True), *_required(entries=sa.LargeBinary))
    _create("clusterings", *_required(created_at=time, ready=sa.Boolean, size=number, inserted=number, data=text))
    op.create_table(
        "vidas_members",
        sa.Column("clustering_id", number, primary_key=True),
        sa.Column("wording_id", number, primary_key=True),
        *_required(centroid_id=number, inserted=sa.Boolean),
    )
    op.create_index("ix_vidas_members_centroid", "vidas_members", ["clustering_id", "centroid_id", "wording_id"])
