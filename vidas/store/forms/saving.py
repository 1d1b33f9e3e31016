"""Bringing the store up to date with what one page has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import msgspec
import sqlalchemy as sa

from vidas.forms.form import Control, Form
from vidas.forms.identity import differences, essence, kinship, target
from vidas.forms.similarity import Wording
from vidas.store.database import dump, insert, keep_newest, load, now
from vidas.store.forms import corrections, retention
from vidas.store.forms.clusters import Index
from vidas.store.forms.records import Outcome, Saved
from vidas.store.forms.rows import Row, clean, digest
from vidas.store.schema.forms import changes, fields, forms, pages, sightings
from vidas.urls import canonical, site_of

_CHANGES_KEPT = 20
_MAX_SITE = 300
#: A changed form is compared with this many of those that its page has lost, in their order.
_MAX_SUSPECTS = 20
_SECRET = ("password", "hidden")


def site_name(url: str) -> str:
    """As it is stored and shown. A file is a site of its own."""
    host, port = site_of(url) or (url, None)
    return (f"{host}:{port}" if port else host)[-_MAX_SITE:]


@dataclass(frozen=True, slots=True)
class Page:
    """A page and its distinct forms, with nothing left in them that must not be stored."""

    url: str
    key: str
    #: By digest.
    forms: dict[str, Form]

    @classmethod
    def of(cls, url: str, found: Iterable[Form]) -> Page:
        url = clean(url).partition("#")[0]
        distinct: dict[str, Form] = {}
        for form in map(_storable, found):
            distinct.setdefault(digest(dump(essence(form))), form)
        return cls(url, digest(canonical(url)), distinct)


def _storable(form: Form) -> Form:
    def discreet(controls: Sequence[Control]) -> tuple[Control, ...]:
        return tuple(
            replace(control, values=()) if control.kind in _SECRET else control
            for control in controls
        )

    shown = (
        replace(
            field,
            values=() if field.kind in _SECRET else field.values,
            controls=discreet(field.controls),
        )
        for field in form.fields
    )
    form = replace(form, controls=discreet(form.controls), fields=tuple(shown))
    return msgspec.convert(clean(msgspec.to_builtins(form)), Form)


def known(connection: sa.Connection, page: Page) -> int | None:
    id: int | None = connection.scalar(sa.select(pages.c.id).filter_by(digest=page.key))
    return id


class Visit:
    """One page's writes."""

    def __init__(self, index: Index, page: Page) -> None:
        self._index, self._connection, self._page = index, index.connection, page
        self._site, self._now = site_name(page.url), now()

    def save(self) -> list[Saved]:
        execute, page = self._connection.execute, self._page
        page_id = known(self._connection, page) or insert(
            self._connection, pages, digest=page.key, url=page.url
        )
        before = sa.select(forms.c.id, forms.c.data, sightings.c.digest, sightings.c.target).join(
            sightings
        )
        had = {
            row.id: row
            for row in execute(
                before.where(sightings.c.page_id == page_id).order_by(sightings.c.id)
            )
        }
        same = sa.select(forms.c.digest, forms.c.id, forms.c.gone_at).filter_by(site=self._site)
        stored = {
            row.digest: row for row in execute(same.where(forms.c.digest.in_(list(page.forms))))
        }
        staying = {row.id for row in stored.values()}
        lost = {id: (row, load(row.data, Form)) for id, row in had.items() if id not in staying}

        saved, seen = [], []
        for key, form in page.forms.items():
            earlier = (
                None
                if key in stored and stored[key].id in had
                else _take_forerunner(key, form, lost)
            )
            if key in stored:
                id, outcome = stored[key].id, self._see(stored[key], form, had.get(stored[key].id))
            elif earlier and earlier.digest != key:
                id, outcome = earlier.id, Outcome.CHANGED
                self._change(id, key, form, earlier)
            else:  # New, or the same as ever here while it has changed on other pages.
                id, outcome = self._insert(key, form), Outcome.NEW
            if earlier:
                given = corrections.of_one(self._connection, earlier.id).moved(
                    load(earlier.data, Form), form
                )
                others = given if earlier.id == id else corrections.of_one(self._connection, id)
                corrections.save(self._connection, id, others.over(given))
            saved.append(Saved(id, outcome))
            seen.append({"form_id": id, "page_id": page_id, "digest": key, "target": target(form)})

        execute(sightings.delete().filter_by(page_id=page_id))
        if seen:
            execute(sightings.insert(), seen)
        else:
            execute(pages.delete().filter_by(id=page_id))
        present = {each.id for each in saved}
        gone = [Saved(id, Outcome.GONE) for id in sorted(had.keys() - present) if self._miss(id)]
        for id in present - had.keys():
            retention.trim_pages(self._connection, id)
        if gone:
            retention.trim_gone(self._connection, self._site)
        if any(each.outcome is Outcome.NEW for each in saved):
            retention.trim_unseen(self._connection, self._site)
        return saved + gone

    def _see(self, row: Row, form: Form, sighting: Row | None) -> Outcome:
        self._update(row.id, last_seen=self._now, gone_at=None)
        if row.gone_at:
            self._note(row.id, ["it is back"])
        elif sighting and sighting.digest == row.digest and _is_sent_elsewhere(form, sighting):
            self._update(row.id, data=dump(form))
            self._note(row.id, [_sent(form)])
        else:
            return Outcome.SAME
        return Outcome.CHANGED

    def _insert(self, key: str, form: Form) -> int:
        wordings = self._wordings(form)
        id = insert(
            self._connection,
            forms,
            site=self._site,
            first_seen=self._now,
            **self._row(key, form, wordings),
        )
        self._insert_fields(id, form, wordings)
        return id

    def _change(self, id: int, key: str, form: Form, earlier: Row) -> None:
        wordings = self._wordings(form)
        self._update(id, **self._row(key, form, wordings))
        self._connection.execute(fields.delete().filter_by(form_id=id))
        self._insert_fields(id, form, wordings)
        self._note(
            id,
            differences(load(earlier.data, Form), form)
            + [_sent(form)] * (earlier.target != target(form)),
        )

    def _miss(self, id: int) -> bool:
        """Note that a form has left this page. Returns whether that was its last."""
        if self._connection.scalar(sa.select(sightings.c.id).filter_by(form_id=id).limit(1)):
            return False
        self._update(id, gone_at=self._now)
        self._note(id, ["it is gone"])
        return True

    def _wordings(self, form: Form) -> list[int]:
        wordings = [Wording.of(field) for field in form.fields]
        ids = self._index.add(wordings)
        return [ids[wording] for wording in wordings]

    def _row(self, key: str, form: Form, wordings: list[int]) -> dict[str, Any]:
        content = {"digest": key, "data": dump(form), "wordings": " ".join(map(str, wordings))}
        return {**content, "last_seen": self._now, "lessons": corrections.UNTYPED}

    def _insert_fields(self, id: int, form: Form, wordings: list[int]) -> None:
        rows = [
            {
                "form_id": id,
                "number": number,
                "wording_id": wording,
                "kind": f.kind,
                "name": f.name,
                "label": f.label,
            }
            for number, (f, wording) in enumerate(zip(form.fields, wordings, strict=True), 1)
        ]
        if rows:
            self._connection.execute(fields.insert(), rows)

    def _update(self, id: int, **values: Any) -> None:
        self._connection.execute(forms.update().filter_by(id=id), values)

    def _note(self, id: int, what: list[str]) -> None:
        self._update(id, changed_at=self._now)
        insert(
            self._connection,
            changes,
            form_id=id,
            created_at=self._now,
            url=self._page.url,
            data=dump(what),
        )
        keep_newest(self._connection, changes, _CHANGES_KEPT, changes.c.form_id == id)


def _take_forerunner(key: str, form: Form, lost: dict[int, tuple[Row, Form]]) -> Row | None:
    """Of the forms that the page had and has no more, the one that has become `form`."""
    suspects = islice(lost.values(), _MAX_SUSPECTS)
    scores = {row.id: (row.digest == key) * 2 + kinship(old, form) for row, old in suspects}
    best = max(scores, key=scores.__getitem__, default=None)
    return lost.pop(best)[0] if best is not None and scores[best] >= 0.5 else None


def _is_sent_elsewhere(form: Form, sighting: Row) -> bool:
    """Than it was on this page, unless another page has shown that already."""
    return target(form) != sighting.target and target(form) != target(load(sighting.data, Form))


def _sent(form: Form) -> str:
    return f"it is now sent to {form.action or 'no address'}"
