"""The operator's questions and decisions, each as one transaction on the store."""

from __future__ import annotations

from collections.abc import Sequence

from vidas.errors import VidasError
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
            return sorted(runs.statuses(connection), key=lambda s: (s.verdict.rank, s.spider, s.project))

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

    def accept(self, incident: int) -> IncidentRecord:
        """Close an incident as the new normal: accept its repairs, and forget the rest of what it is about."""
        with self._database.writing() as connection:
            sites = runs.all_sites(connection)
            found = next(
                ((s.id, i) for s in sites for i in incidents.open_on(connection, s.id) if i.id == incident), None
            )
            if found is None:
                raise VidasError(f"There is no open incident {incident}. `vidas incidents` lists them.")
            site, change = found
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


def _choose(
    sites: list[runs.Site], spider: str, site: str | None = None, project: str | None = None
) -> list[runs.Site]:
    for noun, wanted in (("project", project), ("spider", spider), ("domain", site)):
        known = sorted({getattr(candidate, noun) for candidate in sites})
        if wanted is not None and wanted not in known:
            raise VidasError(f"The store knows no {noun} {wanted!r}. It knows: {', '.join(known) or 'none'}.")
        sites = [candidate for candidate in sites if wanted in (None, getattr(candidate, noun))]
    return sites
