"""The tables as they are today. Changing one takes a migration, and a new `REVISION`."""

from vidas.store.schema import forms, operating, sharing, watching
from vidas.store.schema.columns import metadata

__all__ = ["REVISION", "forms", "metadata", "operating", "sharing", "watching"]

#: The newest migration. Comparing with it spares most processes the import of Alembic.
REVISION = "0004"
