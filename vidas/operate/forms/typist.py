"""Keeping the stored types up to date with the forms and with the user's corrections."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence

from vidas.forms.form import Field, Form
from vidas.forms.index import FormIndex
from vidas.forms.inference.answers import Guess
from vidas.store.database import Database
from vidas.store.forms import corrections, types
from vidas.store.forms.records import Candidate

BATCH = 200


class Typist:
    """It learns only from what the user has said, so that it never confirms its own mistakes."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._learned: tuple[int, FormIndex] | None = None

    def refresh(self, ids: Sequence[int] | None = None) -> int:
        """Type those of these forms that need it, or else a batch of any that do. Returns how many."""
        with self._lock:
            with self._database.reading() as connection:
                if not (stale := types.stale(connection, among=ids, limit=BATCH if ids is None else len(ids))):
                    return 0
                lessons = corrections.lessons(connection)
                examples = [] if self._learned and self._learned[0] == lessons else corrections.examples(connection)
            if not self._learned or self._learned[0] != lessons:
                self._learned = lessons, FormIndex()
                for form, given in examples:
                    field_types = {p: type for n, type in given.field_types.items() for p in _positions(form.fields[n])}
                    self._learned[1].add(form, form_type=given.form_type, field_types=field_types)
            inferred = {id: _infer(self._learned[1], form) for id, (_, form) in stale.items()}
        with self._database.writing() as connection:
            for id, (digest, _) in stale.items():
                types.save(connection, id, digest, lessons, inferred[id])
        return len(stale)


def _infer(index: FormIndex, form: Form) -> types.Inferred:
    answer = index.classify(form)
    guesses = answer.field_guesses
    of_fields = (next((guesses[p] for p in _positions(field) if p in guesses), ()) for field in form.fields)
    return types.Inferred(_candidates(answer.form_guesses), list(map(_candidates, of_fields)))


def _candidates(guesses: Iterable[Guess]) -> list[Candidate]:
    return [Candidate(guess.type, round(float(guess.confidence), 3)) for guess in guesses]


def _positions(field: Field) -> list[int]:
    return [control.position for control in field.controls if control.position is not None]
