"""Notifications, from the transaction that gives cause for one until each address has had it.

A notice is written with no address, as whoever writes it may know none. The first process that has addresses gives it
a delivery for each, and any process that has the same address may then claim that delivery and try it.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from vidas.store.database import insert, keep_newest, now
from vidas.store.records import IncidentRecord
from vidas.store.schema import decisions, deliveries, notices, spiders

#: How long to wait after each failed attempt. One more failure gives the delivery up.
_PAUSES = tuple(timedelta(minutes=minutes) for minutes in (0, 1, 5, 15, 60, 180, 360, 720, 1440))
#: A notice is sent for this long, and a spider's newest are kept.
_FRESH, _KEPT = timedelta(days=35), 200
#: The most that one process takes on for one address.
_BATCH = 50


@dataclass(frozen=True, slots=True)
class Notice:
    """Its text is made when it is sent, from the incident or the spider as it stands then."""

    spider: int
    #: "opened", "broken" or "closed", with the incident; or else how the spider has lapsed.
    kind: str
    incident: int | None = None


@dataclass(frozen=True, slots=True)
class Delivery:
    id: int
    notice: Notice
    #: Counting the one that it is claimed for.
    attempts: int

    @property
    def is_last_attempt(self) -> bool:
        return self.attempts > len(_PAUSES)


def add(connection: sa.Connection, notice: Notice) -> int:
    keep_newest(connection, notices, _KEPT - 1, notices.c.spider_id == notice.spider)
    values = {
        "incident_id": notice.incident,
        "created_at": now(),
        "is_addressed": False,
        "kind": notice.kind,
    }
    return insert(connection, notices, spider_id=notice.spider, **values)


def add_closing(connection: sa.Connection, spider: int, incident: IncidentRecord) -> None:
    """It goes at least to those who heard of the opening. What came and went unheard of, or muted, is no news."""
    about_it = notices.c.incident_id == incident.id
    is_unheard_of = connection.scalar(
        sa.select(notices.c.id).where(about_it, notices.c.kind == "opened", ~notices.c.is_addressed)
    )
    if is_unheard_of or incident.muted_until:
        connection.execute(notices.delete().where(about_it))
        return
    connection.execute(
        notices.delete().where(about_it, notices.c.kind == "broken", ~notices.c.is_addressed)
    )
    _add_sequel(connection, Notice(spider, "closed", incident.id))


def add_breakage(connection: sa.Connection, spider: int, incident: int) -> None:
    """Say, once, that an incident which was reported as repaired or closed is broken now."""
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
    is_waiting = ~notices.c.is_addressed | (deliveries.c.due_at <= now())
    return bool(
        connection.scalar(
            sa.select(notices.c.id).outerjoin(deliveries).where(is_waiting, _is_live()).limit(1)
        )
    )


def address(
    connection: sa.Connection, recipients: Collection[str], spider: tuple[str, str] | None
) -> None:
    """Address the new notices of one spider, given by project and name, or of all."""
    is_its = (
        (spiders.c.project == spider[0]) & (spiders.c.name == spider[1]) if spider else sa.true()
    )
    query = sa.select(notices.c.id).join(spiders).where(~notices.c.is_addressed, is_its, _is_live())
    for notice in connection.scalars(query).all():
        _add_deliveries(connection, notice, recipients)
        connection.execute(notices.update().filter_by(id=notice).values(is_addressed=True))


def claim(connection: sa.Connection, recipient: str, lease: timedelta) -> list[Delivery]:
    """What is due for an address, oldest first. No other process gets these until `lease` has passed."""
    query = (
        sa.select(deliveries, *notices.c["spider_id", "incident_id", "kind"])
        .join(notices)
        .where(deliveries.c.recipient == recipient, deliveries.c.due_at.is_not(None), _is_live())
    )
    claimed, held_up = [], set()
    for row in connection.execute(query.order_by(notices.c.id)):
        if row.due_at > now():  # A closing must not overtake its opening.
            held_up.add(row.incident_id)
        elif row.incident_id is None or row.incident_id not in held_up:
            claimed.append(
                Delivery(row.id, Notice(row.spider_id, row.kind, row.incident_id), row.attempts + 1)
            )
    chosen = deliveries.c.id.in_([delivery.id for delivery in claimed[:_BATCH]])
    connection.execute(deliveries.update().where(chosen).values(due_at=now() + lease))
    return claimed[:_BATCH]


def settle(connection: sa.Connection, delivery: Delivery, failure: str | None) -> None:
    """End a claim. An empty `failure` means that it was sent, and None that it was not tried."""
    values: dict[str, object] = {"due_at": now()}
    if failure is not None:
        due_at = (
            now() + _PAUSES[delivery.attempts - 1]
            if failure and not delivery.is_last_attempt
            else None
        )
        values = {"attempts": delivery.attempts, "due_at": due_at}
    connection.execute(deliveries.update().filter_by(id=delivery.id).values(values))


def _add_deliveries(connection: sa.Connection, notice: int, recipients: Collection[str]) -> None:
    known = connection.scalars(sa.select(deliveries.c.recipient).filter_by(notice_id=notice))
    for recipient in set(recipients).difference(known):
        insert(
            connection, deliveries, notice_id=notice, recipient=recipient, attempts=0, due_at=now()
        )


def _is_live() -> sa.ColumnElement[bool]:
    muted = sa.select(decisions.c.incident_id).where(decisions.c.muted_until > now())
    is_audible = notices.c.incident_id.is_(None) | notices.c.incident_id.not_in(muted)
    return is_audible & (notices.c.created_at >= now() - _FRESH)
