"""One crawl's dealings with the store: what it reads as it starts and writes as it ends."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from vidas.monitor.alarms import Finding
from vidas.monitor.baseline import Baseline
from vidas.monitor.conclusion import Conclusion, conclude
from vidas.monitor.repairs import Repair, State
from vidas.monitor.run import Run, SiteState, Verdict
from vidas.monitor.summary import WorkerSummary, fill_rates
from vidas.store import baselines, incidents, quarantine, repairs, runs, spiders, workers
from vidas.store.database import Database, StoreError
from vidas.store.models import ModelCache
from vidas.store.records import AlarmRecord, IncidentRecord
from vidas.store.workers import WorkerCoordinator
from vidas.verify.model import Model


@dataclass(frozen=True, slots=True)
class SiteResult:
    """How a run went on one site, as it was recorded."""

    domain: str
    conclusion: Conclusion
    incidents: tuple[IncidentRecord, ...]


class RunRecorder:
    def __init__(
        self, database: Database, project: str, spider: str, *, shared_under: str | None = None
    ) -> None:
        """Record that a run has started or, if one is `shared_under` these arguments, join it."""
        self._database = database
        self._project, self._spider = project, spider
        self._memories: dict[str, SiteState] = {}
        self._versions: dict[str, int] = {}
        self.coordinator: WorkerCoordinator | None = None
        with database.writing() as connection:
            self._spider_id = spiders.enrol(connection, project, spider)
            joined = (
                None
                if shared_under is None
                else workers.run_to_join(connection, self._spider_id, shared_under)
            )
            #: Whether this process began the run.
            self.is_first = joined is None
            self.run = joined or runs.start(
                connection, self._spider_id, is_shared=shared_under is not None
            )
            if shared_under is not None:
                worker = workers.join(connection, self.run, shared_under)
                self.coordinator = WorkerCoordinator(
                    database,
                    self.run,
                    worker,
                    workers.run_just_over(connection, self.run, shared_under),
                )
            self.current_sites = spiders.current_sites(connection, self._spider_id)

    def heartbeat(self, items: int, made: Mapping[str, Sequence[Repair]]) -> None:
        """Show that the run is alive."""
        if self.coordinator:
            self.coordinator.heartbeat(items, made)
        else:
            with self._database.writing() as connection:
                runs.beat(connection, self.run, items)

    def others_repairs(self, domain: str) -> tuple[Repair, ...]:
        """Return the other workers' repairs for a site so far. Any thread may ask."""
        return self.coordinator.received(domain) if self.coordinator else ()

    def load_sites(self, models: ModelCache) -> dict[str, SiteState]:
        """What is known of each of the spider's sites, by domain."""
        self._models = models
        with self._database.reading() as connection:
            its_sites = [
                site
                for site in spiders.find_sites(connection, self._spider)
                if site.project == self._project
            ]
        for site in its_sites:
            self._memories[site.domain] = self._recall(site)
        return self._memories

    def _recall(self, site: spiders.Site) -> SiteState:
        with self._database.reading() as connection:
            version = self._versions[site.domain] = baselines.newest_version(connection, site.id)
            baseline = baselines.get(connection, site.id, version)
            samples = baselines.samples_of(connection, site.id, baseline) if baseline else {}
            in_force = repairs.of_site(connection, site.id, repairs.IN_FORCE)
            accepted = repairs.of_site(connection, site.id, [State.ACCEPTED]) if in_force else {}
            rejected = repairs.of_site(connection, site.id, [State.REJECTED])
        return SiteState(
            baseline=baseline,
            samples=samples,
            models=self._verifiers(site.domain, baseline),
            repairs={repair: number for number, repair in in_force.items()},
            accepted=frozenset(in_force[number] for number in accepted.keys() & in_force),
            rejected=tuple(rejected.values()),
        )

    def _verifiers(self, domain: str, baseline: Baseline | None) -> dict[str, Model]:
        profiles = baseline.profiles if baseline else {}
        key = (self._project, self._spider, domain)
        return {
            kind: self._models.get(*key, kind, profile=profile)
            for kind, profile in profiles.items()
        }

    def save_alarms(self, domain: str, findings: Iterable[Finding]) -> None:
        """Record the alarms so far, in case the run never ends. Its end records them anyway."""
        with suppress(StoreError), self._database.writing() as connection:
            runs.set_alarms(connection, self.run, domain, map(AlarmRecord.of, findings))

    def quarantined(self) -> tuple[int, dict[int, str]]:
        """How many items the spider has in quarantine, and by id the released ones for this run to deliver."""
        with self._database.reading() as connection:
            if not (size := quarantine.count(connection, self._spider_id)):
                return 0, {}
        return size, self._database.write(
            partial(quarantine.take_released, spider=self._spider_id, run=self.run)
        )

    def quarantine(self, item: str, url: str, reasons: Sequence[str]) -> None:
        with self._database.writing() as connection:
            quarantine.add(connection, self._spider_id, item, url, reasons)

    def forget_delivered(self, ids: Sequence[int]) -> None:
        with self._database.writing() as connection:
            quarantine.discard_each(connection, ids)

    def abandon(self, why: str, items: int) -> None:
        with self._database.writing() as connection:
            runs.end(connection, self.run, Verdict.UNCHECKED, why, items, None)

    def finish(self, whole: WorkerSummary, run: Run) -> tuple[Verdict, list[SiteResult]]:
        """Conclude each site and record it all, or nothing.

        The open incidents are read here, so that two runs that end together open only one.
        """

        def record(connection: sa.Connection) -> tuple[Verdict, list[SiteResult]]:
            entries = [
                self._finish_site(connection, domain, whole, run) for domain in whole.accounts
            ]
            verdict = (
                Verdict.UNCHECKED
                if whole.has_failed
                else Verdict.worst(e.conclusion.verdict for e in entries)
            )
            items = sum(entry.conclusion.items for entry in entries)
            runs.end(
                connection,
                self.run,
                verdict,
                whole.reason,
                items,
                fill_rates(whole.accounts.values()),
            )
            return verdict, entries

        verdict, entries = self._database.write(record)
        with suppress(StoreError):  # This only warms the cache.
            for entry in entries:
                self._verifiers(entry.domain, entry.conclusion.baseline)
        return verdict, entries

    def forget_sites(self, count: int, sparing: Collection[str]) -> list[str]:
        """Keep `count` of the spider's sites. Returns the domains of the others."""
        with self._database.writing() as connection:
            forgotten = spiders.trim_sites(connection, self._spider_id, count, sparing=sparing)
        for domain in forgotten:
            for kind in self._memories.get(domain, SiteState()).models:
                self._models.discard(self._project, self._spider, domain, kind)
        return forgotten

    def _finish_site(
        self, connection: sa.Connection, domain: str, whole: WorkerSummary, run: Run
    ) -> SiteResult:
        site = spiders.enrol_site(connection, self._spider_id, domain)
        memory, still_open = (
            self._memories.get(domain, SiteState()),
            incidents.open_on(connection, site),
        )
        conclusion = conclude(
            whole.accounts[domain], memory, run.for_site(domain), whole.ending, still_open
        )
        ids = dict(conclusion.stored)
        saved = []
        for group, kept in zip(conclusion.groups, conclusion.pages, strict=True):
            saved.append(incidents.save(connection, site, group))
            incidents.set_pending_update(connection, saved[-1], conclusion.lesson.about(group))
            for callback, samples in kept.items():
                incidents.set_pages(connection, saved[-1], callback, samples)
            for repair in (finding.repair for finding in group.findings):
                if repair and repair not in ids:
                    ids[repair] = repairs.add(
                        connection, saved[-1], repair, conclusion.states[repair]
                    )
        states = conclusion.states
        in_use = {ids[repair] for repair, state in states.items() if state is not State.RETIRED}
        for repair, state in states.items():
            if state is State.RETIRED and ids[repair] in in_use:  # This run has made it again.
                continue
            among = repairs.IN_FORCE if state is State.RETIRED else repairs.UNDECIDED
            repairs.set_state(connection, [ids[repair]], state, among=among)
        for repair, failure in conclusion.withdrawn.items():
            repairs.withdraw(connection, ids[repair], failure)
        for repair, pages in conclusion.touched.items():
            repairs.add_touches(connection, ids[repair], self.run, pages)
        incidents.close(connection, site, [incident.id for incident in conclusion.recovered])
        runs.set_alarms(connection, self.run, domain, map(AlarmRecord.of, conclusion.findings))
        # A reset, a rollback or another run may have moved the baseline on since this run read it.
        if conclusion.baseline and baselines.newest_version(connection, site) == self._versions.get(
            domain, 0
        ):
            baselines.add(
                connection,
                site,
                conclusion.baseline,
                spiders.origin_of_run(self.run),
                conclusion.samples,
            )
        return SiteResult(domain, conclusion, tuple(incidents.records(connection, ids=saved)))
