"""Keeps the stored types up to date with the forms, the user's corrections and vidas itself."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from sqlalchemy import Connection

from vidas.forms.classification import Classification, FormIndex
from vidas.forms.form import Form
from vidas.store.database import Database, dump
from vidas.store.forms import reading, types
from vidas.store.forms.index import FieldIndex

#: How many forms are classified at a time when none in particular is asked for.
BATCH = 200
#: Work in the background waits until nothing has been asked for this many seconds.
_IDLE_SECONDS = 1.0


class FormClassifier:
    """Classifies the stored forms whose types are stale.

    It learns only from the user's corrections, so that it never confirms its own mistakes.
    """

    def __init__(
        self, database: Database, *, method: str, threshold: float, embedding: str | None
    ) -> None:
        self._embedding = {"model": embedding} if embedding else {}
        self._database, self._method, self._threshold = database, method, threshold
        self._release = version("vidas")
        self._lock = threading.Lock()
        #: The model, and the version of the store's types that it was built for.
        self._model, self._model_version = FormIndex(), types.UNCLASSIFIED
        self._last_asked = 0.0

    def pending(self) -> int:
        """Return how many forms are stale."""
        with self._transaction() as connection:
            return reading.count_forms(connection, types.is_stale(connection))

    def refresh(self, ids: Sequence[int] | None = None, *, batch: int | None = None) -> int:
        """Classify the stale forms among `ids` or any, at most `batch`. Return how many."""
        self._last_asked = time.monotonic()
        try:
            return self._refresh(ids, batch or (BATCH if ids is None else len(ids)), lambda: None)
        finally:
            self._last_asked = time.monotonic()

    def refresh_when_idle(self, *, batch: int) -> None:
        """Classify all stale forms, and give way whenever another thread asks for some."""
        # A thread that computes slows every other, which has to wait for it after each query.
        self._wait_until_idle()
        while self._refresh(None, batch, self._wait_until_idle):
            pass

    def _wait_until_idle(self) -> None:
        while (left := self._last_asked + _IDLE_SECONDS - time.monotonic()) > 0:
            time.sleep(left)

    def _refresh(self, ids: Sequence[int] | None, batch: int, pause: Callable[[], None]) -> int:
        with self._transaction() as connection:
            if not (stale := types.stale_forms(connection, ids, batch)):
                return 0
        model, current = self._current_model()
        answers = []
        for _, _, form in stale:
            answers.append(model.classify(form))
            pause()
        with self._database.writing() as connection:
            for (id, digest, form), answer in zip(stale, answers, strict=True):
                types.save_inferred(connection, id, digest, form, answer, current)
        return len(stale)

    def classify(self, form: Form) -> Classification:
        """Return what the rules and the user's corrections make of a form that is not stored."""
        return self._current_model()[0].classify(form)

    def _current_model(self) -> tuple[FormIndex, int]:
        """Return a model that knows every correction, and the version of the store's types."""
        with self._lock:
            with self._transaction() as connection:
                current, parameters = types.types_version(connection), self._parameters(connection)
                is_outdated = current != self._model_version
                corrected = types.corrected_forms(connection) if is_outdated else []
            if is_outdated:
                model = _build_model(parameters, corrected)
                model.reuse(self._model)
                self._model, self._model_version = model, current
            return self._model, current

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        """Open a transaction in which the types of any other release or method count as stale."""
        with self._database.reading() as connection:
            if types.classifier_name(connection) == self._name(connection):
                yield connection
                return
        with self._database.writing() as connection:
            types.set_classifier(connection, self._name(connection))
            yield connection

    def _name(self, connection: Connection) -> str:
        return dump({"version": self._release, **self._parameters(connection)})

    def _parameters(self, connection: Connection) -> dict[str, Any]:
        """Return the arguments of `FormIndex`."""
        if self._method != "wfit":
            return {"method": self._method, **self._embedding}
        stored = FieldIndex.current(connection).parameters
        return {
            "method": self._method,
            "n": stored.space.n,
            "threshold": self._threshold,
            "radius": stored.radius,
        }


def _build_model(
    parameters: dict[str, Any], corrected: Iterable[tuple[Form, types.Corrections]]
) -> FormIndex:
    model = FormIndex(**parameters)
    for form, corrections in corrected:
        by_position = {
            position: type
            for index, type in corrections.field_types.items()
            for position in form.fields[index].positions
        }
        model.add(form, corrections.form_type, by_position)
    return model
