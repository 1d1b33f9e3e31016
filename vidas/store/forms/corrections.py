"""The types that the user has given."""

from __future__ import annotations

from collections.abc import Iterable

import sqlalchemy as sa

from vidas.forms.form import Form
from vidas.forms.identity import Corrections
from vidas.store.database import dump, insert, load
from vidas.store.schema.forms import corrections, forms, typists

#: The `lessons` of a form whose types have not been inferred for it as it is now.
UNTYPED = -1


def of(connection: sa.Connection, ids: Iterable[int]) -> dict[int, Corrections]:
    rows = connection.execute(sa.select(corrections).where(corrections.c.form_id.in_(list(ids))))
    return {row.form_id: load(row.data, Corrections) for row in rows}


def of_one(connection: sa.Connection, form: int) -> Corrections:
    return of(connection, [form]).get(form, Corrections())


def save(connection: sa.Connection, form: int, given: Corrections) -> None:
    if given != of_one(connection, form):
        connection.execute(corrections.delete().filter_by(form_id=form))
        insert(connection, corrections, form_id=form, data=dump(given))


def lessons(connection: sa.Connection) -> int:
    """A number that grows whenever there is something new to learn from, or another typist."""
    return sum(
        connection.scalar(sa.select(sa.func.max(table.c.id))) or 0
        for table in (corrections, typists)
    )


def examples(connection: sa.Connection) -> list[tuple[Form, Corrections]]:
    query = (
        sa.select(forms.c.data, corrections.c.data)
        .join_from(corrections, forms)
        .order_by(corrections.c.id)
    )
    found = ((form, load(given, Corrections)) for form, given in connection.execute(query))
    return [
        (load(form, Form), given) for form, given in found if given.form_type or given.field_types
    ]
