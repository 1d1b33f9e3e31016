"""The services behind the console's routes, each opened when it is first needed."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from threading import Lock, Thread

from flask import current_app
from scrapy.settings import BaseSettings

from vidas.reporting.notifications import notify
from vidas.services.baselines import BaselineService
from vidas.services.forms.service import FormService
from vidas.services.incident_detail import IncidentDetailService
from vidas.services.incidents import IncidentService
from vidas.services.quarantine import QuarantineService
from vidas.services.repairs import RepairService
from vidas.services.spiders import SpiderService
from vidas.store.database import Database, StoreError


class Services:
    """Opens the store only when a route needs it, so the console can start before any crawl."""

    def __init__(self, database: Database, settings: BaseSettings) -> None:
        self._database = database
        self._settings = settings
        self._classifying = Lock()

    @property
    def has_store(self) -> bool:
        """Return whether the store exists yet."""
        return self._database.exists()

    @cached_property
    def spiders(self) -> SpiderService:
        """Return the service for statuses and runs."""
        return SpiderService(self._existing(), notify=self._notify)

    @cached_property
    def incidents(self) -> IncidentService:
        """Return the service for incidents."""
        return IncidentService(self._existing(), notify=self._notify)

    @cached_property
    def incident_detail(self) -> IncidentDetailService:
        """Return the service for an incident's changes and stored pages."""
        return IncidentDetailService(self._existing(), notify=self._notify)

    @cached_property
    def repairs(self) -> RepairService:
        """Return the service for repairs."""
        return RepairService(self._existing(), notify=self._notify)

    @cached_property
    def baselines(self) -> BaselineService:
        """Return the service for baselines."""
        return BaselineService(self._existing(), notify=self._notify)

    @cached_property
    def quarantine(self) -> QuarantineService:
        """Return the service for the items in quarantine."""
        return QuarantineService(self._existing(), notify=self._notify)

    @cached_property
    def forms(self) -> FormService:
        """Return the service for stored forms."""
        return FormService(self._existing(), self._settings)

    def forms_creating_store(self) -> FormService:
        """Return `forms`, creating the store if need be. No other route creates it."""
        self._database.prepare()
        return self.forms

    def classify_forms_later(self) -> None:
        """Classify the forms that need it in the background, as a large store takes minutes."""
        service = self.forms

        def classify() -> None:
            try:
                with suppress(StoreError):  # The next page says what is wrong with it.
                    service.infer_when_idle()
            finally:
                self._classifying.release()

        if self._classifying.acquire(blocking=False):
            Thread(target=classify, daemon=True).start()

    def _existing(self) -> Database:
        self._database.require(
            "If your crawls keep theirs elsewhere, start the console from their project, "
            "or set VIDAS_DIR or VIDAS_STORE as they do."
        )
        return self._database

    def _notify(self) -> None:
        """Send notifications in the background, so that a slow receiver holds up no page."""
        Thread(target=notify, args=(self._database, self._settings)).start()


def services() -> Services:
    """Return the current application's services."""
    return current_app.extensions["vidas"]  # type: ignore[no-any-return]
