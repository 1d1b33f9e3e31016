"""Looking at the stored forms."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import sqlalchemy as sa

from vidas.errors import NotFoundError
from vidas.forms.form import SENDERS, Field, Form
from vidas.forms.identity import Corrections
from vidas.forms.similarity import fold
from vidas.store.database import load
from vidas.store.forms import corrections
from vidas.store.forms.records import (
    Candidate,
    Change,
    Cluster,
    Counts,
    FieldRecord,
    FormDetail,
    FormRecord,
)
from vidas.store.forms.rows import Row, clean
from vidas.store.forms.saving import site_name
from vidas.store.schema import forms as tables
from vidas.store.schema.forms import (
    changes,
    clusterings,
    fields,
    forms,
    members,
    pages,
    sightings,
    wordings,
)

_PRESENT = forms.c.gone_at.is_(None)
_CURRENT = (
    members.c.clustering_id
    == sa.select(clusterings.c.id).where(clusterings.c.ready).scalar_subquery()
)
_CLUSTERED = fields.join(forms).join(
    members, _CURRENT & (members.c.wording_id == fields.c.wording_id)
)
_MEMBERS_SHOWN = 8


class Wanted(TypedDict, total=False):
    """Conditions on a form, all of which it must meet."""

    #: Its subdomains count too.
    site: str | None
    type: str | None
    #: Part of a field's label or options.
    text: str | None
    changed: bool
    gone: bool


def chosen(**wanted: Unpack[Wanted]) -> sa.ColumnElement[bool]:
    conditions: list[sa.ColumnElement[bool]] = [~_PRESENT if wanted.get("gone") else _PRESENT]
    if site := clean(wanted.get("site") or "").strip():
        name = site_name(site if "://" in site else f"http://{site}")
        conditions.append(
            (forms.c.site == name) | forms.c.site.endswith(f".{name}", autoescape=True)
        )
    if type := wanted.get("type"):
        conditions.append(forms.c.type == clean(type))
    if (text := wanted.get("text")) and text.strip():
        words = (wordings.c.label + " " + wordings.c.options).contains(
            fold(text) or clean(text), autoescape=True
        )
        conditions.append(
            forms.c.id.in_(sa.select(fields.c.form_id).join_from(fields, wordings).where(words))
        )
    if wanted.get("changed"):
        conditions.append(forms.c.changed_at.is_not(None))
    return sa.and_(*conditions)


def count(connection: sa.Connection, which: sa.ColumnElement[bool]) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(forms).where(which)) or 0


def ids(
    connection: sa.Connection,
    which: sa.ColumnElement[bool],
    *,
    offset: int = 0,
    limit: int | None = None,
) -> list[int]:
    return list(
        connection.scalars(
            sa.select(forms.c.id).where(which).order_by(forms.c.id).offset(offset).limit(limit)
        )
    )


def form(connection: sa.Connection, id: int) -> Form:
    """As it was detected."""
    data = connection.scalar(sa.select(forms.c.data).filter_by(id=id)) if 0 < id < 2**31 else None
    if data is None:
        raise NotFoundError(f"There is no form {id}. `vidas forms list` lists them.")
    return load(data, Form)


def records(connection: sa.Connection, ids: Sequence[int]) -> dict[int, FormRecord]:
    """In the order of `ids`."""
    own = sightings.c.form_id == forms.c.id
    page_count = sa.select(sa.func.count()).where(own).scalar_subquery().label("page_count")
    first = (
        sa.select(sa.func.min(sightings.c.page_id)).where(own).correlate(forms).scalar_subquery()
    )
    url = sa.select(pages.c.url).where(pages.c.id == first).scalar_subquery().label("url")
    rows = {
        row.id: row
        for row in connection.execute(sa.select(forms, page_count, url).where(forms.c.id.in_(ids)))
    }
    typed = connection.execute(
        sa.select(fields).where(fields.c.form_id.in_(ids)).order_by(fields.c.number)
    )
    theirs, given = _by_form(typed.all()), corrections.of(connection, ids)
    return {
        id: _record(rows[id], theirs[id], given.get(id, Corrections())) for id in ids if id in rows
    }


def details(connection: sa.Connection, ids: Sequence[int]) -> list[FormDetail]:
    where = (
        sa.select(sightings.c.form_id, pages.c.url).join(pages).where(sightings.c.form_id.in_(ids))
    )
    urls = _by_form(connection.execute(where.order_by(pages.c.id)).all())
    what = sa.select(changes).where(changes.c.form_id.in_(ids)).order_by(changes.c.id.desc())
    history = _by_form(connection.execute(what).all())
    return [
        FormDetail(
            record,
            tuple(row.url for row in urls[id]),
            tuple(
                Change(row.created_at, row.url, load(row.data, tuple[str, ...]))
                for row in history[id]
            ),
        )
        for id, record in records(connection, ids).items()
    ]


def doubts(
    connection: sa.Connection, *, offset: int, limit: int
) -> tuple[list[tuple[int, int]], int]:
    """The form and number of some ambiguous fields, the most doubtful first, and how many there are in all."""
    query = (
        sa.select(fields.c.form_id, fields.c.number)
        .join(forms)
        .where(fields.c.doubt.is_not(None), _PRESENT)
    )
    page = query.order_by(fields.c.doubt.desc(), fields.c.id).offset(offset).limit(limit)
    total = connection.scalar(sa.select(sa.func.count()).select_from(query.subquery())) or 0
    return [(form, number) for form, number in connection.execute(page)], total


def clusters(connection: sa.Connection, limit: int) -> list[Cluster]:
    """The largest."""
    size, centroid = sa.func.count().label("size"), members.c.centroid_id
    sizes = sa.select(centroid, size).select_from(_CLUSTERED).where(_PRESENT).group_by(centroid)
    largest = dict(connection.execute(sizes.order_by(size.desc(), centroid).limit(limit)).all())
    among = centroid.in_(list(largest))
    labels: dict[int, Counter[str]] = defaultdict(Counter)
    types: dict[int, Counter[str]] = defaultdict(Counter)
    columns = (centroid, wordings.c.label, fields.c.type)
    parts = sa.select(*columns, size).select_from(_CLUSTERED.join(wordings)).where(_PRESENT, among)
    for id, label, type, number in connection.execute(
        parts.group_by(*columns).order_by(*columns[:2])
    ):
        labels[id][label] += number
        types[id].update({type: number} if type else {})
    modified = set(
        connection.scalars(
            sa.select(centroid).where(_CURRENT, among, members.c.inserted).distinct()
        )
    )
    named = sa.select(wordings.c.id, wordings.c.label).where(wordings.c.id.in_(list(largest)))
    names = dict(connection.execute(named).all())
    return [
        Cluster(
            id=id,
            label=names[id],
            size=number,
            members=tuple(label for label, _ in labels[id].most_common(_MEMBERS_SHOWN)),
            type=max(sorted(types[id]), key=types[id].__getitem__, default=None),
            modified=id in modified,
        )
        for id, number in largest.items()
    ]


def counts(connection: sa.Connection) -> Counts:
    def number(
        source: sa.FromClause, *where: sa.ColumnElement[bool], of: sa.Column[Any] | None = None
    ) -> int:
        counted = sa.func.count() if of is None else sa.func.count(of.distinct())
        return connection.scalar(sa.select(counted).select_from(source).where(*where)) or 0

    given = connection.scalars(sa.select(tables.corrections.c.data))
    return Counts(
        sites=number(forms, _PRESENT, of=forms.c.site),
        pages=number(pages),
        forms=number(forms, _PRESENT),
        fields=number(fields.join(forms), _PRESENT),
        clusters=number(members, _CURRENT, members.c.wording_id == members.c.centroid_id),
        modified_clusters=number(members, _CURRENT, members.c.inserted, of=members.c.centroid_id),
        ambiguous_fields=number(fields.join(forms), _PRESENT, fields.c.doubt.is_not(None)),
        corrected_forms=sum(load(data, Corrections) != Corrections() for data in given),
    )


def _by_form(rows: Sequence[Row]) -> dict[int, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.form_id].append(row)
    return grouped


def _record(row: Row, typed: list[Row], given: Corrections) -> FormRecord:
    found, corrected = load(row.data, Form), given.field_types
    return FormRecord(
        id=row.id,
        site=row.site,
        url=row.url or found.url,
        page_count=row.page_count,
        action=found.action,
        method=found.method if found.has_tag else "",
        type=row.type,
        confidence=row.confidence,
        corrected=given.form_type is not None,
        first_seen=row.first_seen,
        last_seen=row.last_seen,
        changed_at=row.changed_at,
        gone_at=row.gone_at,
        fields=tuple(
            _field(f, each, each.number - 1 in corrected)
            for f, each in zip(found.fields, typed, strict=True)
        ),
        buttons=tuple(c.label for c in found.controls if c.kind in SENDERS and c.label),
    )


def _field(field: Field, row: Row, corrected: bool) -> FieldRecord:
    return FieldRecord(
        number=row.number,
        kind=field.kind,
        name=field.name,
        label=field.label,
        values=field.values,
        type=row.type,
        confidence=row.confidence,
        corrected=corrected,
        ambiguous=row.doubt is not None,
        candidates=load(row.candidates or "[]", tuple[Candidate, ...]),
    )
