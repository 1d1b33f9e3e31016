"""Opening the store, bringing its tables up to date, and its transactions."""

from __future__ import annotations

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from vidas.errors import VidasError
from vidas.store.schema import REVISION

T = TypeVar("T")

#: How many seconds to wait for a store that is locked, or for a server that has gone away.
_PATIENCE = 30
#: PostgreSQL's advisory lock under which writers take turns, as they do in SQLite. It spells "vidas".
_WRITE_LOCK = 0x7669646173
#: libpq's own defaults wait for a host that has vanished for hours, or for ever.
_TIMEOUTS = {
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
#: Alembic keeps the migration in progress in globals, whichever store it is for.
_MIGRATING = threading.Lock()
_REVISION = sa.text("SELECT version_num FROM vidas_version")

_DAMAGED = "Restore it from a backup, or move it away to start anew."
#: By SQLite's name for an error, or by PostgreSQL's code.
_ADVICE: dict[str | None, str] = {
    **dict.fromkeys(
        ("SQLITE_BUSY", "55P03"), "Another process is holding it: let that finish, or stop it."
    ),
    **dict.fromkeys(("SQLITE_FULL", "53100"), "Free some space on its disk."),
    **dict.fromkeys(("SQLITE_CORRUPT", "SQLITE_NOTADB"), _DAMAGED),
    **dict.fromkeys(
        ("SQLITE_READONLY", "SQLITE_CANTOPEN"), "Make it and its folder writable, or set VIDAS_DIR."
    ),
    "SQLITE_IOERR": "Check its disk, and the space left on it.",
    None: "Check the server, and the store's URL.",  # It was not reached, or refused the user.
    "42501": "Grant the user CREATE on the schema, and the use of the vidas_ tables.",
}


class StoreError(VidasError):
    pass


class NoStoreError(StoreError):
    pass


class _Interrupted(StoreError):
    """The connection broke before the commit was sent, so the transaction has left nothing behind."""


class Database:
    def __init__(self, url: str | Path) -> None:
        """`url` is a database's URL or the path of a SQLite file. Nothing is opened yet."""
        self._url = _parse(url)
        self.file = (
            Path(self._url.database)
            if self._url.drivername == "sqlite" and self._url.database
            else None
        )
        shown = self._url.set(drivername=self._url.get_backend_name(), query={})
        self.name = str(self.file) if self.file else shown.render_as_string(hide_password=True)
        timeouts = {name: value for name, value in _TIMEOUTS.items() if name not in self._url.query}
        arguments: dict[str, Any] = (
            {"timeout": _PATIENCE, "isolation_level": None} if self.file else timeouts
        )
        # With no pool, any thread may use it and nothing stays open during a long crawl.
        self._engine = sa.create_engine(
            self._url, poolclass=sa.NullPool, connect_args=arguments, hide_parameters=True
        )
        self._is_prepared = False
        self._down_since: float | None = None

    def exists(self) -> bool:
        if self.file or self._is_prepared:
            return self.file is None or self.file.exists()
        with self.reading() as connection:
            return self._revision(connection) is not None

    def require(self, advice: str) -> None:
        """Refuse a store that is not there: a mistyped folder must not look like a quiet night."""
        if not self.exists():
            raise NoStoreError(f"There is no store at {self.name}. {advice}")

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
            revision = self._revision(connection)
        if revision != REVISION:
            # SQLite alters a table by dropping it for a copy, which foreign keys would pass on to its dependants.
            with self._transaction(
                ["BEGIN IMMEDIATE"] if self.file else _turn_to_write()
            ) as connection:
                revision = self._revision(connection)
                _migrate(connection)
        self._is_prepared = True
        return revision is None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A transaction that sees the store as it was at one moment."""
        snapshot = [
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
            f"SET LOCAL lock_timeout = '{_PATIENCE}s'",
        ]
        with self._transaction(["BEGIN"] if self.file else snapshot) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is the store's only writer."""
        opening = ["PRAGMA foreign_keys = ON", "BEGIN IMMEDIATE"] if self.file else _turn_to_write()
        with self._transaction(opening) as connection:
            if self._is_prepared:  # A newer vidas may have migrated it since.
                self._check(connection.scalar(_REVISION))
            yield connection

    def write(self, work: Callable[[sa.Connection], T]) -> T:
        """Do `work` as `writing` would, but start it again if the server goes away in the middle of it."""
        for _ in range(2):
            with suppress(_Interrupted), self.writing() as connection:
                return work(connection)
        with self.writing() as connection:
            return work(connection)

    @contextmanager
    def explaining_errors(self, *, may_have_committed: bool = False) -> Iterator[None]:
        """Turns the driver's errors into a `StoreError` about this store."""
        try:
            yield
        except sa.exc.DBAPIError as error:
            kind = (
                _Interrupted
                if error.connection_invalidated and not may_have_committed
                else StoreError
            )
            raise kind(
                f"The store at {self.name} cannot be used: {_explain(error.orig)}"
            ) from error

    @contextmanager
    def _transaction(self, opening: list[str]) -> Iterator[sa.Connection]:
        with self.explaining_errors(), self._connect() as connection:
            for statement in opening:
                connection.exec_driver_sql(statement)
            yield connection
            with self.explaining_errors(may_have_committed=True):
                connection.commit()

    def _connect(self) -> sa.Connection:
        """A server that has answered before may only be restarting. The patience is for the whole of its absence."""
        while True:
            try:
                connection = self._engine.connect()
            except sa.exc.OperationalError:
                self._down_since = since = self._down_since or time.monotonic()
                if self.file or not self._is_prepared or time.monotonic() - since > _PATIENCE:
                    raise
                time.sleep(0.25)
            else:
                self._down_since = None
                return connection

    def _revision(self, connection: sa.Connection) -> str | None:
        return (
            self._check(connection.scalar(_REVISION))
            if sa.inspect(connection).has_table("vidas_version")
            else None
        )

    def _check(self, revision: str | None) -> str | None:
        if revision and revision > REVISION:
            raise StoreError(
                f"The store at {self.name} was written by a newer vidas. Upgrade vidas to use it."
            )
        return revision


def _turn_to_write() -> list[str]:
    return [
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",  # So as to see what the writer before has committed.
        f"SET LOCAL lock_timeout = '{_PATIENCE}s'",
        # A writer whose machine has vanished must not keep the others waiting for hours.
        "SET LOCAL idle_in_transaction_session_timeout = '10min'",
        f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})",
    ]


