"""The operator's questions and decisions, each as one transaction on the store."""

from __future__ import annotations

from collections.abc import Sequence

import sqlalchemy as sa

from vidas.errors import VidasError
from vidas.operate.corrections import Case, Correction, find_query
from vidas.operate.diffs import diff
from vidas.repair.query import Expression
from vidas.store import baselines, incidents, quarantine, repairs, runs
from vidas.store.database import Database
from vidas.store.records import (
    BaselineRecord,
    IncidentRecord,
    QuarantineRecord,
    RepairRecord,
    StatusRecord,
    TouchRecord,
)
from vidas.store.status import statuses
from vidas.watch.baseline import Baseline
from vidas.watch.incidents import OpenIncident
from vidas.watch.repairs import State
from vidas.watch.teaching import forget


class Desk:
    def __init__(self, database: Database) -> None:
        """Raises `VidasError` if there is no store: a mistyped folder must not look like a quiet night."""
        if database.file and not database.file.exists():
            raise VidasError(
                f"There is no store at {database.name}. Run this from the Scrapy project after a crawl with the "
                "add-on, or set VIDAS_DIR or VIDAS_STORE as that crawl does."
            )
        database.prepare()
        self._database = database

    def status(self) -> list[StatusRecord]:
        """Each spider's newest run, the worst first."""
        with self._database.reading() as connection:
            return sorted(statuses(connection), key=lambda s: (s.verdict.rank, s.spider, s.project))

    def incidents(self, *, closed_too: bool = False) -> list[IncidentRecord]:
        with self._database.reading() as connection:
            return incidents.records(connection, only_open=not closed_too)

    def repairs(self, *, ended_too: bool = False) -> list[RepairRecord]:
        with self._database.reading() as connection:
            return repairs.records(connection, states=tuple(State) if ended_too else repairs.IN_FORCE)

    def repair(self, repair: int) -> tuple[RepairRecord, list[TouchRecord]]:
        """A repair, and the pages whose items it touched."""
        with self._database.reading() as connection:
            if not (found := repairs.records(connection, ids=[repair])):
                raise VidasError(f"There is no repair {repair}. `vidas repairs --all` lists them.")
            return found[0], repairs.touched(connection, repair)

    def reject(self, repair: int) -> RepairRecord:
        """Stop using a repair, and never propose it, or another that finds the same values, again."""
        with self._database.writing() as connection:
            repairs.set_state(connection, [repair], State.REJECTED, among=tuple(State))
        return self.repair(repair)[0]

    def accept_repair(self, repair: int) -> RepairRecord:
        """Keep a repair in force with no more alarms. Its incident closes if nothing else in it is left open."""
        record, _ = self.repair(repair)
        if record.state is State.RETIRED:
            raise VidasError(f"Repair {repair} is retired: the spider or the site no longer needs it.")
        with self._database.writing() as connection:
            repairs.set_state(connection, [repair], State.ACCEPTED, among=tuple(State))
            _close_if_settled(connection, record.incident)
        return self.repair(repair)[0]

    def diff(self, ids: Sequence[int] = ()) -> str:
        """These repairs, or all those in force that replace a query, as a patch to the spiders' source."""
        records = [self.repair(number)[0] for number in ids] or [r for r in self.repairs() if r.replacement]
        if len({(record.source, record.query) for record in records}) < len(records):
            raise VidasError("Two repairs replace one query, each on its own layout. Name the ones to paste by id.")
        with self._database.reading() as connection:
            return "".join(diff(repairs.get(connection, record.id) for record in records))

    def correct(self, incident: int, query: str, answer: Expression | str, *, accept: bool = False) -> Correction:
        """Try the operator's selector, or one found from a right value, on the incident's stored pages.

        `query` is a field's name or a part of the query's text. With `accept`, the result becomes a repair.
        """
        with self._database.reading() as connection:
            site, found = _open_incident(connection, incident)
            baseline = baselines.get(connection, site, baselines.newest_version(connection, site)) or Baseline()
            callback, known = find_query(baseline, found, query)
            case = Case(
                callback=callback,
                known=known,
                samples=baselines.samples_of(connection, site, baseline),
                pages=incidents.pages_of(connection, incident, callback),
                repairs=repairs.of_site(connection, site, repairs.IN_FORCE),
            )
        correction = case.correct(answer)
        if accept:
            with self._database.writing() as connection:
                repairs.set_state(connection, case.superseded, State.RETIRED, among=repairs.IN_FORCE)
                repairs.add(connection, incident, correction.repair, State.ACCEPTED)
                _close_if_settled(connection, incident)
        return correction

    def accept(self, incident: int) -> IncidentRecord:
        """Close an incident as the new normal: accept its repairs, and forget the rest of what it is about."""
        with self._database.writing() as connection:
            site, change = _open_incident(connection, incident)
            its_repairs = [record.id for record in repairs.records(connection, incident=incident)]
            repairs.set_state(connection, its_repairs, State.ACCEPTED, among=repairs.UNDECIDED)
            if baseline := baselines.get(connection, site, baselines.newest_version(connection, site)):
                accepted = repairs.of_site(connection, site, [State.ACCEPTED]).values()
                baselines.add(connection, site, forget(baseline, change, accepted), f"accepting incident {incident}")
            (record,) = incidents.records(connection, ids=[incident])
            incidents.close(connection, site, [incident])
        return record

    def quarantined(self, *, spider: str | None = None, ids: Sequence[int] = ()) -> list[tuple[QuarantineRecord, str]]:
        """Each with its packed item. An id that is not there is an error, so that a typing slip does not pass."""
        with self._database.reading() as connection:
            if spider:
                _choose(runs.all_sites(connection), spider)
            found = list(quarantine.records(connection, quarantine.chosen(spider=spider, ids=ids)))
        if missing := set(ids) - {record.id for record, _ in found}:
            raise VidasError(f"There is no item {min(missing)} in quarantine. `vidas quarantine` lists them.")
        return found

    def release(self, *, spider: str | None = None, ids: Sequence[int] = ()) -> int:
        self.quarantined(spider=spider, ids=ids)
        with self._database.writing() as connection:
            return quarantine.release(connection, quarantine.chosen(spider=spider, ids=ids))

    def discard(self, *, spider: str | None = None, ids: Sequence[int] = ()) -> int:
        self.quarantined(spider=spider, ids=ids)
        with self._database.writing() as connection:
            return quarantine.discard(connection, quarantine.chosen(spider=spider, ids=ids))

    def baselines(self, spider: str | None = None) -> list[BaselineRecord]:
        with self._database.reading() as connection:
            sites = _choose(runs.all_sites(connection), spider) if spider else runs.all_sites(connection)
            return [record for site in sites for record in baselines.records(connection, site.id)]

    def reset(self, spider: str, *, site: str | None = None, project: str | None = None) -> list[runs.Site]:
        """Forget what is normal, so that the next run is a first run. Earlier versions stay, to roll back to."""
        with self._database.writing() as connection:
            sites = _choose(runs.all_sites(connection), spider, site, project)
            if len({found.project for found in sites}) > 1:
                raise VidasError(f"Several projects have a spider named {spider!r}. Name one with --project.")
            for found in sites:
                baselines.add(connection, found.id, None, "reset")
                in_force = repairs.of_site(connection, found.id, repairs.IN_FORCE)
                repairs.set_state(connection, in_force, State.RETIRED, among=repairs.IN_FORCE)
                incidents.close(connection, found.id, [i.id for i in incidents.open_on(connection, found.id)])
        return sites

    def roll_back(self, spider: str, version: int, *, site: str | None = None, project: str | None = None) -> int:
        """Make a copy of an earlier version the newest. Returns the copy's number."""
        with self._database.writing() as connection:
            found, *others = _choose(runs.all_sites(connection), spider, site, project)
            if others:
                raise VidasError(f"{spider!r} has several baselines. Name one with --site and, if need be, --project.")
            if version not in (kept := [record.version for record in baselines.records(connection, found.id)]):
                raise VidasError(f"There is no version {version}. Those kept: {', '.join(map(str, kept)) or 'none'}.")
            baseline = baselines.get(connection, found.id, version)
            return baselines.add(connection, found.id, baseline, f"rollback to {version}")


