"""Reads the stored forms: filtered lists, single forms, ambiguous fields and counts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TypedDict, Unpack

import sqlalchemy as sa

from vidas.errors import NotFoundError
from vidas.forms.form import Form
from vidas.forms.similarity import normalize
from vidas.store.database import load
from vidas.store.forms.clusters import Clusters
from vidas.store.forms.meanings import unpack_meanings
from vidas.store.forms.records import (
    FieldRecord,
    FormChange,
    FormCounts,
    FormDetail,
    FormRecord,
    FormSummary,
    TypeCandidate,
    field_keys,
)
from vidas.store.forms.rows import Row, clean
from vidas.store.forms.saving import page_digest, site_name
from vidas.store.forms.types import Corrections
from vidas.store.schema import (
    changes,
    corrections,
    field_texts,
    fields,
    forms,
    occurrences,
    pages,
)

Condition = sa.ColumnElement[bool]

_IS_PRESENT = forms.c.gone_at.is_(None)
_IS_AMBIGUOUS = fields.c.ambiguity.is_not(None)


class FormFilter(TypedDict, total=False):
    """Conditions on a form, all of which it must meet."""

    #: Its subdomains count too.
    site: str | None
    type: str | None
    subject: str | None
    #: Part of a field's label or options.
    text: str | None
    #: The URL of a page that it is on.
    url: str | None
    changed: bool
    gone: bool


def condition(**filters: Unpack[FormFilter]) -> Condition:
    """Return the SQL condition that a form passes these filters."""
    found: list[Condition] = [~_IS_PRESENT if filters.get("gone") else _IS_PRESENT]
    if site := clean(filters.get("site") or "").strip():
        name = site_name(site if "://" in site else f"http://{site}")
        found.append((forms.c.site == name) | forms.c.site.endswith(f".{name}", autoescape=True))
    if type := filters.get("type"):
        found.append(forms.c.type == clean(type))
    if subject := filters.get("subject"):
        found.append(forms.c.subject == clean(subject))
    if (text := filters.get("text")) and text.strip():
        words = field_texts.c.label + " " + field_texts.c.options
        has_text = words.contains(normalize(text) or clean(text), autoescape=True)
        found.append(forms.c.id.in_(sa.select(fields.c.form_id).join(field_texts).where(has_text)))
    if url := filters.get("url"):
        is_page = pages.c.digest == page_digest(url)
        on_page = sa.select(occurrences.c.form_id).join(pages).where(is_page)
        found.append(forms.c.id.in_(on_page))
    if filters.get("changed"):
        found.append(forms.c.changed_at.is_not(None))
    return sa.and_(*found)


def count_forms(connection: sa.Connection, which: Condition) -> int:
    """Return how many forms meet a condition."""
    return _count(connection, forms, which)


def form_ids(
    connection: sa.Connection, which: Condition, *, offset: int = 0, limit: int | None = None
) -> list[int]:
    """Return the ids of the forms that meet a condition, the oldest first."""
    query = sa.select(forms.c.id).where(which).order_by(forms.c.id)
    return list(connection.scalars(query.offset(offset).limit(limit)))


def detected_form(connection: sa.Connection, id: int) -> Form:
    """Return a form as it was detected. Raises `NotFoundError` if there is none with this id."""
    data = connection.scalar(sa.select(forms.c.data).filter_by(id=id)) if 0 < id < 2**31 else None
    if data is None:
        raise NotFoundError(f"There is no form {id}. `vidas forms list` lists them.")
    return load(data, Form)


def records(
    connection: sa.Connection, ids: Sequence[int], clusters: Clusters
) -> dict[int, FormRecord]:
    """Return the records of these forms, in the order of `ids`."""
    is_own = occurrences.c.form_id == forms.c.id
    page_count = sa.select(sa.func.count()).where(is_own).scalar_subquery()
    first_page = sa.select(sa.func.min(occurrences.c.page_id)).where(is_own).correlate(forms)
    url = sa.select(pages.c.url).where(pages.c.id == first_page.scalar_subquery()).scalar_subquery()
    extras = page_count.label("page_count"), url.label("url"), corrections.c.data.label("corrected")
    query = sa.select(forms, *extras).select_from(forms.outerjoin(corrections))
    rows = {row.id: row for row in connection.execute(query.where(forms.c.id.in_(ids)))}
    with_clusters = sa.select(fields, clusters.id.label("cluster")).select_from(clusters.fields)
    own_fields = with_clusters.where(fields.c.form_id.in_(ids)).order_by(fields.c.number)
    field_rows = _by_form(connection.execute(own_fields))
    return {id: _form_record(rows[id], field_rows[id]) for id in ids if id in rows}


def details(connection: sa.Connection, ids: Sequence[int], clusters: Clusters) -> list[FormDetail]:
    """Return these forms with their pages and their changes."""
    form_id = occurrences.c.form_id
    urls = sa.select(form_id, pages.c.url).join(pages).where(form_id.in_(ids)).order_by(pages.c.id)
    history = sa.select(changes).where(changes.c.form_id.in_(ids)).order_by(changes.c.id.desc())
    page_rows = _by_form(connection.execute(urls))
    change_rows = _by_form(connection.execute(history))
    return [
        FormDetail(
            record,
            pages=tuple(row.url for row in page_rows[id]),
            changes=tuple(
                FormChange(row.created_at, row.url, load(row.data, tuple[str, ...]))
                for row in change_rows[id]
            ),
        )
        for id, record in records(connection, ids, clusters).items()
    ]


def ambiguous_fields(
    connection: sa.Connection, *, offset: int, limit: int
) -> tuple[Sequence[Row], int]:
    """Return the form id and number of some of the most ambiguous fields, and the count of all."""
    query = (
        sa.select(fields.c.form_id, fields.c.number)
        .join(forms)
        .where(_IS_AMBIGUOUS, _IS_PRESENT)
        .order_by(fields.c.ambiguity.desc(), fields.c.id)
    )
    total = _count(connection, fields.join(forms), _IS_AMBIGUOUS, _IS_PRESENT)
    return connection.execute(query.offset(offset).limit(limit)).all(), total


def counts(connection: sa.Connection, clusters: Clusters) -> FormCounts:
    """Return how many sites, pages, forms, fields and clusters the store holds."""
    return FormCounts(
        **asdict(summary(connection)),
        pages=_count(connection, pages),
        fields=_count(connection, fields.join(forms), _IS_PRESENT),
        clusters=clusters.count(connection),
    )


def summary(connection: sa.Connection) -> FormSummary:
    """Return those of the counts that are quick to take in a large store."""
    sites = sa.select(forms.c.site).where(_IS_PRESENT).distinct().subquery()
    return FormSummary(
        sites=_count(connection, sites),
        forms=_count(connection, forms, _IS_PRESENT),
        ambiguous_fields=_count(connection, fields.join(forms), _IS_PRESENT, _IS_AMBIGUOUS),
        changed_forms=_count(connection, forms, condition(changed=True)),
        gone_forms=_count(connection, forms, ~_IS_PRESENT),
    )


def _count(connection: sa.Connection, source: sa.FromClause, *where: Condition) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(source).where(*where)) or 0


def _by_form(rows: Iterable[Row]) -> dict[int, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.form_id].append(row)
    return grouped


def _form_record(row: Row, field_rows: list[Row]) -> FormRecord:
    form, corrected = load(row.data, Form), load(row.corrected or "{}", Corrections)
    corrected_numbers = {index + 1 for index in corrected.field_types}
    meanings = unpack_meanings(row.meanings, len(form.fields))
    field_records = tuple(
        FieldRecord(
            number=stored.number,
            kind=field.kind,
            name=field.name,
            label=field.label,
            values=field.values,
            type=stored.type,
            confidence=stored.confidence,
            corrected=stored.number in corrected_numbers,
            ambiguous=stored.ambiguity is not None,
            candidates=load(stored.candidates or "[]", tuple[TypeCandidate, ...]),
            meaning=meaning,
            cluster=stored.cluster,
            change=stored.change,
            key=key,
        )
        for field, stored, meaning, key in zip(
            form.fields, field_rows, meanings, field_keys(form), strict=True
        )
    )
    return FormRecord(
        id=row.id,
        site=row.site,
        url=row.url or form.url,
        page_count=row.page_count,
        action=form.action,
        method=form.method if form.has_tag else "",
        type=row.type,
        confidence=row.confidence,
        corrected=corrected.form_type is not None,
        subject=row.subject,
        first_seen=row.first_seen,
        last_seen=row.last_seen,
        changed_at=row.changed_at,
        gone_at=row.gone_at,
        fields=field_records,
        buttons=form.submit_labels,
    )