def _explain(error: BaseException | None) -> str:
    code = getattr(
        error, "sqlstate", "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    )
    cause = (
        str(error).strip().partition("\n")[0].rstrip(".")
    )  # PostgreSQL's further lines may quote a row.
    return f"{cause}. {_ADVICE.get(code, 'Mend it, or set VIDAS_DIR or VIDAS_STORE.')}"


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
        raise StoreError(
            f"VIDAS_STORE names {parsed.drivername!r}, with no store that vidas can keep; {advice}"
        )
    return parsed


def _migrate(connection: sa.Connection, revision: str = "head") -> None:
    from alembic import command, config

    logging.getLogger("alembic").setLevel(logging.WARNING)
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option(
        "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
    )
    with _MIGRATING:
        command.upgrade(settings, revision)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def dump(value: object) -> str:
    """Return `value` as JSON in ASCII, which any database takes whatever was scraped."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def load(text: str, kind: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(text), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise StoreError(f"The store holds a damaged record: {error}. {_DAMAGED}") from error


def insert(connection: sa.Connection, table: sa.Table, **values: Any) -> int:
    return int(connection.execute(table.insert().values(values).returning(table.c.id)).scalar_one())


def find_or_insert(connection: sa.Connection, table: sa.Table, **values: Any) -> int:
    found = connection.scalar(sa.select(table.c.id).filter_by(**values))
    return insert(connection, table, **values) if found is None else int(found)


def keep_newest(
    connection: sa.Connection, table: sa.Table, count: int, *where: sa.ColumnElement[bool]
) -> None:
    newest = sa.select(table.c.id).where(*where).order_by(table.c.id.desc()).limit(count)
    connection.execute(table.delete().where(*where, table.c.id.not_in(newest.correlate(None))))
