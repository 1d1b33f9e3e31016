"""Reads the stored forms: filtered lists, single forms, ambiguous fields, clusters and counts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypedDict, Unpack

import sqlalchemy as sa

from vidas.errors import NotFoundError
from vidas.forms.form import Form
from vidas.forms.similarity import normalize
from vidas.store.database import load
from vidas.store.forms.records import (
    Cluster,
    FieldRecord,
    FormChange,
    FormCounts,
    FormDetail,
    FormRecord,
    TypeCandidate,
)
from vidas.store.forms.rows import Row, clean
from vidas.store.forms.saving import site_name
from vidas.store.forms.types import Corrections
from vidas.store.schema import (
    changes,
    clusterings,
    corrections,
    field_texts,
    fields,
    forms,
    members,
    occurrences,
    pages,
)

Condition = sa.ColumnElement[bool]

_IS_PRESENT = forms.c.gone_at.is_(None)
_IS_AMBIGUOUS = fields.c.ambiguity.is_not(None)
_CURRENT_CLUSTERING = sa.select(clusterings.c.id).where(clusterings.c.ready).scalar_subquery()
_IS_CURRENT = members.c.clustering_id == _CURRENT_CLUSTERING
_CLUSTERED_FIELDS = fields.join(forms).join(
    members, _IS_CURRENT & (members.c.text_id == fields.c.text_id)
)
_MEMBERS_SHOWN = 8


class FormFilter(TypedDict, total=False):
    """Conditions on a form, all of which it must meet."""

    #: Its subdomains count too.
    site: str | None
    type: str | None
    #: Part of a field's label or options.
    text: str | None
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
    if (text := filters.get("text")) and text.strip():
        words = field_texts.c.label + " " + field_texts.c.options
        has_text = words.contains(normalize(text) or clean(text), autoescape=True)
        found.append(forms.c.id.in_(sa.select(fields.c.form_id).join(field_texts).where(has_text)))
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


def records(connection: sa.Connection, ids: Sequence[int]) -> dict[int, FormRecord]:
    """Return the records of these forms, in the order of `ids`."""
    is_own = occurrences.c.form_id == forms.c.id
    page_count = sa.select(sa.func.count()).where(is_own).scalar_subquery()
    first_page = sa.select(sa.func.min(occurrences.c.page_id)).where(is_own).correlate(forms)
    url = sa.select(pages.c.url).where(pages.c.id == first_page.scalar_subquery()).scalar_subquery()
    extras = page_count.label("page_count"), url.label("url"), corrections.c.data.label("corrected")
    query = sa.select(forms, *extras).select_from(forms.outerjoin(corrections))
    rows = {row.id: row for row in connection.execute(query.where(forms.c.id.in_(ids)))}
    own_fields = sa.select(fields).where(fields.c.form_id.in_(ids)).order_by(fields.c.number)
    field_rows = _by_form(connection.execute(own_fields))
    return {id: _form_record(rows[id], field_rows[id]) for id in ids if id in rows}


def details(connection: sa.Connection, ids: Sequence[int]) -> list[FormDetail]:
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
        for id, record in records(connection, ids).items()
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


def largest_clusters(connection: sa.Connection, limit: int) -> list[Cluster]:
    """Return the clusters that have the most fields."""
    size, centroid = sa.func.count().label("size"), members.c.centroid_id
    all_sizes = sa.select(centroid, size).select_from(_CLUSTERED_FIELDS).where(_IS_PRESENT)
    largest = all_sizes.group_by(centroid).order_by(size.desc(), centroid).limit(limit)
    sizes = dict(connection.execute(largest).all())

    label_counts: dict[int, Counter[str]] = defaultdict(Counter)
    type_counts: dict[int, Counter[str]] = defaultdict(Counter)
    breakdown = (
        sa.select(centroid, field_texts.c.label, fields.c.type, size)
        .select_from(_CLUSTERED_FIELDS.join(field_texts))
        .where(_IS_PRESENT, centroid.in_(list(sizes)))
        .group_by(centroid, field_texts.c.label, fields.c.type)
        .order_by(centroid, field_texts.c.label)
    )
    for id, label, type, count in connection.execute(breakdown):
        label_counts[id][label] += count
        if type:
            type_counts[id][type] += count

    joined = sa.select(centroid).where(_IS_CURRENT, centroid.in_(list(sizes)), members.c.inserted)
    modified = set(connection.scalars(joined.distinct()))
    texts = sa.select(field_texts.c.id, field_texts.c.label)
    labels = dict(connection.execute(texts.where(field_texts.c.id.in_(list(sizes)))).all())
    return [
        Cluster(
            id=id,
            label=labels[id],
            size=sizes[id],
            members=tuple(label for label, _ in label_counts[id].most_common(_MEMBERS_SHOWN)),
            type=max(sorted(type_counts[id]), key=type_counts[id].__getitem__, default=None),
            modified=id in modified,
        )
        for id in sizes
    ]


def counts(connection: sa.Connection) -> FormCounts:
    """Return how many sites, pages, forms, fields and clusters the store holds."""
    sites = sa.select(forms.c.site).where(_IS_PRESENT).distinct().subquery()
    is_centroid = members.c.text_id == members.c.centroid_id
    return FormCounts(
        sites=_count(connection, sites),
        pages=_count(connection, pages),
        forms=_count(connection, forms, _IS_PRESENT),
        fields=_count(connection, fields.join(forms), _IS_PRESENT),
        clusters=_count(connection, members, _IS_CURRENT, is_centroid),
        ambiguous_fields=_count(connection, fields.join(forms), _IS_PRESENT, _IS_AMBIGUOUS),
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
        )
        for field, stored in zip(form.fields, field_rows, strict=True)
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
        first_seen=row.first_seen,
        last_seen=row.last_seen,
        changed_at=row.changed_at,
        gone_at=row.gone_at,
        fields=field_records,
        buttons=form.submit_labels,
    )
