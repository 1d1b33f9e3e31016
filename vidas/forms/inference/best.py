"""The default method: built-in knowledge, corrected by the typed forms."""

from __future__ import annotations

from collections.abc import Sequence

from vidas.forms.form import Form
from vidas.forms.inference.answers import Chances
from vidas.forms.inference.features import field_vector, form_vector
from vidas.forms.inference.form_hints import as_types, read
from vidas.forms.inference.typed import Typed


class Best:
    def __init__(self, typed: Sequence[Typed]) -> None:
        self._learned = bool(typed)
        if not typed:
            return
        from vidas.forms.inference.neighbours import Example, Neighbours

        readings = [(read(one.form), one) for one in typed]
        self._forms = Neighbours(
            Example(form_vector(r), r.form_types, one.form_type) for r, one in readings if one.form_type
        )
        self._fields = Neighbours(
            Example(field_vector(r, n), as_types(r.meanings[n]), name)
            for r, one in readings
            for n, name in one.part_types.items()
        )

    def chances(self, form: Form) -> tuple[Chances, list[Chances]]:
        reading = read(form)
        form_types, field_types = reading.form_types, [as_types(meanings) for meanings in reading.meanings]
        if not self._learned:
            return form_types, field_types
        return self._forms.correct(form_vector(reading), form_types), [
            self._fields.correct(field_vector(reading, n), guessed) for n, guessed in enumerate(field_types)
        ]
