"""Deletes old pages and forms, so that a site where they are new on every crawl stays small."""

from __future__ import annotations

from datetime import timedelta

import sqlalchemy as sa

from vidas.store.database import now
from vidas.store.schema import corrections, forms, occurrences, pages

#: A form keeps this many of its first pages, which tend to be crawled again, and of its last.
_PAGES_KEPT = 500
#: A site keeps this many forms that are gone, and that have not been seen for a long time.
_GONE_KEPT, _UNSEEN_KEPT = 50, 1000
_LONG_UNSEEN = timedelta(days=180)
_DELETED_AT_ONCE = 100


def trim_pages(connection: sa.Connection, form_id: int) -> None:
    """Forget the pages between a form's first and its last."""
    page_id = occurrences.c.page_id
    own = sa.select(page_id).filter_by(form_id=form_id).order_by(page_id)
    if middle := connection.scalars(own.offset(_PAGES_KEPT)).all()[:-_PAGES_KEPT]:
        delete_occurrences(connection, (occurrences.c.form_id == form_id) & page_id.in_(middle))


def trim_gone(connection: sa.Connection, site: str) -> None:
    """Delete the oldest of a site's forms that are on no page any more."""
    _delete_oldest(connection, (forms.c.site == site) & forms.c.gone_at.is_not(None), _GONE_KEPT)


def trim_unseen(connection: sa.Connection, site: str) -> None:
    """Delete the oldest of a site's forms that have not been seen for a long time."""
    unseen = forms.c.last_seen < now(connection) - _LONG_UNSEEN
    _delete_oldest(connection, (forms.c.site == site) & unseen, _UNSEEN_KEPT)


def _delete_oldest(connection: sa.Connection, which: sa.ColumnElement[bool], kept: int) -> None:
    """Delete all but the newest `kept` of some forms, and never one that has been corrected."""
    oldest = (
        sa.select(forms.c.id)
        .where(which, ~sa.exists().where(corrections.c.form_id == forms.c.id))
        .order_by(forms.c.last_seen.desc(), forms.c.id.desc())
        .offset(kept)
        .limit(_DELETED_AT_ONCE)
    )
    for id in connection.scalars(oldest).all():
        delete_occurrences(connection, occurrences.c.form_id == id)
        connection.execute(forms.delete().filter_by(id=id))


def delete_occurrences(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    """Delete some occurrences, and the pages that this leaves with no form."""
    ids = connection.scalars(sa.select(occurrences.c.page_id).where(which)).all()
    connection.execute(occurrences.delete().where(which))
    has_form = sa.exists().where(occurrences.c.page_id == pages.c.id)
    connection.execute(pages.delete().where(pages.c.id.in_(ids), ~has_form))
