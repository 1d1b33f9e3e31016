"""The types of forms and fields, kept so that they can be filtered by. They are inferred when they are needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from vidas.forms.form import Form
from vidas.store.database import dump, insert, load
from vidas.store.forms import corrections
from vidas.store.forms.records import Candidate
from vidas.store.schema.forms import fields, forms, typists

#: A field is ambiguous if its likeliest type leads the next by less than this, or has less confidence than that.
_LEAD, _CONFIDENCE = 0.25, 0.5

_SET_FIELD = fields.update().where(
    fields.c.form_id == sa.bindparam("form"), fields.c.number == sa.bindparam("field")
)


@dataclass(frozen=True, slots=True)
class Inferred:
    """For a form and for each of its fields, the likeliest types, the best first."""

    form: Sequence[Candidate]
    fields: Sequence[Sequence[Candidate]]


def typist(connection: sa.Connection) -> str | None:
    """The name of whatever has been inferring the types."""
    name: str | None = connection.scalar(sa.select(typists.c.name))
    return name


def appoint(connection: sa.Connection, name: str) -> None:
    """All that another typist has inferred is stale from now on."""
    if typist(connection) != name:
        connection.execute(typists.delete())
        insert(connection, typists, name=name)


def stale(
    connection: sa.Connection, *, among: Sequence[int] | None = None, limit: int
) -> dict[int, tuple[str, Form]]:
    """The digests and content of forms that have not been typed since the last lesson, the longest ago first."""
    query = sa.select(forms.c.id, forms.c.digest, forms.c.data).where(is_stale(connection))
    query = query.order_by(forms.c.lessons) if among is None else query.where(forms.c.id.in_(among))
    return {
        row.id: (row.digest, load(row.data, Form)) for row in connection.execute(query.limit(limit))
    }


def is_stale(connection: sa.Connection) -> sa.ColumnElement[bool]:
    return forms.c.lessons < corrections.lessons(connection)


def save(connection: sa.Connection, id: int, digest: str, lessons: int, inferred: Inferred) -> None:
    """The user's word wins. Nothing is written if the form has changed, or been typed with more lessons, meanwhile."""
    given = corrections.of_one(connection, id)
    same = forms.update().where(
        forms.c.id == id, forms.c.digest == digest, forms.c.lessons <= lessons
    )
    if not connection.execute(
        same, {"lessons": lessons, **_verdict(given.form_type, inferred.form)}
    ).rowcount:
        return
    corrected = given.field_types
    rows = [
        {
            "form": id,
            "field": index + 1,
            "candidates": dump(candidates),
            "doubt": None if index in corrected else _doubt(candidates),
            **_verdict(corrected.get(index), candidates),
        }
        for index, candidates in enumerate(inferred.fields)
    ]
    if rows:
        connection.execute(_SET_FIELD, rows)


def names(connection: sa.Connection) -> tuple[set[str], set[str]]:
    """The types that forms have, and that fields have."""
    of_forms, of_fields = (
        sa.select(t.c.type).where(t.c.type.is_not(None)).distinct() for t in (forms, fields)
    )
    return set(connection.scalars(of_forms)), set(connection.scalars(of_fields))


def _verdict(given: str | None, candidates: Sequence[Candidate]) -> dict[str, object]:
    best = Candidate(given, 1.0) if given else next(iter(candidates), None)
    return {"type": best and best.type, "confidence": best and best.confidence}


def _doubt(candidates: Sequence[Candidate]) -> float | None:
    first, second, *_ = [*(candidate.confidence for candidate in candidates), 0.0, 0.0]
    return 1 - (first - second) if first - second < _LEAD or first < _CONFIDENCE else None
