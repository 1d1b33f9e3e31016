"""Alembic's entry point. `vidas.store.database` hands it a connection in a transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="vidas_version")
context.run_migrations()
