"""One crawl's dealings with the store: what it reads as it starts and writes as it ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from vidas.store import baselines, incidents, quarantine, repairs, runs, schema
from vidas.store.database import Database, find_or_insert
from vidas.store.models import ModelCache
from vidas.store.records import AlarmRecord, IncidentRecord
from vidas.verify.model import Model
from vidas.watch.baseline import Baseline
from vidas.watch.conclusion import Conclusion
from vidas.watch.finding import Finding
from vidas.watch.incidents import OpenIncident
from vidas.watch.repairs import State
from vidas.watch.run import Verdict
from vidas.watch.site import Memory


@dataclass(frozen=True, slots=True)
class Entry:
    """How a run went on one site, as it was recorded."""

    domain: str
    conclusion: Conclusion
    incidents: tuple[IncidentRecord, ...]


class Journal:
    def __init__(self, database: Database, project: str, spider: str) -> None:
        """Record that a run has started."""
        self._database = database
        self._project, self._spider = project, spider
        self._memories: dict[str, Memory] = {}
        self._versions: dict[str, int] = {}
        with database.writing() as connection:
            self._spider_id = find_or_insert(connection, schema.watching.spiders, project=project, name=spider)
            self.run = runs.start(connection, self._spider_id)

    def recall(self, models: ModelCache) -> dict[str, Memory]:
        """What is known of each of the spider's sites, by domain."""
        self._models = models
        with self._database.reading() as connection:
            sites = [site for site in runs.all_sites(connection, self._spider) if site.project == self._project]
        for site in sites:
            self._memories[site.domain] = self._recall(site)
        return self._memories

    def _recall(self, site: runs.Site) -> Memory:
        with self._database.reading() as connection:
            version = self._versions[site.domain] = baselines.newest_version(connection, site.id)
            baseline = baselines.get(connection, site.id, version)
            samples = baselines.samples_of(connection, site.id, baseline) if baseline else {}
            in_force = repairs.of_site(connection, site.id, repairs.IN_FORCE)
            accepted = repairs.of_site(connection, site.id, [State.ACCEPTED])
            rejected = repairs.of_site(connection, site.id, [State.REJECTED])
        return Memory(
            baseline=baseline,
            samples=samples,
            models=self._verifiers(site.domain, baseline),
            repairs={repair: number for number, repair in in_force.items()},
            accepted=frozenset(in_force[number] for number in accepted),
            rejected=tuple(rejected.values()),
        )

    def _verifiers(self, domain: str, baseline: Baseline | None) -> dict[str, Model]:
        profiles = baseline.profiles if baseline else {}
        key = (self._project, self._spider, domain)
        return {kind: self._models.get(*key, kind, profile=profile) for kind, profile in profiles.items()}

    def note(self, domain: str, findings: Iterable[Finding]) -> None:
        """Record the alarms so far, in case the run never ends."""
        with self._database.writing() as connection:
            runs.set_alarms(connection, self.run, domain, map(AlarmRecord.of, findings))

    def quarantined(self) -> tuple[int, dict[int, str]]:
        """How many of the spider's items are in quarantine, and the released ones by id."""
        with self._database.reading() as connection:
            return quarantine.count(connection, self._spider_id), quarantine.released(connection, self._spider_id)

    def quarantine(self, item: str, url: str, reasons: Sequence[str]) -> None:
        with self._database.writing() as connection:
            quarantine.add(connection, self._spider_id, item, url, reasons)

    def forget_delivered(self, ids: Sequence[int]) -> None:
        with self._database.writing() as connection:
            quarantine.discard_each(connection, ids)

    def abandon(self, why: str, items: int) -> None:
        with self._database.writing() as connection:
            runs.end(connection, self.run, Verdict.UNCHECKED, why, items)

    def finish(
        self, sites: Mapping[str, Callable[[Sequence[OpenIncident]], Conclusion]], reason: str
    ) -> tuple[Verdict, list[Entry]]:
        """Conclude each site and record it all, or nothing.

        The open incidents are read here, so that two runs that end together open only one.
        """
        with self._database.writing() as connection:
            entries = [self._finish_site(connection, domain, conclude) for domain, conclude in sites.items()]
            verdict = min((entry.conclusion.verdict for entry in entries), key=lambda v: v.rank)
            runs.end(connection, self.run, verdict, reason, sum(entry.conclusion.items for entry in entries))
        for entry in entries:
            self._verifiers(entry.domain, entry.conclusion.baseline)
        return verdict, entries

    def _finish_site(
        self, connection: sa.Connection, domain: str, conclude: Callable[[Sequence[OpenIncident]], Conclusion]
    ) -> Entry:
        site = find_or_insert(connection, schema.watching.sites, spider_id=self._spider_id, domain=domain)
        conclusion = conclude(incidents.open_on(connection, site))
        ids = dict(self._memories.get(domain, Memory()).repairs)
        saved = []
        for group in conclusion.groups:
            saved.append(incidents.save(connection, site, group))
            for callback in {finding.callback for finding in group.findings}:
                if samples := conclusion.odd_pages.get(callback):
                    incidents.set_pages(connection, saved[-1], callback, samples)
            for repair in (finding.repair for finding in group.findings):
                if repair and repair not in ids:
                    ids[repair] = repairs.add(connection, saved[-1], repair, conclusion.states[repair])
        for repair, state in conclusion.states.items():
            among = repairs.IN_FORCE if state is State.RETIRED else repairs.UNDECIDED
            repairs.set_state(connection, [ids[repair]], state, among=among)
        for repair, pages in conclusion.touched.items():
            repairs.add_touches(connection, ids[repair], self.run, pages)
        incidents.close(connection, site, [incident.id for incident in conclusion.recovered])
        runs.set_alarms(connection, self.run, domain, map(AlarmRecord.of, conclusion.findings))
        # A reset, a rollback or another run may have moved the baseline on since this run read it.
        if conclusion.baseline and baselines.newest_version(connection, site) == self._versions.get(domain, 0):
            baselines.add(connection, site, conclusion.baseline, f"run {self.run}", conclusion.samples)
        return Entry(domain, conclusion, tuple(incidents.records(connection, ids=saved)))
