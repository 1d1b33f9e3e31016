"""``vidas copy``"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from vidas.cli.common import open_store
from vidas.cli.output import print_line

if TYPE_CHECKING:
    from vidas.store.database import Database


@click.command()
@click.argument("target")
@click.option("--from", "source", metavar="SOURCE", help="The store to copy, if not the project's.")
def copy(target: str, source: str | None) -> None:
    """Copy the whole store into an empty one.

    Use it to move to PostgreSQL, or for a backup. TARGET and SOURCE are each a postgresql:// URL or
    the path of a SQLite file. The store stays as it is, and in use until you change VIDAS_STORE.
    """
    from vidas.store.copying import copy_store

    old = _open(source) if source else open_store()
    new = _open(target)
    old.require("Run this from the Scrapy project, or use --from.")
    rows = copy_store(old, new)
    total, url = sum(rows.values()), f"sqlite:///{new.file}" if new.file else "its URL"
    print_line(f"Copied {total} rows in {len(rows)} tables from {old.name} to {new.name}.")
    print_line(f"To use the copy, set VIDAS_STORE to {url}.")


def _open(name: str) -> Database:
    from vidas.store.database import Database, StoreError

    # A mistyped URL must be refused, and not become a file with a password in its name.
    has_scheme = ":/" in name[2:]  # Not the colon of a Windows drive.
    has_password = ":" in name.rpartition("@")[0]
    if not (has_scheme or has_password or "dbname=" in name):
        return Database(Path(name).expanduser().resolve())
    try:
        return Database(name)
    except StoreError:
        raise click.UsageError(
            "Name a store as postgresql://user@host/database, or by a file's path."
        ) from None


COMMANDS = [copy]
