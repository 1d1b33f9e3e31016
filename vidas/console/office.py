"""The desks that the console's pages ask."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from threading import Lock, Thread

from flask import current_app
from scrapy.settings import BaseSettings

from vidas.reporting.notifier import notify
from vidas.services.archive import Archive
from vidas.services.desk import Desk
from vidas.services.forms.service import FormService
from vidas.store.database import Database, StoreError


class Office:
    """Each desk is opened when it is first needed, so that the console can be started before the first crawl."""

    def __init__(self, database: Database, settings: BaseSettings) -> None:
        self._database = database
        self._settings = settings
        self._typing = Lock()

    @property
    def has_store(self) -> bool:
        return self._database.exists()

    @cached_property
    def desk(self) -> Desk:
        return Desk(self._existing(), notify=self._notify)

    @cached_property
    def archive(self) -> Archive:
        return Archive(self._existing())

    @cached_property
    def forms(self) -> FormService:
        return FormService(self._existing(), self._settings)

    def forms_to_add_to(self) -> FormService:
        """The one thing that may create the store."""
        self._database.prepare()
        return self.forms

    def type_forms(self) -> None:
        """Go on typing the forms that need it, while no page waits. A large store takes minutes."""
        service = self.forms

        def work() -> None:
            try:
                with suppress(StoreError):  # The next page says what is wrong with it.
                    service.infer()
            finally:
                self._typing.release()

        if self._typing.acquire(blocking=False):
            Thread(target=work, daemon=True).start()

    def _existing(self) -> Database:
        self._database.require(
            "If your crawls keep theirs elsewhere, start the console from their project, or set VIDAS_DIR or "
            "VIDAS_STORE as they do."
        )
        return self._database

    def _notify(self) -> None:
        """A receiver that hangs must not hold up the page."""
        Thread(target=notify, args=(self._database, self._settings)).start()


def office() -> Office:
    return current_app.extensions["vidas"]  # type: ignore[no-any-return]
