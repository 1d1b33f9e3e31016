"""The default method once forms have been typed: built-in knowledge, corrected by them."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from vidas.forms.form import Form
from vidas.forms.inference.answers import Chances
from vidas.forms.inference.features import field_vector, form_vector
from vidas.forms.inference.form_hints import Reading, read
from vidas.forms.inference.knowledge import knowledge
from vidas.forms.inference.neighbours import Case, Neighbours
from vidas.forms.inference.typed import Typed

_Examples = list[tuple[Case, str]]

#: So that learning again after one more correction reads only that form.
_READ: WeakKeyDictionary[Typed, tuple[_Examples, _Examples]] = WeakKeyDictionary()


class Learned:
    def __init__(self, typed: Sequence[Typed]) -> None:
        examples = [_examples(one) for one in typed]
        forms = [example for of_form, _ in examples for example in of_form]
        fields = [example for _, of_fields in examples for example in of_fields]
        self._forms = Neighbours(forms, knowledge().signs) if forms else None
        self._fields = Neighbours(fields, {*knowledge().types.values()}) if fields else None

    def chances(self, form: Form) -> tuple[Chances, list[Chances]]:
        """Of the form's types, and of each part's."""
        reading = read(form)
        form_types, field_types = reading.form_types, reading.field_types()
        if self._forms and form_types:
            form_types = self._forms.correct(_form_case(reading))
            field_types = reading.field_types(form_types)
        if self._fields:
            field_types = [
                self._fields.correct(_field_case(reading, *pair)) for pair in enumerate(field_types)
            ]
        return form_types, field_types


def _examples(typed: Typed) -> tuple[_Examples, _Examples]:
    if typed not in _READ:
        reading = read(typed.form)
        guessed = reading.field_types({typed.form_type: 1.0} if typed.form_type else None)
        _READ[typed] = (
            [(_form_case(reading), typed.form_type)] if typed.form_type else [],
            [
                (_field_case(reading, number, guessed[number]), name)
                for number, name in typed.part_types.items()
            ],
        )
    return _READ[typed]


def _form_case(reading: Reading) -> Case:
    return Case.of(form_vector(reading), reading.form_types)


def _field_case(reading: Reading, number: int, guessed: Chances) -> Case:
    return Case.of(field_vector(reading, number), guessed, list(reading.form_types.values()))
