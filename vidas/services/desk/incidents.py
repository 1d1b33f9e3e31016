"""Finding incidents, and deciding on them."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa

from vidas.errors import NotFoundError, VidasError
from vidas.monitor.baseline_update import apply_update, forget
from vidas.monitor.repairs import State
from vidas.safety import printable
from vidas.services.desk.base import BaseDesk, find_spiders, open_incident
from vidas.store import baselines, incidents, repairs
from vidas.store.database import Database, now
from vidas.store.incidents import OPEN, Filter
from vidas.store.records import IncidentRecord, IncidentState
from vidas.words import squeeze

_OPEN_ONES = Filter(states=OPEN)
_MAX_NOTE = 1000


class Feed:
    """The newest incidents, and then the changes to them. Both come oldest first."""

    def __init__(self, database: Database, wanted: Filter, limit: int | None) -> None:
        self._database = database
        self._states = set(wanted.states or IncidentState)
        self._in_any_state = replace(wanted, states=())
        with database.reading() as connection:
            find_spiders(connection, wanted.spider, wanted.project)
            self._seen = incidents.versions(connection, self._in_any_state)
            self.newest = incidents.find(connection, wanted, limit)[::-1]

    def poll(self) -> list[IncidentRecord]:
        """Those that have opened, shown in another run, or entered or left a wanted state since the last call."""
        with self._database.reading() as connection:
            current = incidents.versions(connection, self._in_any_state)
            earlier = {number: self._seen.get(number, (IncidentState.NEW, 0)) for number in current}
            changed = [
                n
                for n in current
                if current[n] != earlier[n] and self._states & {current[n][0], earlier[n][0]}
            ]
            found = incidents.records(connection, ids=changed)
        self._seen = current
        return found


class IncidentDesk(BaseDesk):
    def incidents(
        self, wanted: Filter = _OPEN_ONES, *, limit: int | None = None, offset: int = 0
    ) -> list[IncidentRecord]:
        """Newest first. A spider or project that the store does not know is an error, not a quiet night."""
        with self._database.reading() as connection:
            find_spiders(connection, wanted.spider, wanted.project)
            return incidents.find(connection, wanted, limit, offset)

    def count_incidents(self, wanted: Filter = _OPEN_ONES) -> int:
        with self._database.reading() as connection:
            return incidents.count(connection, wanted)

    def incident(self, incident: int) -> IncidentRecord:
        with self._database.reading() as connection:
            if not (found := incidents.records(connection, ids=[incident])):
                raise NotFoundError(
                    f"There is no incident {incident}. `vidas incidents --all` lists them."
                )
            return found[0]

    def follow(self, wanted: Filter = _OPEN_ONES, *, limit: int | None = None) -> Feed:
        return Feed(self._database, wanted, limit)

    def acknowledge(self, incident: int, *, note: str = "") -> IncidentRecord:
        """Say that someone is on it. It stays open, and its spider still needs attention."""
        with self._database.writing() as connection:
            _decide(connection, incident, note, acknowledged_at=now(connection))
        return self.incident(incident)

    def mute(self, incident: int, duration: timedelta, *, note: str = "") -> IncidentRecord:
        """For a while, send nothing about it, or its return, and do not count it against its spider's status."""
        with self._database.writing() as connection:
            _decide(connection, incident, note, muted_until=now(connection) + duration)
        return self.incident(incident)

    def unmute(self, incident: int) -> IncidentRecord:
        """End a mute, also on a closed incident, where it waits for the trouble to return."""
        self.incident(incident)
        with self._database.writing() as connection:
            incidents.record_decision(connection, incident, muted_until=None)
        return self.incident(incident)

    def accept(self, incident: int, *, note: str = "") -> IncidentRecord:
        """Close an incident as the new normal, in place of the old.

        Its repairs are accepted, but for those that fell short of proof or failed their trial.
        """
        return self._settle(incident, note, IncidentState.ACCEPTED)

    def false_alarm(self, incident: int, *, note: str = "") -> IncidentRecord:
        """Close an incident because its last run's items were right: such runs are normal too, beside the old.

        So the repairs that gave those items values are accepted. The others, suggested or emptying, are rejected.
        """
        return self._settle(incident, note, IncidentState.FALSE_ALARM)

    def _settle(self, incident: int, note: str, how: IncidentState) -> IncidentRecord:
        with self._closing() as connection:
            site, change = open_incident(connection, incident)
            _decide(
                connection, incident, note, muted_until=None
            )  # If it comes back now, that is news.
            is_like_its_run = _settle_repairs(connection, incident, how)
            lesson = incidents.pending_update_of(connection, incident)
            old = baselines.get(connection, site, baselines.newest_version(connection, site))
            if old and not (lesson and lesson.is_outage):
                new = forget(
                    old, change, repairs.of_site(connection, site, [State.ACCEPTED]).values()
                )
                if is_like_its_run and lesson:
                    new = apply_update(
                        new,
                        change,
                        lesson,
                        beside=old if how is IncidentState.FALSE_ALARM else None,
                    )
                baselines.add(connection, site, new, f"incident {incident}, {how}")
            incidents.close(connection, site, [incident], how)
        return self.incident(incident)


def _settle_repairs(connection: sa.Connection, incident: int, how: IncidentState) -> bool:
    """Returns whether the next run will extract its items as the incident's last run did."""
    is_like_its_run = True
    for repair in repairs.records(
        connection, incident=incident, states=(*repairs.UNDECIDED, State.REJECTED)
    ):
        was_applied = repair.state is State.APPLIED
        is_kept = how is IncidentState.ACCEPTED or (was_applied and repair.replacement is not None)
        state = State.ACCEPTED if is_kept else State.REJECTED
        if is_kept and repair.doubt:  # Accepting that products sell out must not put them on sale.
            is_kept, state = False, State.RETIRED
        repairs.set_state(connection, [repair.id], state, among=repairs.UNDECIDED)
        is_like_its_run &= repair.state is not State.REJECTED and is_kept == was_applied
    return is_like_its_run


def _decide(connection: sa.Connection, incident: int, note: str, **decision: object) -> None:
    if len(note) > _MAX_NOTE:
        raise VidasError(f"The note has {len(note)} characters. Keep it to {_MAX_NOTE}.")
    open_incident(connection, incident)
    if note.strip():
        decision["note"] = printable(squeeze(note))
    incidents.record_decision(connection, incident, **decision)
