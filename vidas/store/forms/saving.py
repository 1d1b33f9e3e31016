"""Saves the forms that a page has now: each is new, changed, unchanged or gone."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from vidas.forms.changes import (
    SAME_FORM,
    describe_changes,
    fingerprint,
    same_form_score,
    stable_action,
)
from vidas.forms.classification import FormIndex
from vidas.forms.form import Control, Field, Form
from vidas.forms.similarity import FieldText
from vidas.store.database import Database, dump, insert, keep_newest, load, now
from vidas.store.forms import retention, types
from vidas.store.forms.index import FieldIndex
from vidas.store.forms.meanings import add_meanings, pack_meanings
from vidas.store.forms.records import SavedForm, SaveOutcome
from vidas.store.forms.rows import Row, batches, clean, digest, let_others_write
from vidas.store.schema import changes, fields, forms, occurrences, pages
from vidas.urls import canonical, site_of

T = TypeVar("T", Control, Field)

_CHANGES_KEPT = 20
_MAX_SITE_LENGTH = 300
#: A changed form is compared with this many of the forms that its page has lost.
_MAX_COMPARED = 20
#: How many new field texts one transaction may have to find a cluster for.
_MAX_NEW_TEXTS = 100


def save_page(database: Database, url: str, found: Iterable[Form]) -> list[SavedForm]:
    """Store these as all the forms on a page. Return what became of each, and of any that is gone.

    Any number of threads and processes may save to one prepared store at once.
    """
    url = clean(url).partition("#")[0]
    distinct: dict[str, Form] = {}
    for form in map(_without_secrets, found):
        distinct.setdefault(digest(dump(fingerprint(form))), form)
    if not distinct:  # Most pages never had a form, and need no write.
        with database.reading() as connection:
            if not _page_id(connection, url):
                return []
    _index_ahead(database, distinct.values())
    return database.write(lambda connection: _PageWriter(connection, url).save(distinct))


def site_name(url: str) -> str:
    """Return the site of a URL as it is stored and shown. A file is a site of its own."""
    host, port = site_of(url) or (url, None)
    return (f"{host}:{port}" if port else host)[-_MAX_SITE_LENGTH:]


def _without_secrets(form: Form) -> Form:
    """Return a form without secret values, credentials, or characters that cannot be stored."""
    safe_fields = tuple(
        replace(_blank_if_secret(field), controls=tuple(map(_blank_if_secret, field.controls)))
        for field in form.fields
    )
    form = replace(form, controls=tuple(map(_blank_if_secret, form.controls)), fields=safe_fields)
    return msgspec.convert(clean(msgspec.to_builtins(form)), Form)


def _blank_if_secret(item: T) -> T:
    return replace(item, values=()) if item.kind in ("password", "hidden") else item


def _page_id(connection: sa.Connection, url: str) -> int | None:
    query = sa.select(pages.c.id).filter_by(digest=digest(canonical(url)))
    return connection.execute(query).scalar()


def _index_ahead(database: Database, page_forms: Iterable[Form]) -> None:
    """Index all but the last batch of a large page's new texts, so that no write is long."""
    texts = dict.fromkeys(FieldText.of(field) for form in page_forms for field in form.fields)
    if len(texts) > _MAX_NEW_TEXTS:
        with database.reading() as connection:
            stored = FieldIndex.current(connection).find(texts)
        new = [text for text in texts if text not in stored]
        for batch in list(batches(new, _MAX_NEW_TEXTS))[:-1]:
            with database.writing() as connection:
                FieldIndex.current(connection, create=True).add(batch)
            let_others_write()


