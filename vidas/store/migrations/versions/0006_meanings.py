"""The subjects of forms, the meanings of their fields, and which fields have changed."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("vidas_forms", sa.Column("subject", sa.Text))
    op.add_column("vidas_forms", sa.Column("meanings", sa.Text))
    op.add_column("vidas_forms", sa.Column("newest_id", sa.Integer))
    op.add_column("vidas_fields", sa.Column("meaning_id", sa.Integer))
    op.add_column("vidas_fields", sa.Column("change", sa.Text))
    op.create_index("ix_vidas_forms_subject", "vidas_forms", ["subject", "id"])
    op.create_index("ix_vidas_fields_meaning", "vidas_fields", ["meaning_id", "form_id"])
    # The forms get their meanings when they are next classified.
    op.execute("UPDATE vidas_forms SET lessons = -1, newest_id = (SELECT max(id) FROM vidas_forms)")
