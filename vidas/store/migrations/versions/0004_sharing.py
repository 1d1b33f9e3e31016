"""The workers that share a run."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