class _PageWriter:
    """Brings the store up to date with one page, within one transaction.

    A form's key is the digest of its fingerprint. An occurrence is a row that says how a form was
    when this page was last read.
    """

    def __init__(self, connection: sa.Connection, url: str) -> None:
        self._connection, self._index = connection, FieldIndex.current(connection, create=True)
        self._url, self._site, self._now = url, site_name(url), now(connection)
        self._page_id = _page_id(connection, url) or insert(
            connection, pages, digest=digest(canonical(url)), url=url
        )

    def save(self, by_key: dict[str, Form]) -> list[SavedForm]:
        """Store the page's forms, and return what became of each and of any that is gone."""
        before, stored = self._occurrences(), self._stored_forms(list(by_key))
        staying = {row.id for row in stored.values()}
        lost = {id: (row, load(row.data, Form)) for id, row in before.items() if id not in staying}

        saved, seen = [], []
        for key, form in by_key.items():
            same = stored.get(key)
            occurrence = before.get(same.id) if same else None
            predecessor = None if occurrence else _take_predecessor(key, form, lost)
            if same:
                id, outcome = same.id, self._see_again(same, form, occurrence)
            elif predecessor and predecessor.digest != key:
                id, outcome = self._write_form(key, form, predecessor.id), SaveOutcome.CHANGED
                self._record_change(id, _changes_since(predecessor, form))
            else:  # It is new, or the same as ever here while it has changed on other pages.
                id, outcome = self._write_form(key, form), SaveOutcome.NEW
            if predecessor:
                self._carry_corrections(predecessor, id, form)
            saved.append(SavedForm(id, outcome))
            seen.append({"form_id": id, "digest": key, "action": stable_action(form)})

        self._connection.execute(occurrences.delete().filter_by(page_id=self._page_id))
        if seen:
            self._connection.execute(occurrences.insert().values(page_id=self._page_id), seen)
        else:
            self._connection.execute(pages.delete().filter_by(id=self._page_id))
        present = {each.id for each in saved}
        gone = [id for id in sorted(before.keys() - present) if self._mark_if_gone(id)]
        for id in present - before.keys():
            retention.trim_pages(self._connection, id)
        if gone:
            retention.trim_gone(self._connection, self._site)
        if any(each.outcome is SaveOutcome.NEW for each in saved):
            retention.trim_unseen(self._connection, self._site)
        return saved + [SavedForm(id, SaveOutcome.GONE) for id in gone]

    def _occurrences(self) -> dict[int, Row]:
        """Return the forms that the page had when it was last read, by their ids."""
        query = (
            sa.select(forms.c.id, forms.c.data, occurrences.c.digest, occurrences.c.action)
            .join(occurrences)
            .where(occurrences.c.page_id == self._page_id)
            .order_by(occurrences.c.id)
        )
        return {row.id: row for row in self._connection.execute(query)}

    def _stored_forms(self, keys: list[str]) -> dict[str, Row]:
        """Return the site's forms that have one of these keys."""
        query = sa.select(forms.c.digest, forms.c.id, forms.c.gone_at).filter_by(site=self._site)
        rows = self._connection.execute(query.where(forms.c.digest.in_(keys)))
        return {row.digest: row for row in rows}

    def _see_again(self, row: Row, form: Form, occurrence: Row | None) -> SaveOutcome:
        self._update(row.id, last_seen=self._now, gone_at=None)
        if row.gone_at:
            self._record_change(row.id, ["it is back"])
        elif occurrence and occurrence.digest == row.digest and _has_new_action(form, occurrence):
            self._update(row.id, data=dump(form))
            self._record_change(row.id, [_new_action(form)])
        else:
            return SaveOutcome.UNCHANGED
        return SaveOutcome.CHANGED

    def _write_form(self, key: str, form: Form, id: int | None = None) -> int:
        """Write a form and its fields, as a new one or over the one with `id`. Return its id."""
        text_ids = self._index.add([FieldText.of(field) for field in form.fields])
        answer = FormIndex().classify(form)  # The user's corrections are applied later.
        meanings = answer.meanings_of(form)
        row = {
            "subject": answer.subject,
            "meanings": pack_meanings(meanings),
            "digest": key,
            "data": dump(form),
            "text_ids": " ".join(map(str, text_ids)),
            "last_seen": self._now,
            "types_version": types.UNCLASSIFIED,
        }
        if id is None:
            id = insert(self._connection, forms, site=self._site, first_seen=self._now, **row)
        else:
            self._update(id, **row)
            self._connection.execute(fields.delete().filter_by(form_id=id))
        field_rows = [
            {"number": n, "text_id": text_id, "kind": f.kind, "name": f.name, "label": f.label}
            for n, (f, text_id) in enumerate(zip(form.fields, text_ids, strict=True), 1)
        ]
        for field_row, meaning_id in zip(
            field_rows, add_meanings(self._connection, meanings), strict=True
        ):
            field_row["meaning_id"] = meaning_id
        if field_rows:
            self._connection.execute(fields.insert().values(form_id=id), field_rows)
        return id

    def _carry_corrections(self, old: Row, id: int, form: Form) -> None:
        """Give a form the corrections of the one that it has replaced. Its own win."""
        carried = types.corrections_of(self._connection, old.id)
        carried = carried.after_change(load(old.data, Form), form)
        if id != old.id:
            carried = types.corrections_of(self._connection, id).merged_with(carried)
        types.save_corrections(self._connection, id, carried)

    def _mark_if_gone(self, id: int) -> bool:
        """Mark a form as gone if it is on no other page, and return whether it is."""
        if self._connection.scalar(sa.select(occurrences.c.id).filter_by(form_id=id).limit(1)):
            return False
        self._update(id, gone_at=self._now)
        self._record_change(id, ["it is gone"])
        return True

    def _update(self, id: int, **values: Any) -> None:
        self._connection.execute(forms.update().filter_by(id=id), values)

    def _record_change(self, id: int, what: list[str]) -> None:
        self._update(id, changed_at=self._now)
        row = {"form_id": id, "created_at": self._now, "url": self._url, "data": dump(what)}
        insert(self._connection, changes, **row)
        keep_newest(self._connection, changes, _CHANGES_KEPT, changes.c.form_id == id)


def _take_predecessor(key: str, form: Form, lost: dict[int, tuple[Row, Form]]) -> Row | None:
    """Take the form that has become `form`, if any, out of those that the page has lost."""
    scores = {
        row.id: same_form_score(old, form) + (2 if row.digest == key else 0)
        for row, old in islice(lost.values(), _MAX_COMPARED)
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return lost.pop(best)[0] if best is not None and scores[best] >= SAME_FORM else None


def _changes_since(occurrence: Row, form: Form) -> list[str]:
    moved = [_new_action(form)] if occurrence.action != stable_action(form) else []
    return describe_changes(load(occurrence.data, Form), form) + moved


def _has_new_action(form: Form, occurrence: Row) -> bool:
    """Return whether a form's action is new to this page, and no other page has shown it yet."""
    action = stable_action(form)
    return action != occurrence.action and action != stable_action(load(occurrence.data, Form))


def _new_action(form: Form) -> str:
    return f"it is now sent to {form.action or 'no URL'}"
