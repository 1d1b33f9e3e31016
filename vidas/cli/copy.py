from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from vidas.cli.common import open_store, print_lines

if TYPE_CHECKING:
    from vidas.store.database import Database


@click.command()
@click.argument("target")
@click.option("--from", "source", metavar="SOURCE", help="The store to copy, if not the project's.")
def copy(target: str, source: str | None) -> None:
    """Copy the whole store into an empty one.

    Use it to move to PostgreSQL, or for a backup. TARGET and SOURCE are each a postgresql:// URL or the path of a
    SQLite file. The store stays as it is, and in use until you change VIDAS_STORE.
    """
    from vidas.store.copying import copy_store

    old = _open(source) if source else open_store()
    new = _open(target)
    old.require("Run this from the Scrapy project, or use --from.")
    rows = copy_store(old, new)
    print_lines(
        [
            f"Copied {sum(rows.values())} rows in {len(rows)} tables from {old.name} to {new.name}.",
            f"To use the copy, set VIDAS_STORE to {f'sqlite:///{new.file}' if new.file else 'its URL'}.",
        ]
    )


def _open(address: str) -> Database:
    from vidas.store.database import Database, StoreError

    # A mistyped URL must be refused, and not become a file with a password in its name.
    if (
        ":/" not in address[2:]
        and ":" not in address.rpartition("@")[0]
        and "dbname=" not in address
    ):
        return Database(Path(address).expanduser().resolve())
    try:
        return Database(address)
    except StoreError:
        raise click.UsageError(
            "Name a store as postgresql://user@host/database, or by a file's path."
        ) from None


COMMANDS = [copy]
