"""Composing the notifications in the store's outbox, and sending them to ``VIDAS_NOTIFY``."""

from __future__ import annotations

import hashlib
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

import sqlalchemy as sa
from scrapy.settings import BaseSettings

from vidas.errors import VidasError
from vidas.monitor.repairs import State
from vidas.reporting import apprise_worker
from vidas.reporting.apprise_worker import Message
from vidas.reporting.text import CLOSINGS, describe_incident, describe_status
from vidas.safety import printable
from vidas.settings import raw_setting, read_setting, seconds
from vidas.store import incidents, outbox
from vidas.store.database import Database, StoreError
from vidas.store.records import IncidentRecord, StatusRecord
from vidas.store.status import statuses
from vidas.times import moment, span
from vidas.words import count, shorten

logger = logging.getLogger(__name__)

_SCHEME = r"[a-z][a-z0-9]{1,31}://"
#: A URL may have commas of its own, between its recipients.
_BETWEEN_URLS = re.compile(rf"[\s,](?={_SCHEME})", re.IGNORECASE)
#: The time past its timeout that a process has to record what it sent. Then another may send it.
_MARGIN = timedelta(minutes=2)
_ALARMS_SHOWN = 8
_MAX_LINE = 400


@dataclass(frozen=True, slots=True, repr=False)
class Targets:
    """The Apprise URLs to notify, and the most seconds to spend on them."""

    urls: tuple[str, ...]
    timeout: float

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Targets | None:
        """Return the targets in ``VIDAS_NOTIFY``, or None if there are none."""
        # Not through `read_setting`, whose errors quote the value.
        value = raw_setting(settings, "VIDAS_NOTIFY") or ()
        parts = [value] if isinstance(value, str) else value
        is_list = isinstance(parts, list | tuple)
        if not (is_list and all(isinstance(part, str | None) for part in parts)):
            raise VidasError(
                "VIDAS_NOTIFY is not Apprise's URLs; give them as a list, or with spaces between"
            )
        urls = [url.strip(", \t\r\n") for part in parts for url in _BETWEEN_URLS.split(part or "")]
        if not any(urls):
            return None
        parse, wanted = partial(seconds, most=600), "seconds above 0, up to 600"
        timeout = read_setting(settings, "VIDAS_NOTIFY_TIMEOUT", parse, 20.0, wanted)
        return cls(tuple(dict.fromkeys(filter(None, urls))), timeout)

    def label(self, url: str) -> str:
        """Return a name for a target that gives none of its secrets away."""
        name = f"target {self.urls.index(url) + 1} of VIDAS_NOTIFY"
        scheme = re.match(_SCHEME, url)
        return f"{name} ({scheme[0]}...)" if scheme else name


def notify(
    database: Database, settings: BaseSettings, spider: tuple[str, str] | None = None
) -> None:
    """Send what is waiting, for up to ``VIDAS_NOTIFY_TIMEOUT``. A failure is logged, not raised.

    A crawl names its project and `spider`, so as to leave other spiders' news to their own targets.
    """
    try:
        if targets := Targets.from_settings(settings):
            _send(database, targets, spider)
    except Exception as error:
        # The crawl reports a failed store itself.
        level = logging.WARNING if isinstance(error, StoreError) else logging.ERROR
        logger.log(level, "Notifications must wait for a later run: %s", _describe(error))


def notify_without_store(settings: BaseSettings, title: str, text: str) -> bool:
    """Try once to send a failure that the store cannot hold. Return whether anyone got it."""
    try:
        if not (targets := Targets.from_settings(settings)):
            return False
        failures = _send_now(targets, _message(title, [text], "failure"))
    except Exception as error:
        logger.error("Cannot notify: %s", _describe(error))
        return False
    for label, failure in failures.items():
        if failure:
            logger.warning("Cannot notify %s: %s.", label, failure)
    return not all(failures.values())


def _describe(error: Exception) -> str:
    # Another error's text may quote a target's URL.
    return printable(str(error)) if isinstance(error, VidasError) else type(error).__name__


def send_test(targets: Targets) -> dict[str, str]:
    """Send each target a test message. Return why it failed, or "", by the target's label."""
    message = _message("a test", ["Notifications from vidas will reach this target."], "info")
    return _send_now(targets, message)


