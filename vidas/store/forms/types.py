"""Stores the types of forms and fields: the user's corrections, and what was inferred.

Inferred types are kept so that forms can be filtered by them. Each form notes the `types_version`
at which it was classified, and is classified again when it is needed after that has grown.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from vidas.forms.changes import surviving_fields
from vidas.forms.classification import Classification, Guess
from vidas.forms.form import Field, Form
from vidas.store.database import dump, insert, load
from vidas.store.forms.meanings import add_meanings, pack_meanings
from vidas.store.forms.records import TypeCandidate
from vidas.store.schema import classifiers, corrections, fields, forms

#: The `types_version` of a form that has not been classified as it is now.
UNCLASSIFIED = -1
#: A field is ambiguous if its likeliest type has a smaller lead or less confidence than this.
_CLEAR_LEAD, _CLEAR_CONFIDENCE = 0.25, 0.5

_UPDATE_FIELD = fields.update().filter_by(
    form_id=sa.bindparam("form"), number=sa.bindparam("field")
)


@dataclass(frozen=True, slots=True)
class FieldCorrection:
    """The type that the user has given to a field. It is stored under these field names."""

    #: Enough of the field to recognise it.
    field: Field
    type: str
    #: Its index among the form's fields. None while the form lacks it.
    index: int | None

    @classmethod
    def of(cls, form: Form, index: int, type: str) -> FieldCorrection:
        """Return the correction of one of a form's fields."""
        field = form.fields[index]
        return cls(Field(kind=field.kind, name=field.name, label=field.label), type, index)


@dataclass(frozen=True, slots=True)
class Corrections:
    """The types that the user has given to a form and its fields, stored under these names."""

    form_type: str | None = None
    fields: tuple[FieldCorrection, ...] = ()

    @property
    def field_types(self) -> dict[int, str]:
        """The types of the fields that the form now has, by their indices."""
        return {each.index: each.type for each in self.fields if each.index is not None}

    def with_field(self, form: Form, index: int, type: str | None) -> Corrections:
        """Return these corrections with a field's type set, or with None taken back."""
        others = [each for each in self.fields if each.index != index]
        new = [FieldCorrection.of(form, index, type)] if type else []
        return replace(self, fields=(*others, *new))

    def after_change(self, old: Form, new: Form) -> Corrections:
        """Return these corrections for what the form has become."""
        # The correction of a field that is gone is kept, since the field may come back.
        waiting = [each for each in self.fields if each.index is None]
        paired = surviving_fields([*old.fields, *(each.field for each in waiting)], new.fields)
        moved = []
        for each in self.fields:
            index = len(old.fields) + waiting.index(each) if each.index is None else each.index
            if index in paired:
                moved.append(FieldCorrection.of(new, paired[index], each.type))
            else:
                moved.append(replace(each, index=None))
        return replace(self, fields=tuple(moved))

    def merged_with(self, other: Corrections) -> Corrections:
        """Return these corrections, and what `other` adds about the same form."""
        corrected = self.field_types
        added = (f for f in other.fields if f not in self.fields and f.index not in corrected)
        return Corrections(self.form_type or other.form_type, (*self.fields, *added))


def corrections_of(connection: sa.Connection, form_id: int) -> Corrections:
    """Return the user's corrections of a form, which may be none."""
    data = connection.scalar(sa.select(corrections.c.data).filter_by(form_id=form_id))
    return load(data or "{}", Corrections)


def save_corrections(connection: sa.Connection, form_id: int, new: Corrections) -> None:
    """Replace a form's corrections. If they differ, every inferred type becomes stale."""
    if new != corrections_of(connection, form_id):
        connection.execute(corrections.delete().filter_by(form_id=form_id))
        insert(connection, corrections, form_id=form_id, data=dump(new))


def corrected_forms(connection: sa.Connection) -> list[tuple[Form, Corrections]]:
    """Return every form that the user has corrected, the latest correction last."""
    query = sa.select(forms.c.data, corrections.c.data).join_from(corrections, forms)
    rows = connection.execute(query.order_by(corrections.c.id))
    found = ((form, load(data, Corrections)) for form, data in rows)
    return [(load(form, Form), c) for form, c in found if c.form_type or c.field_types]


