"""Looking at a whole store, whatever its tables."""

import sqlalchemy as sa

from vidas.store.database import Database
from vidas.store.schema import metadata


def contents(store):
    """Each table's rows. `store` is a URL or the path of a SQLite file."""
    with Database(store).reading() as connection:
        return {
            table.name: [
                dict(row._mapping)
                for row in connection.execute(table.select().order_by(*table.primary_key))
            ]
            for table in metadata.sorted_tables
        }


def assert_whole(project):
    """The database's own checks pass, and the commands can read all that it holds."""
    with Database(project.store or project.state / "vidas.sqlite3").reading() as connection:
        if connection.dialect.name == "sqlite":
            assert connection.scalar(sa.text("PRAGMA integrity_check")) == "ok"
            assert connection.execute(sa.text("PRAGMA foreign_key_check")).all() == []
    for command in (
        ["status"],
        ["baselines"],
        ["incidents", "--all"],
        ["repairs", "--all"],
        ["quarantine"],
    ):
        assert isinstance(project.ask(*command), list)
