"""Opening the store, bringing its tables up to date, and its transactions."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from vidas.errors import VidasError
from vidas.safety import scrub
from vidas.store.schema import REVISION

T = TypeVar("T")

#: How many seconds to wait for a store that is locked or does not answer.
_PATIENCE = 10
#: PostgreSQL's advisory lock under which writers take turns, as they do in SQLite. It spells "vidas".
_WRITE_LOCK = 0x7669646173


class StoreError(VidasError):
    pass


class Database:
    def __init__(self, url: str | Path) -> None:
        """`url` is a database's URL or the path of a SQLite file. Nothing is opened yet."""
        self._url = _parse(url)
        self.file = Path(self._url.database) if self._url.drivername == "sqlite" and self._url.database else None
        self.name = str(self.file) if self.file else self._url.set(query={}).render_as_string(hide_password=True)
        # With no pool, any thread may use it and nothing stays open during a long crawl.
        arguments = {"timeout": _PATIENCE, "isolation_level": None} if self.file else {"connect_timeout": _PATIENCE}
        self._engine = sa.create_engine(self._url, poolclass=sa.NullPool, connect_args=arguments, hide_parameters=True)

    def prepare(self) -> bool:
        """Create or migrate the tables. Returns whether the store is new."""
        if self.file:
            try:
                self.file.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise StoreError(
                    f"Cannot make the folder {self.file.parent}: {error.strerror}. Set VIDAS_DIR."
                ) from error
        with self.reading() as connection:
            if _revision(connection) == REVISION:
                return False
        with self.writing() as connection:
            revision = _revision(connection)
            if revision and revision > REVISION:
                raise StoreError(f"The store at {self.name} was written by a newer vidas. Upgrade vidas to use it.")
            _migrate(connection)
        return revision is None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._transaction("BEGIN", None) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self._transaction("BEGIN IMMEDIATE", f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})") as connection:
            yield connection

    @contextmanager
    def _transaction(self, sqlite: str, postgresql: str | None) -> Iterator[sa.Connection]:
        opening = (
            ["PRAGMA foreign_keys = ON", sqlite] if self.file else [f"SET lock_timeout = '{_PATIENCE}s'", postgresql]
        )
        try:
            with self._engine.begin() as connection:
                for statement in filter(None, opening):
                    connection.exec_driver_sql(statement)
                yield connection
        except sa.exc.DBAPIError as error:
            cause = " ".join(str(error.orig).split())
            raise StoreError(
                f"The store at {self.name} cannot be used: {cause}. Mend it, or set VIDAS_DIR or VIDAS_STORE."
            ) from error


def _parse(url: str | Path) -> sa.URL:
    if isinstance(url, Path):
        return sa.URL.create("sqlite", database=str(url))
    advice = "use postgresql://user@host/database or sqlite:///path"
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise StoreError(f"VIDAS_STORE is not a database URL; {advice}") from None
    if parsed.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.drivername != "sqlite" or parsed.database in (None, "", ":memory:"):
        raise StoreError(f"VIDAS_STORE names {parsed.drivername!r}, with no store that vidas can keep; {advice}")
    return parsed


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("vidas_version"):
        return None
    return connection.scalar(sa.text("SELECT version_num FROM vidas_version"))  # type: ignore[no-any-return]


def _migrate(connection: sa.Connection) -> None:
    from alembic import command, config

    logging.getLogger("alembic").setLevel(logging.WARNING)
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(settings, "head")


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def dump(value: object) -> str:
    """JSON in ASCII, which any database takes whatever was scraped, and with no credentials in its addresses."""
    return scrub(json.dumps(msgspec.to_builtins(value), separators=(",", ":")))


def load(text: str, kind: type[T]) -> T:
    return msgspec.convert(json.loads(text), kind)


def insert(connection: sa.Connection, table: sa.Table, **values: Any) -> int:
    return int(connection.execute(table.insert().values(values).returning(table.c.id)).scalar_one())


def find_or_insert(connection: sa.Connection, table: sa.Table, **values: Any) -> int:
    found = connection.scalar(sa.select(table.c.id).filter_by(**values))
    return insert(connection, table, **values) if found is None else int(found)


def keep_newest(connection: sa.Connection, table: sa.Table, count: int, *where: sa.ColumnElement[bool]) -> None:
    newest = sa.select(table.c.id).where(*where).order_by(table.c.id.desc()).limit(count)
    connection.execute(table.delete().where(*where, table.c.id.not_in(newest.correlate(None))))