def corrected_types(connection: sa.Connection) -> tuple[list[str], list[str]]:
    """Return the types that the user has given to forms, and to fields, the earliest first."""
    stored = connection.scalars(sa.select(corrections.c.data).order_by(corrections.c.id))
    found = [load(data, Corrections) for data in stored]
    of_fields = [field.type for each in found for field in each.fields]
    return [each.form_type for each in found if each.form_type], of_fields


def classifier_name(connection: sa.Connection) -> str | None:
    """Return the name of the release and method that have been inferring the types."""
    return connection.execute(sa.select(classifiers.c.name)).scalar()


def set_classifier(connection: sa.Connection, name: str) -> None:
    """Name what infers types from now on. What another classifier has inferred becomes stale."""
    if classifier_name(connection) != name:
        connection.execute(classifiers.delete())
        insert(connection, classifiers, name=name)


def types_version(connection: sa.Connection) -> int:
    """Return a number that grows with each correction, and with each change of classifier."""
    highest_ids = (sa.select(sa.func.max(table.c.id)) for table in (corrections, classifiers))
    return sum(connection.scalar(query) or 0 for query in highest_ids)


def is_stale(connection: sa.Connection) -> sa.ColumnElement[bool]:
    """Return the condition that a form needs to be classified."""
    return forms.c.types_version < types_version(connection)


def has_stale_forms(connection: sa.Connection) -> bool:
    """Return whether any form needs to be classified."""
    oldest = connection.scalar(sa.select(sa.func.min(forms.c.types_version)))
    return oldest is not None and oldest < types_version(connection)


def stale_forms(
    connection: sa.Connection, among: Sequence[int] | None, limit: int
) -> list[tuple[int, str, Form]]:
    """Return the id, digest and content of the stalest forms, perhaps only `among` some."""
    query = sa.select(forms.c.id, forms.c.digest, forms.c.data).where(is_stale(connection))
    stalest = query.order_by(forms.c.types_version).limit(limit)
    rows = connection.execute(stalest if among is None else stalest.where(forms.c.id.in_(among)))
    return [(row.id, row.digest, load(row.data, Form)) for row in rows]


def save_inferred(
    connection: sa.Connection,
    id: int,
    digest: str,
    form: Form,
    answer: Classification,
    version: int,
) -> None:
    """Store a form's types and meanings, unless it has changed or been classified since."""
    corrected, meanings = corrections_of(connection, id), answer.meanings_of(form)
    update = forms.update().filter_by(id=id, digest=digest).where(forms.c.types_version <= version)
    values = {
        "types_version": version,
        "subject": answer.subject,
        "meanings": pack_meanings(meanings),
        **_type_columns(corrected.form_type, answer.form_candidates),
    }
    if not connection.execute(update, values).rowcount or not form.fields:
        return
    field_types, rows = corrected.field_types, []
    meaning_ids = add_meanings(connection, meanings)
    for index, field in enumerate(form.fields):
        # The controls of one field all have the same candidates.
        guesses = answer.field_candidates.get(field.positions[0], ()) if field.positions else ()
        rows.append(
            {
                "form": id,
                "field": index + 1,
                "meaning_id": meaning_ids[index],
                "candidates": dump([TypeCandidate(*guess) for guess in guesses]),
                "ambiguity": None if index in field_types else _ambiguity(guesses),
                **_type_columns(field_types.get(index), guesses),
            }
        )
    connection.execute(_UPDATE_FIELD, rows)


def types_in_use(connection: sa.Connection) -> list[set[str]]:
    """Return the types that the stored forms have, and those that the stored fields have."""
    queries = (sa.select(c).where(c.is_not(None)).distinct() for c in (forms.c.type, fields.c.type))
    return [set(connection.scalars(query)) for query in queries]


def _type_columns(correction: str | None, guesses: Sequence[Guess]) -> dict[str, object]:
    best = next(iter(guesses), None)
    # The classifier gives a correction back with the one spelling that its type has.
    if correction and (not best or best.type.casefold() != correction.casefold()):
        best = Guess(correction, 1.0)
    return {"type": best and best.type, "confidence": best and best.confidence}


def _ambiguity(guesses: Sequence[Guess]) -> float | None:
    """Return how ambiguous a field's type is, up to 1, or None if it is clear."""
    first, second, *_ = [guess.confidence for guess in guesses] + [0.0, 0.0]
    lead = first - second
    # It is coarse, so that a slight effect of each answer does not shuffle the queue.
    return round(1 - lead, 1) if lead < _CLEAR_LEAD or first < _CLEAR_CONFIDENCE else None
