"""The items in quarantine."""

from __future__ import annotations

from collections.abc import Sequence

from vidas.errors import NotFoundError
from vidas.operate.desk.base import BaseDesk, choose
from vidas.store import quarantine, runs
from vidas.store.records import QuarantineRecord


class QuarantineDesk(BaseDesk):
    def quarantined(self, *, spider: str | None = None, ids: Sequence[int] = ()) -> list[tuple[QuarantineRecord, str]]:
        """Each with its packed item. An id that is not there is an error, so that a typing slip does not pass."""
        with self._database.reading() as connection:
            if spider:
                choose(runs.all_sites(connection), spider)
            found = list(quarantine.records(connection, quarantine.chosen(spider=spider, ids=ids)))
        if missing := set(ids) - {record.id for record, _ in found}:
            raise NotFoundError(f"There is no item {min(missing)} in quarantine. `vidas quarantine` lists them.")
        return found

    def release(self, *, spider: str | None = None, ids: Sequence[int] = ()) -> int:
        self.quarantined(spider=spider, ids=ids)
        with self._database.writing() as connection:
            return quarantine.release(connection, quarantine.chosen(spider=spider, ids=ids))

    def discard(self, *, spider: str | None = None, ids: Sequence[int] = ()) -> int:
        self.quarantined(spider=spider, ids=ids)
        with self._database.writing() as connection:
            return quarantine.discard(connection, quarantine.chosen(spider=spider, ids=ids))
