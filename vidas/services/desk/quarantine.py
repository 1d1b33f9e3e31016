"""The items in quarantine."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import sqlalchemy as sa

from vidas.errors import NotFoundError
from vidas.services.desk.base import BaseDesk, find_spiders, one_spider
from vidas.store import quarantine
from vidas.store.records import QuarantineRecord

_Which = sa.ColumnElement[bool]


class QuarantineDesk(BaseDesk):
    """Each method takes the items that meet all that is given."""

    def quarantined(
        self, *, spider: str | None = None, project: str | None = None, ids: Sequence[int] = ()
    ) -> list[tuple[QuarantineRecord, str]]:
        """Each with its packed item."""
        with self._database.reading() as connection:
            return list(quarantine.records(connection, _chosen(connection, spider, project, ids)))

    def release(
        self, *, spider: str | None = None, project: str | None = None, ids: Sequence[int] = ()
    ) -> int:
        return self._decide(quarantine.release, spider, project, ids)

    def discard(
        self, *, spider: str | None = None, project: str | None = None, ids: Sequence[int] = ()
    ) -> int:
        return self._decide(quarantine.discard, spider, project, ids)

    def _decide(
        self,
        act: Callable[[sa.Connection, _Which], int],
        spider: str | None,
        project: str | None,
        ids: Sequence[int],
    ) -> int:
        with self._database.writing() as connection:
            if spider and not ids:
                project = one_spider(connection, spider, project).project
            return act(connection, _chosen(connection, spider, project, ids))


def _chosen(
    connection: sa.Connection, spider: str | None, project: str | None, ids: Sequence[int]
) -> _Which:
    """An id that is not there is an error, so that a typing slip does not pass."""
    which = quarantine.chosen(
        [found.id for found in find_spiders(connection, spider, project)], ids
    )
    if ids and (
        missing := set(ids) - {record.id for record, _ in quarantine.records(connection, which)}
    ):
        raise NotFoundError(
            f"There is no item {min(missing)} in quarantine. `vidas quarantine` lists them."
        )
    return which
