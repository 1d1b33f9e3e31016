"""What a crawl writes about forms."""

from __future__ import annotations

from collections.abc import Iterable

from vidas.forms.form import Form
from vidas.forms.similarity import Wording
from vidas.store.database import Database
from vidas.store.forms.clusters import Index
from vidas.store.forms.reclustering import Progress, Reclustering, is_due, silent
from vidas.store.forms.records import Saved
from vidas.store.forms.rows import batches, give_way
from vidas.store.forms.saving import Page, Visit, known

#: How many wordings one transaction may have to find a cluster for.
_BATCH = 100


class Catalog:
    """Any number of threads and processes may use one store at once. It must have been prepared."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save_page(self, url: str, forms: Iterable[Form]) -> list[Saved]:
        """Note that these are all the forms on the page now. Returns what became of each, and of any that is gone."""
        page = Page.of(url, forms)
        wordings = list(
            dict.fromkeys(
                Wording.of(field) for form in page.forms.values() for field in form.fields
            )
        )
        if not page.forms or len(wordings) > _BATCH:
            with self._database.reading() as connection:
                if not page.forms and not known(connection, page):
                    return []
                stored = Index.current(connection).find(wordings)
            for batch in list(
                batches((wording for wording in wordings if wording not in stored), _BATCH)
            )[:-1]:
                with self._database.writing() as connection:
                    Index.current(connection, create=True).add(batch)
                give_way()
        return self._database.write(
            lambda connection: Visit(Index.current(connection, create=True), page).save()
        )

    def recluster(
        self, *, n: int | None = None, radius: float | None = None, progress: Progress = silent
    ) -> None:
        """Searches and insertions use the old clusters until the new ones are complete."""
        Reclustering(self._database, n=n, radius=radius).run(progress)

    def recluster_if_due(self, *, progress: Progress = silent) -> bool:
        """Recluster if enough has changed, and no one else is at it. Call it after a batch of pages."""
        with self._database.reading() as connection:
            due = is_due(connection)
        if due:
            self.recluster(progress=progress)
        return due
