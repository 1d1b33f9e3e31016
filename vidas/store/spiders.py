"""The spiders that the store knows. Several projects may each have one of the same name."""

from __future__ import annotations

from dataclasses import dataclass

import sqlalchemy as sa

from vidas.store.database import find_or_insert
from vidas.store.schema.watching import spiders


@dataclass(frozen=True, slots=True)
class Spider:
    id: int
    project: str
    name: str


def known(connection: sa.Connection) -> list[Spider]:
    return [
        Spider(*row) for row in connection.execute(sa.select(*spiders.c["id", "project", "name"]))
    ]


def enrol(connection: sa.Connection, project: str, name: str) -> int:
    return find_or_insert(connection, spiders, project=project, name=name)
