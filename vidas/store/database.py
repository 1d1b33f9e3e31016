"""Opening the store, bringing its tables up to date, its transactions and its clock."""

from __future__ import annotations

import json
import logging
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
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
#: PostgreSQL's advisory lock, under which writers take turns as in SQLite. It spells "vidas".
_WRITE_LOCK = 0x7669646173
#: What PostgreSQL is connected with, unless the URL says otherwise.
_CONNECTION: dict[str, str | None] = {
    # PgBouncer may give each transaction another server, which lacks what was prepared.
    "prepare_threshold": None,
    "client_encoding": "utf8",
    # libpq's own defaults wait for a host that has vanished for hours, or for ever.
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
#: The encodings of a database that can hold any text. SQL_ASCII takes bytes as they come.
_ENCODINGS = ("UTF8", "SQL_ASCII")
_SECOND_AT = re.compile(r"://[^/:]*:[^@]*@[^=]*@")
#: Alembic keeps the migration in progress in globals, whichever store it is for.
_MIGRATING = threading.Lock()
_REVISION = sa.text("SELECT version_num FROM vidas_version")

_DAMAGED = "Restore it from a backup, or move it away to start anew."
_LOCKED = "Another process is holding it: let that finish, or stop it."
_READ_ONLY = "Make it and its folder writable, or set VIDAS_DIR."
_NOT_UTF8 = "Make a database with `createdb -E UTF8 -T template0`; `vidas copy` moves a store."
#: By SQLite's name for an error, or by PostgreSQL's code.
_ADVICE: dict[str | None, str] = {
    **dict.fromkeys(("SQLITE_BUSY", "55P03"), _LOCKED),
    **dict.fromkeys(("SQLITE_FULL", "53100"), "Free some space on its disk."),
    **dict.fromkeys(("SQLITE_CORRUPT", "SQLITE_NOTADB"), _DAMAGED),
    **dict.fromkeys(("SQLITE_READONLY", "SQLITE_CANTOPEN"), _READ_ONLY),
    "SQLITE_IOERR": "Check its disk, and the space left on it.",
    None: "Check the server, and the store's URL.",  # It was not reached, or refused the user.
    "22P05": _NOT_UTF8,
    "42501": "Grant the user CREATE on the schema, and the use of the vidas_ tables.",
}


class StoreError(VidasError):
    """The store cannot be used. The message says why, and what to do."""


class NoStoreError(StoreError):
    """There is no store where one was expected."""


class _Interrupted(StoreError):
    """The connection broke before the commit was sent, so nothing was written."""


def system_time() -> datetime:
    """Return the time by the system's clock."""
    return datetime.now(UTC)


class Database:
    """A store in SQLite or PostgreSQL, which any thread may use."""

    def __init__(self, url: str | Path, *, clock: Callable[[], datetime] = system_time) -> None:
        """Name a store by its URL, or by the path of a SQLite file. Nothing is opened yet.

        `clock` gives every time that is stored, or compared with a stored one.
        """
        parsed = _parse(url)
        is_file = parsed.drivername == "sqlite"
        #: None for a store on a server.
        self.file = Path(parsed.database) if is_file and parsed.database else None
        shown = parsed.set(drivername=parsed.get_backend_name(), query={})
        self.name = str(self.file) if self.file else shown.render_as_string(hide_password=True)
        options = {name: value for name, value in _CONNECTION.items() if name not in parsed.query}
        self._engine = sa.create_engine(
            parsed,
            # With no pool, any thread may use it and nothing stays open during a long crawl.
            poolclass=sa.NullPool,
            connect_args={"timeout": _PATIENCE, "isolation_level": None} if is_file else options,
            execution_options={"vidas_clock": clock},
            hide_parameters=True,
        )
        self._is_prepared = False
        self._down_since: float | None = None

    def exists(self) -> bool:
        """Return whether the store has been created."""
        if self.file or self._is_prepared:
            return self.file is None or self.file.exists()
        with self.reading() as connection:
            return self._revision(connection) is not None

    def require(self, advice: str) -> None:
        """Raise if there is no store, as a mistyped folder must not look like a quiet night."""
        if not self.exists():
            raise NoStoreError(f"There is no store at {self.name}. {advice}")

    def prepare(self) -> bool:
        """Create or migrate the tables, and return whether the store is new."""
        if self.file:
            try:
                self.file.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise StoreError(
                    f"Cannot make the folder {self.file.parent}: {error.strerror}. Set VIDAS_DIR."
                ) from error
        with self.reading() as connection:
            revision = self._revision(connection)
            if revision is None and not self.file:
                self._check_encoding(connection)
        if revision != REVISION:
            # Foreign keys stay off: SQLite alters a table by dropping it for a copy, and they
            # would pass that on to its dependants.
            opening = ["BEGIN IMMEDIATE"] if self.file else _turn_to_write()
            with self._transaction(opening) as connection:
                revision = self._revision(connection)
                _migrate(connection)
        self._is_prepared = True
        return revision is None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Open a transaction that sees the store as it was at one moment."""
        snapshot = [
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
            f"SET LOCAL lock_timeout = '{_PATIENCE}s'",
        ]
        with self._transaction(["BEGIN"] if self.file else snapshot) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Open a transaction that is the store's only writer."""
        opening = ["PRAGMA foreign_keys = ON", "BEGIN IMMEDIATE"] if self.file else _turn_to_write()
        with self._transaction(opening) as connection:
            if self._is_prepared:  # A newer vidas may have migrated it since.
                self._check(connection.scalar(_REVISION))
            yield connection

    def read(self, work: Callable[[sa.Connection], T]) -> T:
        """Do `work` within `reading`, and start it again if the server goes away meanwhile."""
        return _with_retries(self.reading, work)

    def write(self, work: Callable[[sa.Connection], T]) -> T:
        """Do `work` within `writing`, and start it again if the server goes away meanwhile."""
        return _with_retries(self.writing, work)

    @contextmanager
    def explaining_errors(self, *, may_have_committed: bool = False) -> Iterator[None]:
        """Turn the driver's errors into a `StoreError` about this store."""
        try:
            yield
        except sa.exc.DBAPIError as error:
            message = f"The store at {self.name} cannot be used: {_explain(error.orig)}"
            if error.connection_invalidated and not may_have_committed:
                raise _Interrupted(message) from error
            raise StoreError(message) from error

    @contextmanager
    def _transaction(self, opening: list[str]) -> Iterator[sa.Connection]:
        with self.explaining_errors(), self._connect() as connection:
            for statement in opening:
                connection.exec_driver_sql(statement)
            yield connection
            with self.explaining_errors(may_have_committed=True):
                connection.commit()

    def _connect(self) -> sa.Connection:
        """Connect, and wait a while for a server that has answered before and may be restarting."""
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
        has_tables = sa.inspect(connection).has_table("vidas_version")
        return self._check(connection.scalar(_REVISION)) if has_tables else None

    def _check_encoding(self, connection: sa.Connection) -> None:
        encoding = connection.scalar(sa.text("SHOW server_encoding"))
        if encoding not in _ENCODINGS:
            raise StoreError(
                f"The database {self.name} is in {encoding}, which cannot hold all text. "
                f"{_NOT_UTF8}"
            )

    def _check(self, revision: str | None) -> str | None:
        if revision and revision > REVISION:
            raise StoreError(
                f"The store at {self.name} was written by a newer vidas. Upgrade vidas to use it."
            )
        return revision


def _with_retries(
    transaction: Callable[[], AbstractContextManager[sa.Connection]],
    work: Callable[[sa.Connection], T],
) -> T:
    for _ in range(2):
        with suppress(_Interrupted), transaction() as connection:
            return work(connection)
    with transaction() as connection:
        return work(connection)


def _turn_to_write() -> list[str]:
    """Return the statements that wait for PostgreSQL's other writers and then hold them off."""
    return [
        # So as to see what the writer before has committed.
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
        f"SET LOCAL lock_timeout = '{_PATIENCE}s'",
        # A writer whose machine has vanished must not keep the others waiting for hours.
        "SET LOCAL idle_in_transaction_session_timeout = '10min'",
        f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})",
    ]