def _open_incident(connection: sa.Connection, number: int) -> tuple[int, OpenIncident]:
    """The incident, after the id of its site."""
    if (site := incidents.site_of(connection, number)) is not None:
        for incident in incidents.open_on(connection, site):
            if incident.id == number:
                return site, incident
    raise VidasError(f"There is no open incident {number}. `vidas incidents` lists them.")


def _close_if_settled(connection: sa.Connection, number: int) -> None:
    (incident,) = incidents.records(connection, ids=[number])
    accepted = {repair.query for repair in incident.repairs if repair.state is State.ACCEPTED}
    is_undecided = any(repair.state in repairs.UNDECIDED for repair in incident.repairs)
    if not (incident.closed_at or is_undecided) and all(alarm.query in accepted for alarm in incident.alarms):
        incidents.close(connection, _open_incident(connection, number)[0], [number])


def _choose(
    sites: list[runs.Site], spider: str, site: str | None = None, project: str | None = None
) -> list[runs.Site]:
    for noun, wanted in (("project", project), ("spider", spider), ("domain", site)):
        known = sorted({getattr(candidate, noun) for candidate in sites})
        if wanted is not None and wanted not in known:
            raise VidasError(f"The store knows no {noun} {wanted!r}. It knows: {', '.join(known) or 'none'}.")
        sites = [candidate for candidate in sites if wanted in (None, getattr(candidate, noun))]
    return sites
