"""Writes a stored form's versions: its fields, its history, and the corrections that follow it."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from vidas.forms.changes import changed_fields, describe_changes, stable_action
from vidas.forms.classification import FormIndex
from vidas.forms.form import Form
from vidas.forms.similarity import FieldText
from vidas.store.database import dump, insert, keep_newest, load, now
from vidas.store.forms import types
from vidas.store.forms.index import FieldIndex
from vidas.store.forms.meanings import add_meanings, pack_meanings
from vidas.store.schema import changes, fields, forms, occurrences, pages

_CHANGES_KEPT = 20


class FormVersions:
    """Changes the forms of one site, within one transaction. `url` is the page that was read."""

    def __init__(self, connection: sa.Connection, site: str, url: str) -> None:
        self._connection, self._index = connection, FieldIndex.current(connection, create=True)
        self._site, self._url, self.now = site, url, now(connection)

    def add(self, key: str, form: Form, *, corrected_like: int | None = None) -> int:
        """Store a new form, perhaps with the corrections of another, and return its id."""
        id = self._write(key, form)
        if corrected_like:
            self.copy_corrections(corrected_like, id)
        return id

    def change(self, id: int, key: str, form: Form, *, old_action: str | None = None) -> None:
        """Put a new version in the place of a form, and record how they differ.

        `old_action` is the stable action that the form had on this page, if it was here.
        """
        old = self._stored(id)
        what = describe_changes(old, form)
        if (stable_action(old) if old_action is None else old_action) != stable_action(form):
            what.append(describe_action(form))
        if self._connection.scalar(sa.select(forms.c.gone_at).filter_by(id=id)):
            what.insert(0, "it is back")
        self._replace(id, key, form, changed_fields(old, form))
        self.record(id, what)

    def merge(self, id: int, later_id: int) -> None:
        """Let a form take over a later one, which has turned out to be its new version."""
        later = self._connection.execute(sa.select(forms).filter_by(id=later_id)).one()
        corrected = types.corrections_of(self._connection, later_id)
        for table in occurrences, changes:
            self._connection.execute(table.update().filter_by(form_id=later_id), {"form_id": id})
        self._connection.execute(forms.delete().filter_by(id=later_id))
        self.change(id, later.digest, load(later.data, Form))
        carried = types.corrections_of(self._connection, id)
        types.save_corrections(self._connection, id, corrected.merged_with(carried))

    def split(self, id: int, key: str, form: Form) -> None:
        """Give a form back its earlier version. The later one becomes a form of its own."""
        later = self._connection.execute(sa.select(forms).filter_by(id=id)).one()
        corrected = types.corrections_of(self._connection, id)
        self._replace(id, key, form, {})
        later_id = self._write(later.digest, load(later.data, Form))
        types.save_corrections(self._connection, later_id, corrected)
        its_pages = occurrences.update().filter_by(form_id=id, digest=later.digest)
        self._connection.execute(its_pages, {"form_id": later_id})
        urls = sa.select(pages.c.url).join(occurrences).where(occurrences.c.form_id == later_id)
        its_changes = changes.update().where(changes.c.form_id == id, changes.c.url.in_(urls))
        self._connection.execute(its_changes, {"form_id": later_id})
        for each in id, later_id:
            last = sa.select(sa.func.max(changes.c.created_at)).filter_by(form_id=each)
            self.update(each, changed_at=self._connection.scalar(last))

    def copy_corrections(self, old_id: int, id: int) -> None:
        """Give a form the corrections of the one whose place it has taken. Its own win."""
        old = types.corrections_of(self._connection, old_id)
        carried = old.after_change(self._stored(old_id), self._stored(id))
        own = types.corrections_of(self._connection, id)
        types.save_corrections(self._connection, id, own.merged_with(carried))

    def update(self, id: int, **values: Any) -> None:
        """Set some columns of a form's row."""
        self._connection.execute(forms.update().filter_by(id=id), values)

    def record(self, id: int, what: list[str]) -> None:
        """Add a change to a form's history."""
        self.update(id, changed_at=self.now)
        row = {"form_id": id, "created_at": self.now, "url": self._url, "data": dump(what)}
        insert(self._connection, changes, **row)
        keep_newest(self._connection, changes, _CHANGES_KEPT, changes.c.form_id == id)

    def _stored(self, id: int) -> Form:
        query = sa.select(forms.c.data).filter_by(id=id)
        return load(self._connection.execute(query).scalar_one(), Form)

    def _replace(self, id: int, key: str, form: Form, marks: dict[int, str]) -> None:
        carried = types.corrections_of(self._connection, id).after_change(self._stored(id), form)
        self._write(key, form, id, marks)
        types.save_corrections(self._connection, id, carried)

    def _write(
        self, key: str, form: Form, id: int | None = None, marks: dict[int, str] | None = None
    ) -> int:
        """Write a form and its fields, as a new one or over the one with `id`. Return its id."""
        text_ids = self._index.add([FieldText.of(field) for field in form.fields])
        answer = FormIndex().classify(form)  # The user's corrections are applied later.
        meanings = answer.meanings_of(form)
        row = {
            "digest": key,
            "data": dump(form),
            "text_ids": " ".join(map(str, text_ids)),
            "subject": answer.subject,
            "meanings": pack_meanings(meanings),
            "last_seen": self.now,
            "gone_at": None,
            "types_version": types.UNCLASSIFIED,
        }
        if id is None:
            id = insert(self._connection, forms, site=self._site, first_seen=self.now, **row)
        else:
            self.update(id, **row)
            self._connection.execute(fields.delete().filter_by(form_id=id))
        meaning_ids = add_meanings(self._connection, meanings)
        field_rows = [
            {"number": index + 1, "kind": field.kind, "name": field.name, "label": field.label}
            | {"text_id": text_ids[index], "meaning_id": meaning_ids[index]}
            | {"change": marks.get(index) if marks else None}
            for index, field in enumerate(form.fields)
        ]
        if field_rows:
            self._connection.execute(fields.insert().values(form_id=id), field_rows)
        return id


def describe_action(form: Form) -> str:
    """Return the phrase for a form's being sent elsewhere."""
    return f"it is now sent to {form.action or 'no URL'}"
