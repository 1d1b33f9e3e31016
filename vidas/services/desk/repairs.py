"""Repairs: seeing, accepting, rejecting and correcting them."""

from __future__ import annotations

from collections.abc import Sequence

import sqlalchemy as sa

from vidas.documents.query import Expression
from vidas.errors import NotFoundError, VidasError
from vidas.monitor.repairs import Repair, State
from vidas.services.corrections import Case, Correction
from vidas.services.desk.base import BaseDesk, find_spiders, open_incident
from vidas.services.patches import diff
from vidas.store import incidents, repairs
from vidas.store.records import IncidentState, RepairRecord, TouchRecord


class RepairDesk(BaseDesk):
    def repairs(
        self, spider: str | None = None, *, project: str | None = None, ended_too: bool = False
    ) -> list[RepairRecord]:
        with self._database.reading() as connection:
            wanted = {
                (found.project, found.name) for found in find_spiders(connection, spider, project)
            }
            records = repairs.records(
                connection, states=tuple(State) if ended_too else repairs.IN_FORCE
            )
        return [record for record in records if (record.project, record.spider) in wanted]

    def repair(self, repair: int) -> tuple[RepairRecord, list[TouchRecord]]:
        """A repair, and the pages whose items it touched."""
        with self._database.reading() as connection:
            if not (found := repairs.records(connection, ids=[repair])):
                raise NotFoundError(
                    f"There is no repair {repair}. `vidas repairs --all` lists them."
                )
            return found[0], repairs.touched(connection, repair)

    def reject(self, repair: int) -> RepairRecord:
        """Stop using a repair, and never propose it, or another that finds the same values, again.

        If it was accepted and its incident has closed since, the incident opens again.
        """
        record, _ = self.repair(repair)
        with (
            self._closing() as connection,
            incidents.reporting_breakage(connection, record.incident),
        ):
            repairs.set_state(connection, [repair], State.REJECTED, among=tuple(State))
            (incident,) = incidents.records(connection, ids=[record.incident])
            is_settled = incident.closed_at and incident.state is not IncidentState.DROPPED
            if record.state is State.ACCEPTED and is_settled:
                incidents.reopen(connection, incident.id)
        return self.repair(repair)[0]

    def accept_repair(self, repair: int) -> RepairRecord:
        """Keep a repair in force with no more alarms. Its incident closes if nothing else in it is left open."""
        record, _ = self.repair(repair)
        if record.state is State.RETIRED:
            raise VidasError(
                f"Repair {repair} is retired: the spider or the site no longer needs it."
            )
        with self._closing() as connection:
            repairs.set_state(connection, [repair], State.ACCEPTED, among=tuple(State))
            _close_if_settled(connection, record.incident)
        return self.repair(repair)[0]

    def waiting_for(self, incident: int, repair: Repair | int) -> list[int]:
        """Return the suggestions that must be accepted too before `repair` has rows to run on."""
        with self._database.reading() as connection:
            if isinstance(repair, int):
                repair = repairs.get(connection, repair)
            site = incidents.site_of(connection, incident)
            return repairs.suggested_above(connection, site, repair) if site else []

    def diff(self, ids: Sequence[int] = (), *, project: str | None = None) -> str:
        """These repairs, or all of the project's in force that replace a query, as a patch to its source."""
        in_force = (r for r in self.repairs() if r.replacement and project in (None, r.project))
        records = [self.repair(number)[0] for number in ids] or list(in_force)
        if len({(record.source, record.query) for record in records}) < len(records):
            raise VidasError(
                "Two repairs replace one query, each on its own layout. Name the ones to paste by id."
            )
        with self._database.reading() as connection:
            return "".join(diff(repairs.get(connection, record.id) for record in records))

    def correct(
        self, incident: int, query: str, answer: Expression | str, *, accept: bool = False
    ) -> Correction:
        """Try the operator's selector, or one found from a right value, on the incident's stored pages.

        `query` is a field's name or a part of the query's text. With `accept`, the result becomes a repair.
        """
        with self._database.reading() as connection:
            case = Case.load(connection, *open_incident(connection, incident), query)
        correction = case.correct(answer)
        if accept:
            with self._closing() as connection:
                repairs.set_state(
                    connection, case.superseded, State.RETIRED, among=repairs.IN_FORCE
                )
                repairs.add(connection, incident, correction.repair, State.ACCEPTED)
                _close_if_settled(connection, incident)
        return correction


def _close_if_settled(connection: sa.Connection, number: int) -> None:
    (incident,) = incidents.records(connection, ids=[number])
    accepted = [repair for repair in incident.repairs if repair.state is State.ACCEPTED]
    is_answered = all(
        any(incident.is_for(repair, alarm) for repair in accepted) for alarm in incident.alarms
    )
    is_undecided = any(repair.state in repairs.UNDECIDED for repair in incident.repairs)
    if is_answered and not (incident.closed_at or is_undecided):
        incidents.close(
            connection, open_incident(connection, number)[0], [number], IncidentState.ACCEPTED
        )
