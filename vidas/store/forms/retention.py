"""What is forgotten, so that a site whose addresses or forms are new on every crawl does not fill the store."""

from __future__ import annotations

from datetime import timedelta

import sqlalchemy as sa

from vidas.store.database import now
from vidas.store.schema.forms import corrections, forms, pages, sightings

#: Of a form's pages, this many of the first to be found, which tend to be crawled again, and as many of the last.
_PAGES_KEPT = 500
#: For each site, beside those that the user has corrected: forms that are gone, and that have long been unseen.
_GONE_KEPT, _UNSEEN_KEPT = 50, 1000
_LONG = timedelta(days=180)
_AT_ONCE = 100


def trim_pages(connection: sa.Connection, form: int) -> None:
    own = sa.select(sightings.c.page_id).filter_by(form_id=form).order_by(sightings.c.page_id)
    if middle := connection.scalars(own.offset(_PAGES_KEPT)).all()[:-_PAGES_KEPT]:
        _unsee(connection, (sightings.c.form_id == form) & sightings.c.page_id.in_(middle))


def trim_gone(connection: sa.Connection, site: str) -> None:
    _trim(connection, (forms.c.site == site) & forms.c.gone_at.is_not(None), _GONE_KEPT)


def trim_unseen(connection: sa.Connection, site: str) -> None:
    _trim(connection, (forms.c.site == site) & (forms.c.last_seen < now() - _LONG), _UNSEEN_KEPT)


def _trim(connection: sa.Connection, which: sa.ColumnElement[bool], kept: int) -> None:
    uncorrected = sa.select(forms.c.id).where(
        which, ~sa.exists().where(corrections.c.form_id == forms.c.id)
    )
    oldest = (
        uncorrected.order_by(forms.c.last_seen.desc(), forms.c.id.desc())
        .offset(kept)
        .limit(_AT_ONCE)
    )
    for id in connection.scalars(oldest).all():
        _unsee(connection, sightings.c.form_id == id)
        connection.execute(forms.delete().filter_by(id=id))


def _unsee(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    left = connection.scalars(sightings.delete().where(which).returning(sightings.c.page_id)).all()
    connection.execute(
        pages.delete().where(
            pages.c.id.in_(left), ~sa.exists().where(sightings.c.page_id == pages.c.id)
        )
    )