def _send_now(targets: Targets, message: Message) -> dict[str, str]:
    results = apprise_worker.deliver({url: [message] for url in targets.urls}, targets.timeout)
    return {targets.label(url): result[0] for url, result in results.items()}


def _send(database: Database, targets: Targets, spider: tuple[str, str] | None) -> None:
    with database.reading() as connection:
        if not outbox.has_work(connection):
            return
    recipients = {url: _recipient(url) for url in targets.urls}
    lease = timedelta(seconds=targets.timeout) + _MARGIN
    claims, messages = {}, {}
    with database.writing() as connection:
        outbox.address(connection, recipients.values(), spider)
        for url, recipient in recipients.items():
            if claimed := outbox.claim(connection, recipient, lease):
                claims[url] = claimed
                messages[url] = [_compose(connection, delivery.notice) for delivery in claimed]
    if not messages:
        return
    results = apprise_worker.deliver(messages, targets.timeout)
    with database.writing() as connection:
        for url, claimed in claims.items():
            for index, delivery in enumerate(claimed):
                outbox.settle(connection, delivery, results[url].get(index))
    for url, claimed in claims.items():
        _log(targets.label(url), claimed, results[url])


def _recipient(url: str) -> str:
    """Return the name by which the store knows a target."""
    # The URL may hold a weak password, so the hash is a slow one.
    digest = hashlib.pbkdf2_hmac("sha256", url.encode(errors="replace"), b"vidas notify", 100_000)
    return digest.hex()[:16]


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


def _compose(connection: sa.Connection, notice: outbox.Notice) -> Message:
    """Return the message for a notice, by how things stand now."""
    if notice.incident is None:
        return _missed_run(notice.kind, statuses(connection, [notice.spider])[notice.spider])
    (incident,) = incidents.records(connection, ids=[notice.incident])
    if notice.kind == "closed" and incident.closed_at:
        reason = f"It is closed because {CLOSINGS[incident.state]}."
        return _about_incident(incident, "closed", reason, "success")
    advice = f"See `vidas incidents show {incident.id}`."
    if any(r.replacement and r.state is not State.REJECTED for r in incident.repairs):
        advice += " `vidas repairs diff` gives the repairs as a patch."
    if incident.closed_at:
        return _about_incident(incident, "over by now", advice, "warning")
    if incident.mended:
        return _about_incident(incident, "repaired", advice, "warning")
    state = "broken" if notice.kind == "opened" else "now broken"
    return _about_incident(incident, state, advice, "failure")


def _about_incident(incident: IncidentRecord, state: str, last_line: str, kind: str) -> Message:
    lines = list(describe_incident(replace(incident, alarms=incident.alarms[:_ALARMS_SHOWN])))
    if more := len(incident.alarms[_ALARMS_SHOWN:]):
        lines.append(f"  and {count(more, 'more alarm')}")
    thread = f"incident {incident.id}"
    title = f"{incident.spider}: {incident.cause}, {state} ({thread})"
    return _message(title, [*lines, "", last_line], kind, thread)


def _missed_run(state: str, status: StatusRecord) -> Message:
    """Return the message that a spider has become overdue, unfinished or unchecked."""
    spider = f"The spider {status.spider} of {status.project}"
    is_still_so = status.overdue if state == "overdue" else status.state == state
    if is_still_so:
        lines = [f"{spider} is {state}: {'; '.join(describe_status(status))}."]
    else:
        lines = [f"{spider} was {state}, and is no longer. Its state is now: {status.state}."]
    if status.overdue and status.due_at and status.interval:
        every, due = span(status.interval), moment(status.due_at)
        lines.append(f"It runs every {every}, and was due to start by {due}.")
    started = status.started_at
    lines.append(f"Its last run started {moment(started)}." if started else "It has never run.")
    return _message(f"{status.spider}: {state}", [*lines, "", "See `vidas status`."], "failure")


def _message(title: str, lines: Iterable[str], kind: str, thread: str = "") -> Message:
    body = "\n".join(shorten(printable(line), _MAX_LINE) for line in lines)
    return Message(printable(f"[vidas] {title}"), body, kind, thread)