def _explain(error: BaseException | None) -> str:
    # SQLite's names go on with a detail, as in SQLITE_IOERR_WRITE.
    sqlite_name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    code = getattr(error, "sqlstate", sqlite_name)
    # PostgreSQL's further lines may quote a row.
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return f"{cause}. {_ADVICE.get(code, 'Mend it, or set VIDAS_DIR or VIDAS_STORE.')}"


def _parse(url: str | Path) -> sa.URL:
    if isinstance(url, Path):
        return sa.URL.create("sqlite", database=str(url))
    if _SECOND_AT.search(url):  # The rest of the password would be shown as the host's name.
        raise StoreError("VIDAS_STORE has an @ in its password; write it as %40.")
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
    return parsed.set(database=os.path.expanduser(parsed.database or ""))


def _migrate(connection: sa.Connection, revision: str = "head") -> None:
    logging.getLogger("alembic").setLevel(logging.WARNING)  # It logs as it is imported, too.
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    folder = Path(__file__).with_name("migrations")
    settings.set_main_option("script_location", str(folder).replace("%", "%%"))
    with _MIGRATING:
        command.upgrade(settings, revision)


def now(connection: sa.Connection) -> datetime:
    """Return the time by the clock of the connection's store, in whole seconds."""
    clock: Callable[[], datetime] = connection.get_execution_options()["vidas_clock"]
    return clock().replace(microsecond=0)


def dump(value: object) -> str:
    """Return `value` as JSON in ASCII, which any database takes whatever was scraped."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def load(text: str, kind: type[T]) -> T:
    """Return the value of this `kind` that `dump` wrote as `text`."""
    try:
        return msgspec.convert(json.loads(text), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise StoreError(f"The store holds a damaged record: {error}. {_DAMAGED}") from error


def insert(connection: sa.Connection, table: sa.Table, **values: Any) -> int:
    """Insert a row and return its id."""
    # RETURNING would take SQLite 3.35.
    result: Any = connection.execute(table.insert().values(values))
    return int(result.inserted_primary_key.id)


def find_or_insert(connection: sa.Connection, table: sa.Table, **values: Any) -> int:
    """Return the id of the row with these values, which is inserted if there is none."""
    found = connection.scalar(sa.select(table.c.id).filter_by(**values))
    return insert(connection, table, **values) if found is None else int(found)


def keep_newest(
    connection: sa.Connection, table: sa.Table, count: int, *where: sa.ColumnElement[bool]
) -> None:
    """Delete all but the newest `count` of the rows that match."""
    newest = sa.select(table.c.id).where(*where).order_by(table.c.id.desc()).limit(count)
    connection.execute(table.delete().where(*where, table.c.id.not_in(newest.correlate(None))))


def update(connection: sa.Connection, table: sa.Table, row: int, **values: Any) -> None:
    """Set these values in the row with this id."""
    connection.execute(table.update().filter_by(id=row).values(values))
