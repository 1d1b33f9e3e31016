"""Emptying the store's outbox to the addresses in ``VIDAS_NOTIFY``."""

from __future__ import annotations

import hashlib
import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from scrapy.settings import BaseSettings

from vidas.errors import VidasError
from vidas.reporting import apprise_worker, messages
from vidas.safety import printable
from vidas.settings import positive, read_setting
from vidas.store import incidents, outbox, status
from vidas.store.database import Database, StoreError
from vidas.words import count

logger = logging.getLogger(__name__)

_SCHEME = r"[a-z][a-z0-9]{1,31}://"
_TIMEOUT, _LONGEST_TIMEOUT = 20.0, 600.0
#: How much longer than its timeout a process has to record what it sent, before another may send that again.
_MARGIN = timedelta(minutes=2)


def notify(
    database: Database, settings: BaseSettings, spider: tuple[str, str] | None = None
) -> None:
    """Send what is waiting. This blocks for up to ``VIDAS_NOTIFY_TIMEOUT``, and never raises: it logs its troubles.

    A crawl names its project and `spider`, so as to leave other spiders' news to their own addresses.
    """
    try:
        if addresses := Addresses.from_settings(settings):
            _send(database, addresses, spider)
    except Exception as error:
        cause = printable(str(error)) if isinstance(error, VidasError) else type(error).__name__
        level = (
            logging.WARNING if isinstance(error, StoreError) else logging.ERROR
        )  # The crawl reports that itself.
        logger.log(level, "Notifications must wait for a later run: %s", cause)


@dataclass(frozen=True, slots=True, repr=False)
class Addresses:
    urls: tuple[str, ...]
    timeout: float

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Addresses | None:
        value = settings.get(
            "VIDAS_NOTIFY"
        )  # Not through `read_setting`, whose errors quote the value.
        value = (os.environ.get("VIDAS_NOTIFY") if value is None else value) or ()
        parts = [value] if isinstance(value, str) else value
        if not isinstance(parts, list | tuple) or not all(
            isinstance(part, str | None) for part in parts
        ):
            raise VidasError(
                "VIDAS_NOTIFY is not Apprise's URLs; give them as a list, or with spaces between"
            )
        # An address may have commas of its own, between its recipients.
        urls = [
            url.strip(", \t\r\n")
            for part in parts
            for url in re.split(rf"(?i)[\s,](?={_SCHEME})", part or "")
        ]
        if not any(urls):
            return None
        timeout = read_setting(
            settings, "VIDAS_NOTIFY_TIMEOUT", _seconds, _TIMEOUT, "seconds above 0, up to 600"
        )
        return cls(tuple(dict.fromkeys(filter(None, urls))), timeout)

    def label(self, url: str) -> str:
        """A name for an address that gives none of it away."""
        scheme = re.match(_SCHEME, url)
        return f"address {self.urls.index(url) + 1} of VIDAS_NOTIFY" + (
            f" ({scheme[0]}...)" if scheme else ""
        )


def _seconds(value: str | float) -> float:
    if float(value) > _LONGEST_TIMEOUT:
        raise ValueError(value)
    return float(positive(float(value)))


def _send(database: Database, addresses: Addresses, spider: tuple[str, str] | None) -> None:
    with database.reading() as connection:
        if not outbox.has_work(connection):
            return
    recipients = {url: _recipient(url) for url in addresses.urls}
    lease = timedelta(seconds=addresses.timeout) + _MARGIN
    with database.writing() as connection:
        outbox.address(connection, recipients.values(), spider)
        claims = {
            url: claimed
            for url in recipients
            if (claimed := outbox.claim(connection, recipients[url], lease))
        }
        mail = {
            url: [_compose(connection, delivery.notice) for delivery in claims[url]]
            for url in claims
        }
    if not mail:
        return
    results = apprise_worker.deliver(mail, addresses.timeout)
    with database.writing() as connection:
        for url, claimed in claims.items():
            for index, delivery in enumerate(claimed):
                outbox.settle(connection, delivery, results[url].get(index))
    for url, claimed in claims.items():
        _log(addresses.label(url), claimed, results[url])


def _recipient(url: str) -> str:
    """An address may hold a weak password, so the hash is a slow one."""
    return hashlib.pbkdf2_hmac(
        "sha256", url.encode(errors="replace"), b"vidas notify", 100_000
    ).hex()[:16]


def _compose(connection: sa.Connection, notice: outbox.Notice) -> apprise_worker.Message:
    if notice.incident is None:
        return messages.of_lapse(
            notice.kind, status.statuses(connection, [notice.spider])[notice.spider]
        )
    (incident,) = incidents.records(connection, ids=[notice.incident])
    if notice.kind == "closed" and incident.closed_at:
        return messages.of_closing(incident)
    return messages.of_state(incident, has_changed=notice.kind != "opened")


def _log(label: str, claimed: Sequence[outbox.Delivery], results: dict[int, str]) -> None:
    failures = {index: failure for index, failure in results.items() if failure}
    if sent := len(results) - len(failures):
        logger.info("Sent %s to %s", count(sent, "notification"), label)
    if failures:
        given_up = sum(claimed[index].is_last_attempt for index in failures)
        fates = {"will be tried again": len(claimed) - sent - given_up, "given up": given_up}
        fate = "; ".join(
            f"{count(number, 'notification')} {words}" for words, number in fates.items() if number
        )
        logger.warning("Cannot notify %s: %s. %s.", label, next(iter(failures.values())), fate)
