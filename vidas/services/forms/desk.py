"""Every action on forms, for the command and the console alike."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from scrapy.settings import BaseSettings, Settings

from vidas.errors import NotFoundError, VidasError
from vidas.forms.form import Form, title
from vidas.forms.identity import Corrections
from vidas.forms.index import METHODS
from vidas.forms.inference.knowledge import knowledge
from vidas.forms.similarity import THRESHOLD, Wording
from vidas.safety import scrub
from vidas.services.forms.typist import Typist
from vidas.settings import read_setting
from vidas.store.database import Database
from vidas.store.forms import corrections, reading, types
from vidas.store.forms.catalog import Catalog
from vidas.store.forms.clusters import Index
from vidas.store.forms.reading import Wanted
from vidas.store.forms.reclustering import Progress, silent
from vidas.store.forms.records import (
    Cluster,
    Counts,
    Doubt,
    FieldMatch,
    FormDetail,
    FormRecord,
    Listing,
    Match,
)
from vidas.store.forms.rows import batches, clean
from vidas.words import squeeze

if TYPE_CHECKING:
    from vidas.services.forms.intake import Added, Intake

MAX_QUERY_FIELDS, MAX_TYPE = 100, 60
_PAGE = 500


class FormDesk:
    """Threads may share one. `settings` are Scrapy's: those of vidas for forms, the user agent and the proxies."""

    def __init__(self, database: Database, settings: BaseSettings | None = None) -> None:
        self._database, self._settings = database, Settings() if settings is None else settings
        method = read_setting(
            self._settings, "VIDAS_FORM_METHOD", _method, METHODS[0], " or ".join(METHODS)
        )
        self._threshold = read_setting(
            self._settings, "VIDAS_FORM_THRESHOLD", _share, THRESHOLD, "above 0, up to 1"
        )
        database.prepare()
        self._catalog, self._typist = (
            Catalog(database),
            Typist(database, method=method, threshold=self._threshold),
        )

    @cached_property
    def _intake(self) -> Intake:
        from vidas.services.forms.intake import Intake

        return Intake(self._catalog, self._settings)

    def add_address(self, url: str) -> Added:
        """Store the forms on one page of the web. It never reads a file, and follows no link."""
        return self._intake.address(url)

    def add_file(self, path: Path, url: str | None = None) -> Added:
        """Store the forms of a saved page. `url` is where it came from."""
        return self._intake.file(path, url)

    def add_html(self, html: str, url: str) -> Added:
        return self._intake.html(html, url, scrub(url))

    def find_at(self, url: str) -> list[Form]:
        """The forms on one page of the web, which are not stored. Raises `VidasError` if there are none."""
        return self._intake.find_at(url)

    def counts(self) -> Counts:
        with self._database.reading() as connection:
            return reading.counts(connection)

    def types(self) -> tuple[list[str], list[str]]:
        """The names of the types of forms, and of fields, that are built in or in use."""
        with self._database.reading() as connection:
            of_forms, of_fields = types.names(connection)
        return sorted({*of_forms, *knowledge().signs}), sorted(
            {*of_fields, *knowledge().types.values()}
        )

    def forms(
        self, *, offset: int = 0, limit: int = 50, **wanted: Unpack[Wanted]
    ) -> Listing[FormRecord]:
        """Oldest first."""
        pending = self._catch_up() if wanted.get("type") else 0
        which = reading.chosen(**wanted)
        with self._database.reading() as connection:
            ids, total = (
                reading.ids(connection, which, offset=offset, limit=limit),
                reading.count(connection, which),
            )
        return Listing(tuple(self._records(ids).values()), total, pending)

    def form(self, id: int) -> FormDetail:
        self._detected(id)
        self._typist.refresh([id])
        with self._database.reading() as connection:
            return reading.details(connection, [id])[0]

    def search(self, form: Form, *, limit: int = 10, threshold: float | None = None) -> list[Match]:
        """The stored forms in which the most of this one's fields have a match, then the closest, then the smallest."""
        from vidas.store.forms.searching import search

        fields = form.fields[:MAX_QUERY_FIELDS]
        with self._database.reading() as connection:
            index, query = Index.current(connection), [Wording.of(field) for field in fields]
            found = dict(search(index, query, threshold=threshold or self._threshold, limit=limit))
            before = reading.records(connection, list(found))
        matches = []
        for id, record in self._records(list(found)).items():
            # The pairs are by number, so if a crawl has just changed the form they hold only for what it was.
            record = record if record.changed_at == before[id].changed_at else before[id]
            pairs = (
                FieldMatch(clean(title(fields[own])), record.fields[other], value)
                for own, other, value in found[id].pairs
            )
            matches.append(Match(record, round(found[id].total / len(fields), 3), tuple(pairs)))
        return matches

    def similar(self, id: int, *, limit: int = 10, threshold: float | None = None) -> list[Match]:
        matches = self.search(self._detected(id), limit=limit + 1, threshold=threshold)
        return [match for match in matches if match.form.id != id][:limit]

    def label_form(self, id: int, type: str | None) -> FormRecord:
        """Say what a form is, or with None leave that to inference again. Forms like it learn from this."""
        checked = _checked(type)
        return self._correct(id, lambda form, given: replace(given, form_type=checked))

    def label_field(self, id: int, number: int, type: str | None) -> FormRecord:
        """The same for a field, by its number from 1."""
        checked = _checked(type)

        def correct(form: Form, given: Corrections) -> Corrections:
            if not 1 <= number <= len(form.fields):
                raise NotFoundError(
                    f"Form {id} has no field {number}. `vidas forms show {id}` lists its fields."
                )
            return given.with_field(form, number - 1, checked)

        return self._correct(id, correct)

    def doubts(self, *, offset: int = 0, limit: int = 50) -> Listing[Doubt]:
        """The fields whose type is ambiguous, the most doubtful first."""
        pending = self._catch_up()
        while True:  # What is shown must be up to date, and bringing it so may settle a doubt.
            with self._database.reading() as connection:
                found, total = reading.doubts(connection, offset=offset, limit=limit)
                records = reading.records(connection, list({form for form, _ in found}))
            if not (pending and (typed := self._typist.refresh(list(records)))):
                return Listing(
                    tuple(Doubt(records[f], records[f].fields[n - 1]) for f, n in found),
                    total,
                    pending,
                )
            pending = max(pending - typed, 0)

    def infer(self, *, progress: Progress = silent) -> None:
        """Type all the forms that are new or changed, or were typed before the latest correction or another way."""
        total, done = self._typist.pending(), 0
        while done < total and (typed := self._typist.refresh()):
            progress(done := min(done + typed, total), total)

    def clusters(self, *, limit: int = 40) -> list[Cluster]:
        """The largest clusters of fields."""
        self._typist.refresh()
        with self._database.reading() as connection:
            return reading.clusters(connection, limit)

    def recluster(
        self, *, n: int | None = None, radius: float | None = None, progress: Progress = silent
    ) -> None:
        self._catalog.recluster(n=n, radius=radius, progress=progress)

    def recluster_if_due(self, *, progress: Progress = silent) -> bool:
        return self._catalog.recluster_if_due(progress=progress)

    def export(
        self, *, progress: Progress = silent, **wanted: Unpack[Wanted]
    ) -> Iterator[FormDetail]:
        """Every form that `forms` would list, a few in memory at a time."""
        if wanted.get("type"):
            self.infer()
        with self._database.reading() as connection:
            ids = reading.ids(connection, reading.chosen(**wanted))
        for number, batch in enumerate(batches(ids, _PAGE)):
            self._typist.refresh(batch)
            with self._database.reading() as connection:
                details = reading.details(connection, batch)
            yield from details
            progress(number * _PAGE + len(batch), len(ids))

    def _records(self, ids: Sequence[int]) -> dict[int, FormRecord]:
        found: dict[int, FormRecord] = {}
        for batch in batches(ids, _PAGE):
            self._typist.refresh(batch)
            with self._database.reading() as connection:
                found |= reading.records(connection, batch)
        return found

    def _detected(self, id: int) -> Form:
        with self._database.reading() as connection:
            return reading.form(connection, id)

    def _correct(self, id: int, correct: Callable[[Form, Corrections], Corrections]) -> FormRecord:
        with self._database.writing() as connection:
            corrections.save(
                connection,
                id,
                correct(reading.form(connection, id), corrections.of_one(connection, id)),
            )
        return self._records([id])[id]

    def _catch_up(self) -> int:
        """Type a batch of forms, and say how many are left."""
        return self._typist.pending() if self._typist.refresh() else 0


def _method(value: str) -> str:
    return METHODS[METHODS.index(value.strip().lower())]


def _share(value: str | float) -> float:
    if not 0 < float(value) <= 1:
        raise ValueError(value)
    return float(value)


def _checked(type: str | None) -> str | None:
    if type is None:
        return None
    if not (name := squeeze(type)) or len(name) > MAX_TYPE or not name.isprintable():
        raise VidasError(
            f"{type[:100]!r} cannot be a type. Use from 1 to {MAX_TYPE} printable characters."
        )
    return scrub(name)
