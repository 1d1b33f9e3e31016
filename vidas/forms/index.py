"""Inferring the types of a form and its fields from forms that have been typed."""

from __future__ import annotations

from collections.abc import Mapping

from vidas.errors import VidasError
from vidas.forms.form import Form
from vidas.forms.inference.answers import Classification, best_guesses
from vidas.forms.inference.best import Best
from vidas.forms.inference.parts import parts, positions
from vidas.forms.inference.typed import Typed
from vidas.forms.inference.wfit import Wfit

METHODS = ("best", "wfit")


class FormIndex:
    """Typed forms, in memory."""

    def __init__(self, *, method: str = "best") -> None:
        if method not in METHODS:
            raise VidasError(f"there is no method {method!r} of typing forms; use {' or '.join(METHODS)}")
        self._method = method
        self._typed: list[Typed] = []
        self._model: Best | Wfit | None = None

    def add(self, form: Form, form_type: str | None = None, field_types: Mapping[int, str] | None = None) -> None:
        given = field_types or {}
        types = {n: given[p] for n, part in enumerate(parts(form)) for p in positions(part) if p in given}
        self._typed.append(Typed(form, form_type, types))
        self._model = None

    def classify(self, form: Form) -> Classification:
        if self._model is None:
            self._model = (Best if self._method == "best" else Wfit)(self._typed)
        form_types, part_types = self._model.chances(form)
        guesses = zip(parts(form), map(best_guesses, part_types), strict=True)
        return Classification(
            best_guesses(form_types), {p: best for part, best in guesses if best for p in positions(part)}
        )
