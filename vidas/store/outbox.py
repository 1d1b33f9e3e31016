"""Notifications, from the transaction that gives cause for one until each recipient has had it.

A notice is written with no recipient, as whoever writes it may know none. The first process that
has recipients gives it a delivery for each. Any process with the same recipient may then claim
that delivery and try it.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from vidas.store.database import insert, keep_newest, now, update
from vidas.store.records import IncidentRecord
from vidas.store.schema import decisions, deliveries, notices, spiders

#: How long to wait after each failed attempt. One more failure gives the delivery up.
_PAUSES = tuple(timedelta(minutes=minutes) for minutes in (0, 1, 5, 15, 60, 180, 360, 720, 1440))
#: A notice is sent for this long, and a spider's newest are kept.
_FRESH, _KEPT = timedelta(days=35), 200
#: The most that one process takes on for one recipient.
_BATCH = 50


@dataclass(frozen=True, slots=True)
class Notice:
    """Something to tell. Its text is made when it is sent, from how things stand then."""

    spider: int
    #: "opened", "broken" or "closed", with the incident; or else the spider's state.
    kind: str
    incident: int | None = None


@dataclass(frozen=True, slots=True)
class Delivery:
    """A notice on its way to one recipient."""

    id: int
    notice: Notice
    #: Counting the one that it is claimed for.
    attempts: int

    @property
    def is_last_attempt(self) -> bool:
        """Return whether the delivery is given up if this attempt fails."""
        return self.attempts > len(_PAUSES)


def add(connection: sa.Connection, notice: Notice) -> int:
    """Add a notice with no recipient yet, and return its id."""
    keep_newest(connection, notices, _KEPT - 1, notices.c.spider_id == notice.spider)
    return insert(
        connection,
        notices,
        spider_id=notice.spider,
        incident_id=notice.incident,
        created_at=now(connection),
        is_addressed=False,
        kind=notice.kind,
    )


def add_closing(connection: sa.Connection, spider: int, incident: IncidentRecord) -> None:
    """Add a notice that an incident has closed, unless it was muted or never announced."""
    about_it = notices.c.incident_id == incident.id
    is_unsent = about_it & ~notices.c.is_addressed
    unsent_opening = sa.select(notices.c.id).where(is_unsent, notices.c.kind == "opened")
    if connection.scalar(unsent_opening) or incident.muted_until:
        connection.execute(notices.delete().where(about_it))
        return
    connection.execute(notices.delete().where(is_unsent, notices.c.kind == "broken"))
    last = sa.select(notices.c.kind).where(about_it).order_by(notices.c.id.desc()).limit(1)
    # A repaired layout that comes and goes is news only the first time.
    if connection.scalar(last) != "closed":
        _add_sequel(connection, Notice(spider, "closed", incident.id))


def add_breakage(connection: sa.Connection, spider: int, incident: int) -> None:
    """Add a notice, once, that an incident announced as repaired or closed is broken now."""
    query = notices.select().filter_by(incident_id=incident).order_by(notices.c.id.desc())
    last = connection.execute(query.limit(1)).first()
    if last is None:
        add(connection, Notice(spider, "opened", incident))
    # An opening that is still to be sent will say how the incident stands by then.
    elif last.kind == "closed" or (last.kind == "opened" and last.is_addressed):
        _add_sequel(connection, Notice(spider, "broken", incident))


def _add_sequel(connection: sa.Connection, notice: Notice) -> None:
    """Add a notice that goes at least to all who heard of its incident before."""
    earlier = sa.select(deliveries.c.recipient).join(notices)
    recipients = connection.scalars(earlier.where(notices.c.incident_id == notice.incident)).all()
    _add_deliveries(connection, add(connection, notice), recipients)


def has_work(connection: sa.Connection) -> bool:
    """Return whether any notice waits for its recipients, or any delivery is due."""
    is_waiting = ~notices.c.is_addressed | (deliveries.c.due_at <= now(connection))
    query = sa.select(notices.c.id).outerjoin(deliveries).where(is_waiting, _is_live(connection))
    return bool(connection.scalar(query.limit(1)))


def address(
    connection: sa.Connection, recipients: Collection[str], spider: tuple[str, str] | None
) -> None:
    """Give the new notices their recipients: one spider's, by project and name, or all."""
    query = sa.select(notices.c.id).where(~notices.c.is_addressed, _is_live(connection))
    if spider:
        query = query.join(spiders).filter_by(project=spider[0], name=spider[1])
    for notice in connection.scalars(query).all():
        _add_deliveries(connection, notice, recipients)
        update(connection, notices, notice, is_addressed=True)


def claim(connection: sa.Connection, recipient: str, lease: timedelta) -> list[Delivery]:
    """Return a recipient's due deliveries, oldest first, and keep them from others for `lease`."""
    query = (
        sa.select(deliveries, *notices.c["spider_id", "incident_id", "kind"])
        .join(notices)
        .where(deliveries.c.recipient == recipient, deliveries.c.due_at.is_not(None))
        .where(_is_live(connection))
    )
    claimed, held_up = [], set()
    for row in connection.execute(query.order_by(notices.c.id)):
        # A closing must not overtake its opening.
        if row.due_at > now(connection):
            held_up.add(row.incident_id)
        elif row.incident_id is None or row.incident_id not in held_up:
            notice = Notice(row.spider_id, row.kind, row.incident_id)
            claimed.append(Delivery(row.id, notice, row.attempts + 1))
    chosen = deliveries.c.id.in_([delivery.id for delivery in claimed[:_BATCH]])
    connection.execute(deliveries.update().where(chosen).values(due_at=now(connection) + lease))
    return claimed[:_BATCH]


def settle(connection: sa.Connection, delivery: Delivery, failure: str | None) -> None:
    """End a claim. An empty `failure` means that it was sent, and None that it was not tried."""
    if failure is None:
        update(connection, deliveries, delivery.id, due_at=now(connection))
        return
    will_retry = failure and not delivery.is_last_attempt
    due_at = now(connection) + _PAUSES[delivery.attempts - 1] if will_retry else None
    update(connection, deliveries, delivery.id, attempts=delivery.attempts, due_at=due_at)


def _add_deliveries(connection: sa.Connection, notice: int, recipients: Collection[str]) -> None:
    known = connection.scalars(sa.select(deliveries.c.recipient).filter_by(notice_id=notice))
    for recipient in set(recipients).difference(known):
        insert(
            connection,
            deliveries,
            notice_id=notice,
            recipient=recipient,
            attempts=0,
            due_at=now(connection),
        )


def _is_live(connection: sa.Connection) -> sa.ColumnElement[bool]:
    """Return the condition that a notice is recent, and its incident not muted."""
    muted = sa.select(decisions.c.incident_id).where(decisions.c.muted_until > now(connection))
    is_audible = notices.c.incident_id.is_(None) | notices.c.incident_id.not_in(muted)
    return is_audible & (notices.c.created_at >= now(connection) - _FRESH)
