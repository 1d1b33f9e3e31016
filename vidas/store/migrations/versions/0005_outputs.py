"""What a sample page's callback yielded."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("vidas_samples", sa.Column("output", sa.Text))
