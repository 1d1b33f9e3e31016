"""Saves the forms that a page has now: each is new, changed, unchanged or gone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import msgspec
import sqlalchemy as sa

from vidas.forms.changes import fingerprint, stable_action
from vidas.forms.form import Control, Field, Form
from vidas.forms.identity import SAME_FORM, is_sent_to_same_place, is_successor, same_form_score
from vidas.forms.similarity import FieldText
from vidas.store.database import Database, dump, insert, load
from vidas.store.forms import retention
from vidas.store.forms.index import FieldIndex
from vidas.store.forms.records import SavedForm, SaveOutcome
from vidas.store.forms.rows import Row, batches, clean, digest, let_others_write
from vidas.store.forms.versions import FormVersions, describe_action
from vidas.store.schema import forms, occurrences, pages
from vidas.urls import canonical, site_of

T = TypeVar("T", Control, Field)
#: The forms that a page has lost, by id: how each was on the page, and how it is stored.
_Lost = dict[int, tuple[Row, Form]]

_MAX_SITE_LENGTH = 300
#: A changed form is compared with this many of the forms that it may once have been.
_MAX_COMPARED = 20
#: Those are chosen among this many of its site's newest.
_MAX_LISTED = 500
#: How many forms of a site may differ only in their actions. Any more count as the first.
_MAX_TWINS = 10
#: How many new field texts one transaction may have to find a cluster for.
_MAX_NEW_TEXTS = 100


def save_page(
    database: Database,
    url: str,
    found: Iterable[Form],
    *,
    moved_from: Sequence[str] = (),
    just_seen: Collection[int] = (),
) -> list[SavedForm]:
    """Store these as all the forms on a page. Return what became of each, and of any that is gone.

    `moved_from` are the URLs that redirected to the page. `just_seen` are the ids of the forms that
    the same crawl or command has already seen, and which so cannot have become one of these. Any
    number of threads and processes may save to one prepared store at once.
    """
    url = _page_url(url)
    twins: defaultdict[str, list[Form]] = defaultdict(list)
    distinct = []
    for form in map(_without_secrets, found):
        alike = twins[key := digest(dump(fingerprint(form)))]
        if len(alike) < _MAX_TWINS and not any(is_sent_to_same_place(form, f) for f in alike):
            alike.append(form)
            distinct.append((key, form))
    if not distinct:  # Most pages never had a form, and need no write.
        with database.reading() as connection:
            if not _page_id(connection, url):
                return []
    _index_ahead(database, (form for _, form in distinct))
    return database.write(
        lambda connection: _PageWriter(connection, url, moved_from, just_seen).save(distinct)
    )


def site_name(url: str) -> str:
    """Return the site of a URL as it is stored and shown. A file is a site of its own."""
    host, port = site_of(url) or (url, None)
    return (f"{host}:{port}" if port else host)[-_MAX_SITE_LENGTH:]


def page_digest(url: str) -> str:
    """Return what the store finds the page at a URL by."""
    return digest(canonical(_page_url(url)))


def _page_url(url: str) -> str:
    return str(clean(url).partition("#")[0])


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
    query = sa.select(pages.c.id).filter_by(digest=page_digest(url))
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

    A form's key is the digest of its fingerprint, with a number after it if the site has twins:
    forms that differ only in their actions. An occurrence is a row that says how a form was when
    this page was last read.
    """

    def __init__(
        self,
        connection: sa.Connection,
        url: str,
        moved_from: Sequence[str],
        just_seen: Collection[int],
    ) -> None:
        self._connection, self._site, self._just_seen = connection, site_name(url), just_seen
        self._versions = FormVersions(connection, self._site, url)
        self._url = url
        self._page_id = _page_id(connection, url) or insert(
            connection, pages, digest=page_digest(url), url=url
        )
        old_ids = {_page_id(connection, old) for old in moved_from}
        self._old_page_ids = [id for id in old_ids if id and id != self._page_id]
        #: The forms that are on this page, or were, and so have not come here from elsewhere.
        self._taken: set[int] = set()

    def save(self, found: Sequence[tuple[str, Form]]) -> list[SavedForm]:
        """Store the page's forms, and return what became of each and of any that is gone."""
        before, identified = self._occurrences(), self._identify(found)
        staying = {same.id for _, _, same in identified if same}
        lost = {id: (row, load(row.data, Form)) for id, row in before.items() if id not in staying}
        self._taken = staying | before.keys()

        saved, seen, replaced_by = [], [], {}
        for key, form, same in identified:
            occurrence = before.get(same.id) if same else None
            predecessor = None if occurrence else _take_predecessor(key, form, lost)
            if same:
                each = SavedForm(same.id, self._see_again(same, form, occurrence))
                if predecessor:
                    self._versions.copy_corrections(predecessor.id, same.id)
                    replaced_by[predecessor.id] = same.id
            elif predecessor:
                each = self._succeed(predecessor, key, form)
            else:
                each = self._arrive(key, form)
            self._taken.add(each.id)
            saved.append(each)
            seen.append({"form_id": each.id, "digest": key, "action": stable_action(form)})

        self._set_occurrences(seen)
        gone = []
        for id in sorted(before.keys() - {each.id for each in saved}):
            if self._connection.scalar(sa.select(occurrences.c.id).filter_by(form_id=id).limit(1)):
                continue
            if later := self._later_version(id, replaced_by.get(id)):
                self._versions.merge(id, later)
                merged = SavedForm(id, SaveOutcome.CHANGED)
                saved = [merged if each.id == later else each for each in saved]
            else:
                self._versions.update(id, gone_at=self._versions.now)
                self._versions.record(id, ["it is gone"])
                gone.append(SavedForm(id, SaveOutcome.GONE))
        self._note_newest(saved)
        self._trim(saved + gone, before.keys())
        return saved + gone

    def _occurrences(self) -> dict[int, Row]:
        """Return the forms that the page had when it was last read, by their ids."""
        query = (
            sa.select(forms.c.id, forms.c.data, occurrences.c.digest, occurrences.c.action)
            .join(occurrences)
            .where(occurrences.c.page_id == self._page_id)
            .order_by(occurrences.c.id)
        )
        return {row.id: row for row in self._connection.execute(query)}

    def _identify(self, found: Sequence[tuple[str, Form]]) -> list[tuple[str, Form, Row | None]]:
        """Return each form's key, the form, and its row if it is stored just as it is."""
        columns = forms.c.digest, forms.c.id, forms.c.gone_at, forms.c.data
        query = sa.select(*columns).filter_by(site=self._site)
        rows = {
            row.digest: row
            for batch in batches({key for base, _ in found for key in _twin_keys(base)})
            for row in self._connection.execute(query.where(forms.c.digest.in_(batch)))
        }
        identified: dict[str, tuple[str, Form, Row | None]] = {}
        for base, form in found:
            keys = [key for key in _twin_keys(base) if key not in identified]
            stored = {key: load(rows[key].data, Form) for key in keys if key in rows}
            equal = [key for key, f in stored.items() if stable_action(f) == stable_action(form)]
            alike = equal or [key for key, f in stored.items() if is_sent_to_same_place(form, f)]
            key = (alike or [key for key in keys if key not in rows] or keys)[0]
            identified[key] = key, form, rows.get(key)
        return list(identified.values())

    def _see_again(self, row: Row, form: Form, occurrence: Row | None) -> SaveOutcome:
        self._versions.update(row.id, last_seen=self._versions.now, gone_at=None)
        if row.gone_at:
            self._versions.record(row.id, ["it is back"])
        elif occurrence and occurrence.digest == row.digest and _has_new_action(form, occurrence):
            self._versions.update(row.id, data=dump(form))
            self._versions.record(row.id, [describe_action(form)])
        else:
            return SaveOutcome.UNCHANGED
        return SaveOutcome.CHANGED

    def _succeed(self, old: Row, key: str, form: Form) -> SavedForm:
        """Store a form that stands where another stood."""
        first_page = self._connection.scalar(
            sa.select(sa.func.min(occurrences.c.page_id))
            .join(forms)
            .where(forms.c.id == old.id, forms.c.digest == occurrences.c.digest)
            .where(occurrences.c.page_id != self._page_id)
        )
        if not first_page or not _is_as_it_was(old, key, form):
            self._versions.change(old.id, key, form, old_action=old.action)
            return SavedForm(old.id, SaveOutcome.CHANGED)
        # It is the same as ever here, and other on other pages. The older page keeps the id.
        if self._page_id < first_page:
            self._versions.split(old.id, key, form)
            return SavedForm(old.id, SaveOutcome.UNCHANGED)
        return SavedForm(self._versions.add(key, form, corrected_like=old.id), SaveOutcome.NEW)

    def _arrive(self, key: str, form: Form) -> SavedForm:
        """Store a form that is new to this page, as a new form or as another's new version."""
        if id := self._earlier_version(form):
            self._versions.change(id, key, form)
            return SavedForm(id, SaveOutcome.CHANGED)
        return SavedForm(self._versions.add(key, form), SaveOutcome.NEW)

    def _earlier_version(self, form: Form) -> int | None:
        """Return the id of the form, gone or on other pages, that has become this one."""
        on_a_page = sa.select(occurrences.c.id).where(occurrences.c.form_id == forms.c.id)
        has_moved = on_a_page.where(occurrences.c.page_id.in_(self._old_page_ids)).exists()
        is_sent_alike = on_a_page.where(occurrences.c.action == stable_action(form)).exists()
        is_gone = forms.c.gone_at.is_not(None)
        moved = self._site_forms(has_moved) if self._old_page_ids else {}
        gone = self._site_forms(is_gone)
        elsewhere = self._site_forms(is_sent_alike) if form.action else {}
        was_here = {id for id, old in gone.items() if _page_url(old.url) == self._url}
        scores = {
            id: same_form_score(old, form)
            for id, old in (elsewhere | gone | moved).items()
            if id in was_here or is_successor(old, form, old_is_gone=id in gone or id in moved)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] >= SAME_FORM else None

    def _later_version(self, id: int, replaced_by: int | None) -> int | None:
        """Return the id of the form that one on no page had become before that was known."""
        old = self._connection.execute(sa.select(forms).filter_by(id=id)).one()
        is_later = (forms.c.id > (old.newest_id or id)) & forms.c.gone_at.is_(None)
        query = sa.select(forms.c.id, forms.c.data).filter_by(site=self._site).where(is_later)
        rows = self._connection.execute(query.order_by(forms.c.id.desc()).limit(_MAX_COMPARED))
        form, later = load(old.data, Form), {row.id: load(row.data, Form) for row in rows}
        if replaced_by:
            return replaced_by if replaced_by in later else None
        alike = [each for each in later if is_successor(form, later[each], old_is_gone=True)]
        return max(alike, key=lambda each: same_form_score(form, later[each]), default=None)

    def _site_forms(self, which: sa.ColumnElement[bool]) -> dict[int, Form]:
        """Return the newest of the site's forms that meet a condition, and are not just seen."""
        found = self._newest_ids(which)
        ids = [id for id in found if id not in self._taken and id not in self._just_seen]
        query = sa.select(forms.c.id, forms.c.data).where(forms.c.id.in_(ids[:_MAX_COMPARED]))
        return {id: load(data, Form) for id, data in self._connection.execute(query)} if ids else {}

    def _newest_ids(self, which: sa.ColumnElement[bool]) -> Sequence[int]:
        query = sa.select(forms.c.id).filter_by(site=self._site).where(which)
        return self._connection.scalars(query.order_by(forms.c.id.desc()).limit(_MAX_LISTED)).all()

    def _note_newest(self, saved: Sequence[SavedForm]) -> None:
        """Note that the forms seen here and just before are there beside all that are stored."""
        ids = [each.id for each in saved]
        if self._just_seen and any(each.outcome == SaveOutcome.NEW for each in saved):
            ids += [id for id in self._newest_ids(sa.true()) if id in self._just_seen]
        newest = self._connection.scalar(sa.select(sa.func.max(forms.c.id)))
        for batch in batches(ids):
            self._connection.execute(
                forms.update().where(forms.c.id.in_(batch)), {"newest_id": newest}
            )

    def _set_occurrences(self, seen: list[dict[str, object]]) -> None:
        """Replace the page's occurrences. Its forms are no longer at the URLs that it has left."""
        self._connection.execute(occurrences.delete().filter_by(page_id=self._page_id))
        if not seen:
            self._connection.execute(pages.delete().filter_by(id=self._page_id))
            return
        self._connection.execute(occurrences.insert().values(page_id=self._page_id), seen)
        if self._old_page_ids:
            is_here = occurrences.c.form_id.in_([row["form_id"] for row in seen])
            is_left = occurrences.c.page_id.in_(self._old_page_ids)
            retention.delete_occurrences(self._connection, is_here & is_left)

    def _trim(self, saved: Sequence[SavedForm], before: Collection[int]) -> None:
        outcomes = {each.outcome for each in saved}
        for id in {each.id for each in saved}.difference(before):
            retention.trim_pages(self._connection, id)
        if SaveOutcome.GONE in outcomes:
            retention.trim_gone(self._connection, self._site)
        if SaveOutcome.NEW in outcomes:
            retention.trim_unseen(self._connection, self._site)


def _twin_keys(base: str) -> list[str]:
    return [base, *(f"{base}/{number}" for number in range(2, _MAX_TWINS + 1))]


def _is_as_it_was(occurrence: Row, key: str, form: Form) -> bool:
    """Return whether a form is just what its page had when that was last read."""
    has_same_fields = occurrence.digest.partition("/")[0] == key.partition("/")[0]
    return bool(has_same_fields and occurrence.action == stable_action(form))


def _take_predecessor(key: str, form: Form, lost: _Lost) -> Row | None:
    """Take the form that has become `form`, if any, out of those that the page has lost."""
    scores = {
        row.id: same_form_score(old, form) + 2 * _is_as_it_was(row, key, form)
        for row, old in islice(lost.values(), _MAX_COMPARED)
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return lost.pop(best)[0] if best is not None and scores[best] >= SAME_FORM else None


def _has_new_action(form: Form, occurrence: Row) -> bool:
    """Return whether a form's action is new to this page, and no other page has shown it yet."""
    action = stable_action(form)
    return action != occurrence.action and action != stable_action(load(occurrence.data, Form))
