"""The desks that the console's pages ask."""

from __future__ import annotations

from functools import cached_property

from flask import current_app
from scrapy.settings import BaseSettings

from vidas.operate.archive import Archive
from vidas.operate.desk import Desk
from vidas.store.database import Database, StoreError


class NoStoreError(StoreError):
    pass


class Office:
    """Each desk is opened when it is first needed, so that the console can be started before the first crawl."""

    def __init__(self, database: Database, settings: BaseSettings) -> None:
        self._database = database
        self._settings = settings

    @property
    def desk(self) -> Desk:
        self._require_store()
        return self._desk

    @property
    def archive(self) -> Archive:
        self._require_store()
        return self._archive

    def _require_store(self) -> None:
        if self._database.file and not self._database.file.exists():
            raise NoStoreError(
                f"There is no store at {self._database.name}. If your crawls keep theirs elsewhere, start the console "
                "from their project, or set VIDAS_DIR or VIDAS_STORE as they do."
            )

    @cached_property
    def _desk(self) -> Desk:
        return Desk(self._database)

    @cached_property
    def _archive(self) -> Archive:
        return Archive(self._database)


def office() -> Office:
    return current_app.extensions["vidas"]  # type: ignore[no-any-return]
