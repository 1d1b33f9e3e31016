"""Lists, searches, corrects and reclusters the stored forms, for the command and the console."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Unpack

from scrapy.settings import BaseSettings, Settings

from vidas.errors import NotFoundError, VidasError
from vidas.forms.classification import METHODS, FormIndex
from vidas.forms.classification.names import TypeNames
from vidas.forms.classification.vocabulary import subject_vocabulary, vocabulary
from vidas.forms.form import Form
from vidas.forms.similarity import THRESHOLD, FieldText
from vidas.safety import scrub
from vidas.services.forms.classifier import FormClassifier
from vidas.services.forms.importing import FormImporter
from vidas.settings import read_setting
from vidas.store.database import Database
from vidas.store.forms import reading, reclustering, types
from vidas.store.forms.clusters import Clusters
from vidas.store.forms.index import FieldIndex
from vidas.store.forms.reading import FormFilter
from vidas.store.forms.reclustering import Progress, no_progress
from vidas.store.forms.records import (
    AmbiguousField,
    Cluster,
    ClusterDetail,
    ClusterMember,
    FieldMatch,
    FormCounts,
    FormDetail,
    FormMatch,
    FormRecord,
    FormSummary,
    Listing,
    SearchResult,
    field_keys,
)
from vidas.store.forms.rows import batches, clean
from vidas.store.forms.search import Query, search
from vidas.store.forms.types import Corrections
from vidas.words import squeeze

MAX_QUERY_FIELDS, MAX_TYPE_LENGTH = 100, 60
#: How many forms are read at a time.
_BATCH = 500
#: How many are classified at a time while someone may be waiting.
_SMALL_BATCH = 10


class FormService:
    """Everything that a user can ask and decide about the stored forms. Threads may share one.

    `settings` are Scrapy's. They give those of vidas for forms, the user agent and the proxies.
    """

    def __init__(self, database: Database, settings: BaseSettings | None = None) -> None:
        self._database = database
        self.settings = settings = Settings() if settings is None else settings
        method = read_setting(
            settings, "VIDAS_FORM_METHOD", _parse_method, METHODS[0], " or ".join(METHODS)
        )
        self._threshold = read_setting(
            settings, "VIDAS_FORM_THRESHOLD", _parse_threshold, THRESHOLD, "above 0, up to 1"
        )
        model = read_setting(settings, "VIDAS_FORM_MODEL", str, None, "a name or a folder")
        self._by_meaning = method != "wfit"
        self._clusters = Clusters(by_meaning=self._by_meaning)
        database.prepare()
        self._classifier = FormClassifier(
            database, method=method, threshold=self._threshold, embedding=model
        )
        self.importer = FormImporter(database, settings)

    def counts(self) -> FormCounts:
        """Return how many sites, pages, forms, fields and clusters the store holds."""
        with self._database.reading() as connection:
            return reading.counts(connection, self._clusters)

    def summary(self) -> FormSummary:
        """Return how many forms the store has, and how many may need a look."""
        with self._database.reading() as connection:
            return reading.summary(connection)

    def types(self) -> tuple[list[str], list[str]]:
        """Return the types of forms, and those of fields, that are built in or in use."""
        with self._database.reading() as connection:
            of_forms, of_fields = types.types_in_use(connection)
        return (
            sorted(of_forms.union(vocabulary().features)),
            sorted(of_fields.union(vocabulary().type_of_meaning.values())),
        )

    def subjects(self) -> list[str]:
        """Return the subjects that are built in or in use."""
        own = set(self._corrected_types()[0]) - vocabulary().features.keys()
        return sorted(
            set(map(TypeNames.of_forms().spelling, [*subject_vocabulary().subjects, *sorted(own)]))
        )

    def forms(
        self, *, offset: int = 0, limit: int = 50, **filters: Unpack[FormFilter]
    ) -> Listing[FormRecord]:
        """Return some of the forms that pass the filters, the oldest first."""
        pending = self.infer_batch() if filters.get("type") or filters.get("subject") else 0
        which = self._condition(filters)
        with self._database.reading() as connection:
            ids = reading.form_ids(connection, which, offset=offset, limit=limit)
            total = reading.count_forms(connection, which)
        return Listing(tuple(self._records(ids).values()), total, pending)

    def form(self, id: int) -> FormDetail:
        """Return a form with its pages and changes. Raises `NotFoundError` for an unknown id."""
        self._detected(id)
        return self._details([id])[0]

    def search(
        self, form: Form, *, limit: int = 10, threshold: float | None = None
    ) -> SearchResult:
        """Return the stored forms that match the most of this one's fields, the closest first."""
        fields, query = form.fields[:MAX_QUERY_FIELDS], self._query(form)
        with self._database.reading() as connection:
            index = FieldIndex.current(connection)
            found = search(index, query, threshold=threshold or self._threshold, limit=limit)
            as_searched = reading.records(connection, list(found), self._clusters)
        matches = []
        for id, classified in self._records(list(found)).items():
            # Fields are paired by number, so if a crawl has just changed the form, the pairs hold
            # only for what it was.
            is_same = classified.changed_at == as_searched[id].changed_at
            record = classified if is_same else as_searched[id]
            pairs = tuple(
                FieldMatch(clean(fields[asked].title), record.fields[stored], similarity)
                for asked, stored, similarity in found[id].pairs
            )
            matches.append(FormMatch(record, round(found[id].total / len(fields), 3), pairs))
        return SearchResult([field.title for field in form.fields], matches)

    def similar(self, id: int, *, limit: int = 10, threshold: float | None = None) -> SearchResult:
        """Return the other stored forms that are most like a stored one."""
        result = self.search(self._detected(id), limit=limit + 1, threshold=threshold)
        return replace(result, matches=[m for m in result.matches if m.form.id != id][:limit])

    def label_form(self, id: int, type: str | None) -> FormRecord:
        """Set a form's type, or with None leave it to inference again. Return the form."""
        type = _checked_type(type, TypeNames.of_forms(self._corrected_types()[0]))
        return self._correct(id, lambda form, corrections: replace(corrections, form_type=type))

    def label_field(
        self, id: int, number: int, type: str | None, *, key: str | None = None
    ) -> FormRecord:
        """Set or take back the type of a form's field, by its number from 1. Return the form.

        `key` is that of the field's record as the user saw it. If a crawl has changed the form
        since, the type goes to that field wherever it is now, or `NotFoundError` is raised.
        """
        type = _checked_type(type, TypeNames.of_fields(self._corrected_types()[1]))

        def change(form: Form, corrections: Corrections) -> Corrections:
            if key:
                return corrections.with_field(form, _index_by_key(id, form, key), type)
            if not 1 <= number <= len(form.fields):
                raise NotFoundError(
                    f"Form {id} has no field {number}. `vidas forms show {id}` lists its fields."
                )
            return corrections.with_field(form, number - 1, type)

        return self._correct(id, change)

    def ambiguous_fields(self, *, offset: int = 0, limit: int = 50) -> Listing[AmbiguousField]:
        """Return some of the fields whose type is ambiguous, the most ambiguous first.

        However many forms are stale, about as many are classified as are returned.
        """
        room, refresh = limit + _SMALL_BATCH, self._classifier.refresh
        # Classifying a field's form again may take it off the list, and bring another into view.
        while True:
            with self._database.reading() as connection:
                rows, total = reading.ambiguous_fields(connection, offset=offset, limit=limit)
                forms = reading.records(connection, list({id for id, _ in rows}), self._clusters)
            done = room and (refresh(list(forms), batch=room) or refresh(batch=room))
            if not done:
                break
            room -= done
        items = (AmbiguousField(forms[id], forms[id].fields[n - 1]) for id, n in rows)
        return Listing(tuple(items), total, self._classifier.pending())

    def infer_batch(self) -> int:
        """Classify one batch of stale forms, and return how many are left."""
        return self._classifier.pending() if self._classifier.refresh() else 0

    def infer(self, *, progress: Progress = no_progress) -> None:
        """Classify every form that is new or changed, or whose types are stale."""
        total, done = self._classifier.pending(), 0
        while done < total and (classified := self._classifier.refresh()):
            done = min(done + classified, total)
            progress(done, total)

    def infer_when_idle(self) -> None:
        """Classify every stale form, in the pauses between this service's other work."""
        self._classifier.refresh_when_idle(batch=_SMALL_BATCH)

    def clusters(
        self, *, offset: int = 0, limit: int = 40, text: str | None = None
    ) -> list[Cluster]:
        """Return the largest clusters of fields, or those with `text` in a label or the meaning."""
        self._classifier.refresh()
        with self._database.reading() as connection:
            return self._clusters.largest(connection, offset=offset, limit=limit, text=text)

    def cluster(self, id: int, *, offset: int = 0, limit: int = 50) -> ClusterDetail:
        """Return a cluster with some of its members. Raises `NotFoundError` for an unknown id."""
        with self._database.reading() as connection:
            if not (cluster := self._clusters.find(connection, id)):
                raise NotFoundError(
                    f"There is no cluster {id}. Clusters change as forms are added and corrected."
                )
            rows = self._clusters.members(connection, id, offset=offset, limit=limit)
            sites, site_count = self._clusters.sites(connection, id)
            forms = reading.records(connection, list({id for id, _ in rows}), self._clusters)
        members = (ClusterMember(forms[id], forms[id].fields[n - 1]) for id, n in rows)
        return ClusterDetail(cluster, tuple(members), tuple(sites), site_count)

    def recluster(
        self, *, n: int | None = None, radius: float | None = None, progress: Progress = no_progress
    ) -> None:
        """Cluster all fields anew. `n` and `radius` stay as they were unless they are given."""
        reclustering.Reclustering(self._database, n=n, radius=radius).run(progress)

    def recluster_if_due(self, *, progress: Progress = no_progress) -> bool:
        """Recluster if enough fields are new, and return whether it did."""
        return reclustering.recluster_if_due(self._database, progress)

    def export(
        self, *, progress: Progress = no_progress, **filters: Unpack[FormFilter]
    ) -> Iterator[FormDetail]:
        """Yield every form that passes the filters, with few in memory at a time."""
        if filters.get("type") or filters.get("subject"):
            self.infer()
        which = self._condition(filters)
        with self._database.reading() as connection:
            ids = reading.form_ids(connection, which)
        for number, batch in enumerate(batches(ids, _BATCH)):
            yield from self._details(batch)
            progress(number * _BATCH + len(batch), len(ids))

    def _query(self, form: Form) -> Query:
        texts = [FieldText.of(field) for field in form.fields[:MAX_QUERY_FIELDS]]
        if not self._by_meaning:
            return Query.by_spelling(texts)
        answers = [self._classifier.classify(form)]
        with self._database.reading() as connection:
            if types.has_stale_forms(connection):  # Those may not have the user's names yet.
                answers.append(FormIndex().classify(form))
        names = zip(*(answer.meanings_of(form) for answer in answers), strict=True)
        meanings = [frozenset(filter(None, each)) for each in names][: len(texts)]
        return Query(texts, meanings, frozenset(filter(None, (a.subject for a in answers))))

    def _condition(self, filters: FormFilter) -> reading.Condition:
        """Return the condition of some filters, in which a name may have any letter case."""
        filters = filters.copy()
        if (type := filters.get("type")) or filters.get("subject"):
            spelling = TypeNames.of_forms(self._corrected_types()[0]).spelling
            subject = filters.get("subject")
            filters |= {"type": type and spelling(type), "subject": subject and spelling(subject)}
        return reading.condition(**filters)

    def _corrected_types(self) -> tuple[list[str], list[str]]:
        with self._database.reading() as connection:
            return types.corrected_types(connection)

    def _details(self, ids: Sequence[int]) -> list[FormDetail]:
        self._classifier.refresh(ids)
        with self._database.reading() as connection:
            return reading.details(connection, ids, self._clusters)

    def _records(self, ids: Sequence[int]) -> dict[int, FormRecord]:
        found: dict[int, FormRecord] = {}
        for batch in batches(ids, _BATCH):
            self._classifier.refresh(batch)
            with self._database.reading() as connection:
                found |= reading.records(connection, batch, self._clusters)
        return found

    def _detected(self, id: int) -> Form:
        with self._database.reading() as connection:
            return reading.detected_form(connection, id)

    def _correct(self, id: int, change: Callable[[Form, Corrections], Corrections]) -> FormRecord:
        with self._database.writing() as connection:
            form, old = reading.detected_form(connection, id), types.corrections_of(connection, id)
            types.save_corrections(connection, id, change(form, old))
        return self._records([id])[id]


def _parse_method(value: str) -> str:
    if (method := value.strip().lower()) not in METHODS:
        raise ValueError(value)
    return method


def _parse_threshold(value: str | float) -> float:
    if not 0 < float(value) <= 1:
        raise ValueError(value)
    return float(value)


def _index_by_key(id: int, form: Form, key: str) -> int:
    if key not in (keys := field_keys(form)):
        raise NotFoundError(
            f"Form {id} has changed, and no longer has that field. Nothing was corrected. "
            "Open the form again."
        )
    return keys.index(key)


def _checked_type(type: str | None, names: TypeNames) -> str | None:
    if type is None:
        return None
    name = squeeze(type)
    if not name or len(name) > MAX_TYPE_LENGTH or not name.isprintable():
        raise VidasError(
            f"{type[:100]!r} cannot be a type. "
            f"Use from 1 to {MAX_TYPE_LENGTH} printable characters."
        )
    return names.spelling(scrub(name))
