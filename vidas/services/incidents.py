"""Finding and following incidents, and acknowledging, muting or closing them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa

from vidas.errors import NotFoundError, VidasError
from vidas.monitor.baseline_update import apply_update, forget
from vidas.monitor.repairs import State
from vidas.safety import printable
from vidas.services.base import Service, find_open_incident, find_spiders
from vidas.store import baselines, incidents, repairs
from vidas.store.database import Database, now
from vidas.store.incidents import OPEN, Filter
from vidas.store.records import IncidentRecord, IncidentState, StatusRecord
from vidas.words import squeeze

_OPEN_ONES = Filter(states=OPEN)
_MAX_NOTE = 1000


class Follower:
    """Holds the `newest` incidents, and gives the later changes. Both come oldest first."""

    def __init__(self, database: Database, wanted: Filter, limit: int | None) -> None:
        self._database = database
        self._states = set(wanted.states or IncidentState)
        self._in_any_state = replace(wanted, states=())
        with database.reading() as connection:
            find_spiders(connection, wanted.spider, wanted.project)
            self._seen = incidents.versions(connection, self._in_any_state)
            self.newest = incidents.find(connection, wanted, limit)[::-1]

    def poll(self) -> list[IncidentRecord]:
        """Return those that have opened, recurred, or entered or left a wanted state since."""
        with self._database.reading() as connection:
            current = incidents.versions(connection, self._in_any_state)
            changed = [number for number in current if self._is_news(number, current[number])]
            found = incidents.records(connection, ids=changed)
        self._seen = current
        return found

    def _is_news(self, number: int, version: tuple[str, int]) -> bool:
        """Return whether an incident's state and number of runs are a change worth giving."""
        earlier = self._seen.get(number, (IncidentState.NEW, 0))
        return version != earlier and (version[0] in self._states or earlier[0] in self._states)


class IncidentService(Service):
    """Gives incidents, and records the operator's decisions on them."""

    def find(
        self, wanted: Filter = _OPEN_ONES, *, limit: int | None = None, offset: int = 0
    ) -> list[IncidentRecord]:
        """Return the wanted incidents, newest first. An unknown spider or project is an error."""
        with self._database.reading() as connection:
            find_spiders(connection, wanted.spider, wanted.project)
            return incidents.find(connection, wanted, limit, offset)

    def count(self, wanted: Filter = _OPEN_ONES) -> int:
        """Return how many incidents are wanted."""
        return self._read(incidents.count, wanted)

    def get(self, incident: int) -> IncidentRecord:
        """Return one incident, open or closed."""
        found = self._read(incidents.records, ids=[incident])
        if not found:
            raise NotFoundError(
                f"There is no incident {incident}. `vidas incidents --all` lists them."
            )
        return found[0]

    def is_outage(self, incident: int) -> bool:
        """Return whether its last run failed and gave no items, which accepting cannot excuse."""
        update = self._read(incidents.pending_update_of, incident)
        return update is not None and update.is_outage

    def most_urgent(self, statuses: Iterable[StatusRecord]) -> list[IncidentRecord | None]:
        """Return the open incident to look at first, for each of these spiders."""
        with self._database.reading() as connection:
            return [_most_urgent(connection, status) for status in statuses]

    def follow(self, wanted: Filter = _OPEN_ONES, *, limit: int | None = None) -> Follower:
        """Return a follower of the wanted incidents, which starts with the newest `limit`."""
        return Follower(self._database, wanted, limit)

    def acknowledge(self, incident: int, *, note: str = "") -> IncidentRecord:
        """Record that someone is on it. It stays open, and its spider still needs attention."""
        with self._database.writing() as connection:
            _decide(connection, incident, note, acknowledged_at=now(connection))
        return self.get(incident)

    def mute(self, incident: int, duration: timedelta, *, note: str = "") -> IncidentRecord:
        """Keep it, and its return, out of notifications and its spider's status for a while."""
        with self._database.writing() as connection:
            _decide(connection, incident, note, muted_until=now(connection) + duration)
        return self.get(incident)

    def unmute(self, incident: int) -> IncidentRecord:
        """End a mute, also on a closed incident, where it waits for the trouble to return."""
        self.get(incident)
        with self._database.writing() as connection:
            incidents.record_decision(connection, incident, muted_until=None)
        return self.get(incident)

    def accept(self, incident: int, *, note: str = "") -> IncidentRecord:
        """Close an incident as the new normal, in place of the old.

        Its repairs are accepted, but for those that fell short of proof or failed their trial.
        """
        return self._close(incident, note, IncidentState.ACCEPTED)

    def false_alarm(self, incident: int, *, note: str = "") -> IncidentRecord:
        """Close an incident because its last run's items were right.

        Such runs are normal from now on, beside the old. The repairs that gave those items values
        are accepted. The others, suggested or emptying, are rejected.
        """
        return self._close(incident, note, IncidentState.FALSE_ALARM)

    def _close(self, number: int, note: str, how: IncidentState) -> IncidentRecord:
        with self._writing_and_notifying() as connection:
            site, incident = find_open_incident(connection, number)
            # Any mute ends, for if the trouble comes back now, that is news.
            _decide(connection, number, note, muted_until=None)
            is_like_its_run = _settle_repairs(connection, number, how)
            update = incidents.pending_update_of(connection, number)
            old = baselines.get(connection, site, baselines.newest_version(connection, site))
            if old and not (update and update.is_outage):
                accepted = repairs.of_site(connection, site, [State.ACCEPTED])
                new = forget(old, incident, accepted.values())
                if is_like_its_run and update:
                    beside = old if how is IncidentState.FALSE_ALARM else None
                    new = apply_update(new, incident, update, beside=beside)
                baselines.add(connection, site, new, f"incident {number}, {how}")
            incidents.close(connection, site, [number], how)
        return self.get(number)


def _most_urgent(connection: sa.Connection, status: StatusRecord) -> IncidentRecord | None:
    def calmness(incident: IncidentRecord) -> tuple[bool, ...]:
        return bool(incident.muted_until), incident.mended, bool(incident.acknowledged_at)

    if not status.open_incidents:
        return None
    its_own = Filter(states=OPEN, project=status.project, spider=status.spider)
    return min(incidents.find(connection, its_own, 5), key=calmness, default=None)


def _settle_repairs(connection: sa.Connection, incident: int, how: IncidentState) -> bool:
    """Accept, reject or retire the undecided repairs of an incident that is being closed.

    Return whether the next run will extract its items as the incident's last run did.
    """
    is_like_its_run = True
    states = (*repairs.UNDECIDED, State.REJECTED)
    for repair in repairs.records(connection, incident=incident, states=states):
        was_applied = repair.state is State.APPLIED
        gave_values = was_applied and repair.replacement is not None
        if how is not IncidentState.ACCEPTED and not gave_values:
            state = State.REJECTED
        elif repair.doubt:
            # Accepting that products sell out must not put them on sale.
            state = State.RETIRED
        else:
            state = State.ACCEPTED
        repairs.set_state(connection, [repair.id], state, among=repairs.UNDECIDED)
        if repair.state is State.REJECTED or (state is State.ACCEPTED) != was_applied:
            is_like_its_run = False
    return is_like_its_run


def _decide(connection: sa.Connection, incident: int, note: str, **decision: object) -> None:
    """Record a decision and its note on an incident, which must be open."""
    if len(note) > _MAX_NOTE:
        raise VidasError(f"The note has {len(note)} characters. Keep it to {_MAX_NOTE}.")
    find_open_incident(connection, incident)
    if note.strip():
        decision["note"] = printable(squeeze(note))
    incidents.record_decision(connection, incident, **decision)
