"""Keeping the stored types up to date with the forms, with the user's corrections and with vidas itself."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from vidas.forms.form import Field, Form
from vidas.forms.identity import Corrections
from vidas.forms.index import FormIndex
from vidas.forms.inference.answers import Guess
from vidas.store.database import Database, dump
from vidas.store.forms import corrections, reading, types
from vidas.store.forms.clusters import Index
from vidas.store.forms.records import Candidate

if TYPE_CHECKING:
    from sqlalchemy import Connection

BATCH = 200


class Typist:
    """It learns only from what the user has said, so that it never confirms its own mistakes."""

    def __init__(self, database: Database, *, method: str, threshold: float) -> None:
        self._database, self._method, self._threshold = database, method, threshold
        self._version = version("vidas")
        self._lock = threading.Lock()
        self._learned: tuple[int, FormIndex] | None = None

    def pending(self) -> int:
        """How many forms need typing."""
        with self._in_office() as connection:
            return reading.count(connection, types.is_stale(connection))

    def refresh(self, ids: Sequence[int] | None = None) -> int:
        """Type those of these forms that need it, or else a batch of any that do. Returns how many."""
        with self._lock:
            with self._in_office() as connection:
                if not (
                    stale := types.stale(
                        connection, among=ids, limit=BATCH if ids is None else len(ids)
                    )
                ):
                    return 0
                lessons, parameters = corrections.lessons(connection), self._parameters(connection)
                examples = (
                    []
                    if self._learned and self._learned[0] == lessons
                    else corrections.examples(connection)
                )
            if not self._learned or self._learned[0] != lessons:
                self._learned = lessons, _teach(FormIndex(**parameters), examples)
            inferred = {id: _infer(self._learned[1], form) for id, (_, form) in stale.items()}
        with self._database.writing() as connection:
            for id, (digest, _) in stale.items():
                types.save(connection, id, digest, lessons, inferred[id])
        return len(stale)

    @contextmanager
    def _in_office(self) -> Iterator[Connection]:
        """A transaction in which the types of any other release, method or parameters count as stale."""
        with self._database.reading() as connection:
            if types.typist(connection) == self._name(connection):
                yield connection
                return
        with self._database.writing() as connection:
            types.appoint(connection, self._name(connection))
            yield connection

    def _name(self, connection: Connection) -> str:
        return dump({"version": self._version, **self._parameters(connection)})

    def _parameters(self, connection: Connection) -> dict[str, Any]:
        if self._method != "wfit":
            return {"method": self._method}
        geometry = Index.current(connection).geometry
        return {
            "method": self._method,
            "n": geometry.space.n,
            "threshold": self._threshold,
            "radius": geometry.radius,
        }


def _teach(index: FormIndex, examples: Iterable[tuple[Form, Corrections]]) -> FormIndex:
    for form, given in examples:
        field_types = {
            p: type for n, type in given.field_types.items() for p in _positions(form.fields[n])
        }
        index.add(form, form_type=given.form_type, field_types=field_types)
    return index


def _infer(index: FormIndex, form: Form) -> types.Inferred:
    answer = index.classify(form)
    guesses = answer.field_candidates
    of_fields = (
        next((guesses[p] for p in _positions(field) if p in guesses), ()) for field in form.fields
    )
    return types.Inferred(_candidates(answer.form_candidates), list(map(_candidates, of_fields)))


def _candidates(guesses: Iterable[Guess]) -> list[Candidate]:
    return [Candidate(guess.type, round(float(guess.confidence), 3)) for guess in guesses]


def _positions(field: Field) -> list[int]:
    return [control.position for control in field.controls if control.position is not None]
