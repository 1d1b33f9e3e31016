"""Listing repairs, and accepting, rejecting or correcting them."""

from __future__ import annotations

from collections.abc import Sequence

import sqlalchemy as sa

from vidas.documents.query import Expression
from vidas.errors import NotFoundError, VidasError
from vidas.monitor.repairs import Repair, State
from vidas.services.base import Service, find_open_incident, find_spiders
from vidas.services.corrections import Correction, IncidentQuery
from vidas.services.patches import unified_diff
from vidas.services.shared_lines import pastes_for
from vidas.store import incidents, repairs
from vidas.store.records import IncidentState, RepairRecord, TouchRecord


class RepairService(Service):
    """Gives repairs, and records the operator's decisions on them."""

    def find(
        self, spider: str | None = None, *, project: str | None = None, ended_too: bool = False
    ) -> list[RepairRecord]:
        """Return the repairs in force, and with `ended_too` the rejected and retired ones."""
        states = tuple(State) if ended_too else repairs.IN_FORCE
        with self._database.reading() as connection:
            spiders = find_spiders(connection, spider, project)
            records = repairs.records(connection, states=states)
        wanted = {(found.project, found.name) for found in spiders}
        return [record for record in records if (record.project, record.spider) in wanted]

    def get(self, repair: int) -> RepairRecord:
        """Return one repair, in any state."""
        found = self._read(repairs.records, ids=[repair])
        if not found:
            raise NotFoundError(f"There is no repair {repair}. `vidas repairs --all` lists them.")
        return found[0]

    def touched(self, repair: int) -> list[TouchRecord]:
        """Return the pages whose items a repair touched, run by run."""
        return self._read(repairs.touched, repair)

    def reject(self, repair: int) -> RepairRecord:
        """Stop using a repair, and never propose it, or another that finds the same values, again.

        If it was accepted and its incident has closed since, the incident opens again.
        """
        record = self.get(repair)
        with (
            self._writing_and_notifying() as connection,
            incidents.reporting_breakage(connection, record.incident),
        ):
            repairs.set_state(connection, [repair], State.REJECTED, among=tuple(State))
            (incident,) = incidents.records(connection, ids=[record.incident])
            is_settled = incident.closed_at and incident.state is not IncidentState.DROPPED
            if record.state is State.ACCEPTED and is_settled:
                incidents.reopen(connection, incident.id)
        return self.get(repair)

    def accept(self, repair: int) -> RepairRecord:
        """Keep a repair in force with no more alarms. If that settles its incident, close it."""
        record = self.get(repair)
        if record.state is State.RETIRED:
            raise VidasError(
                f"Repair {repair} is retired: the spider or the site no longer needs it."
            )
        with self._writing_and_notifying() as connection:
            repairs.set_state(connection, [repair], State.ACCEPTED, among=tuple(State))
            _close_if_settled(connection, record.incident)
        return self.get(repair)

    def waiting_for(self, incident: int, repair: Repair | int) -> list[int]:
        """Return the suggestions that must be accepted too before `repair` has rows to run on."""
        with self._database.reading() as connection:
            if isinstance(repair, int):
                repair = repairs.get(connection, repair)
            site = incidents.site_of(connection, incident)
            return repairs.suggested_above(connection, site, repair) if site else []

    def patch(self, records: Sequence[RepairRecord]) -> str:
        """Return these repairs as a patch to the spiders' source."""
        return "".join(unified_diff(self._read(pastes_for, records)))

    def sharing(self, records: Sequence[RepairRecord]) -> list[tuple[str, ...]]:
        """Return for each repair the spiders for which a patch must keep its query working."""
        return [paste.others for paste in self._read(pastes_for, records)]

    def correct(
        self, incident: int, query: str, answer: Expression | str, *, accept: bool = False
    ) -> Correction:
        """Try the operator's selector, or one found from a right value, on an incident's pages.

        `query` is a field's name or a part of the query's text. With `accept`, the result becomes
        a repair.
        """
        found = self._read(IncidentQuery.load, incident, query)
        correction = found.correct(answer)
        if accept:
            with self._writing_and_notifying() as connection:
                superseded = found.own_repairs
                repairs.set_state(connection, superseded, State.RETIRED, among=repairs.IN_FORCE)
                repairs.add(connection, incident, correction.repair, State.ACCEPTED)
                _close_if_settled(connection, incident)
        return correction


def _close_if_settled(connection: sa.Connection, number: int) -> None:
    """Close an incident once each alarm has an accepted repair and no repair is undecided."""
    (incident,) = incidents.records(connection, ids=[number])
    accepted = [repair for repair in incident.repairs if repair.state is State.ACCEPTED]
    is_answered = all(
        any(incident.is_for(repair, alarm) for repair in accepted) for alarm in incident.alarms
    )
    is_undecided = any(repair.state in repairs.UNDECIDED for repair in incident.repairs)
    if is_answered and not (incident.closed_at or is_undecided):
        site, _ = find_open_incident(connection, number)
        incidents.close(connection, site, [number], IncidentState.ACCEPTED)
