"""What one crawl reads from the store as it starts, and writes as it goes on and ends."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from vidas.monitor.alarms import Finding
from vidas.monitor.baseline import Baseline
from vidas.monitor.conclusion import Conclusion, conclude
from vidas.monitor.incidents import OpenIncident
from vidas.monitor.repairs import Repair, State
from vidas.monitor.run import Run, SiteState, Verdict
from vidas.monitor.summary import WorkerSummary
from vidas.store import baselines, incidents, quarantine, repairs, runs, spiders
from vidas.store.database import Database, StoreError
from vidas.store.models import ModelCache
from vidas.store.records import AlarmRecord, IncidentRecord
from vidas.store.workers import WorkerCoordinator, run_to_join
from vidas.verify.model import Model


@dataclass(frozen=True, slots=True)
class SiteResult:
    """How a run went on one site, with its incidents as they were recorded."""

    domain: str
    conclusion: Conclusion
    incidents: tuple[IncidentRecord, ...]


class RunRecorder:
    """Records one run of a spider in the store."""

    def __init__(
        self, database: Database, project: str, spider: str, *, shared_under: str | None = None
    ) -> None:
        """Record that a run has started or, if one is `shared_under` these arguments, join it."""
        self._database = database
        self._project, self._spider = project, spider
        #: By domain, each site's state and the version of its baseline, as they were loaded.
        self._states: dict[str, SiteState] = {}
        self._versions: dict[str, int] = {}
        #: None unless the run is shared.
        self.coordinator: WorkerCoordinator | None = None
        with database.writing() as connection:
            self._spider_id = spiders.enrol(connection, project, spider)
            joined = None
            if shared_under is None:
                self.run = runs.start(connection, self._spider_id)
            else:
                joined = run_to_join(connection, self._spider_id, shared_under)
                self.run = joined or runs.start(connection, self._spider_id, is_shared=True)
                self.coordinator = WorkerCoordinator(database, connection, self.run, shared_under)
            #: Whether this process began the run.
            self.is_first = joined is None
            self.current_sites = spiders.current_sites(connection, self._spider_id)

    def heartbeat(self, items: int, made: Mapping[str, Sequence[Repair]]) -> None:
        """Show that the run is alive, and share the repairs `made` by domain with other workers."""
        if self.coordinator:
            self.coordinator.heartbeat(items, made)
        else:
            with self._database.writing() as connection:
                runs.heartbeat(connection, self.run, items)

    def others_repairs(self, domain: str) -> tuple[Repair, ...]:
        """Return the other workers' repairs for a site so far. Any thread may ask."""
        return self.coordinator.received(domain) if self.coordinator else ()

    def load_sites(self, models: ModelCache) -> dict[str, SiteState]:
        """Return the state of each of the spider's sites, by domain."""
        self._models = models
        with self._database.reading() as connection:
            sites = spiders.find_sites(connection, self._spider)
        self._states = {s.domain: self._load_site(s) for s in sites if s.project == self._project}
        return self._states

    def _load_site(self, site: spiders.Site) -> SiteState:
        with self._database.reading() as connection:
            version = self._versions[site.domain] = baselines.newest_version(connection, site.id)
            baseline = baselines.get(connection, site.id, version)
            samples = baselines.samples_of(connection, site.id, baseline) if baseline else {}
            in_force = repairs.of_site(connection, site.id, repairs.IN_FORCE)
            accepted = repairs.of_site(connection, site.id, [State.ACCEPTED])
            rejected = repairs.of_site(connection, site.id, [State.REJECTED])
        return SiteState(
            baseline=baseline,
            samples=samples,
            models=self._verifiers(site.domain, baseline),
            repairs={repair: number for number, repair in in_force.items()},
            accepted=frozenset(accepted.values()),
            rejected=tuple(rejected.values()),
        )

    def _verifiers(self, domain: str, baseline: Baseline | None) -> dict[str, Model]:
        profiles = baseline.profiles if baseline else {}
        return {
            kind: self._models.get(self._project, self._spider, domain, kind, profile=profile)
            for kind, profile in profiles.items()
        }

    def save_alarms(self, domain: str, findings: Iterable[Finding]) -> None:
        """Record the alarms so far, in case the run never ends. Its end records them anyway."""
        with suppress(StoreError), self._database.writing() as connection:
            runs.set_alarms(connection, self.run, domain, map(AlarmRecord.of, findings))

    def quarantined(self) -> tuple[int, dict[int, str]]:
        """Return the quarantine's size, and by id the released items for this run to deliver."""
        with self._database.reading() as connection:
            if not (size := quarantine.count(connection, self._spider_id)):
                return 0, {}
        take = partial(quarantine.take_released, spider=self._spider_id, run=self.run)
        return size, self._database.write(take)

    def quarantine(self, item: str, url: str, reasons: Sequence[str]) -> None:
        """Put a packed item in quarantine."""
        with self._database.writing() as connection:
            quarantine.add(connection, self._spider_id, item, url, reasons)

    def forget_delivered(self, ids: Sequence[int]) -> None:
        """Delete the released items that this run has delivered."""
        with self._database.writing() as connection:
            quarantine.discard_each(connection, ids)

    def abandon(self, why: str, items: int) -> None:
        """End the run as unchecked, because vidas itself has failed."""
        with self._database.writing() as connection:
            runs.end(connection, self.run, Verdict.UNCHECKED, why, items, {})

    def finish(self, summary: WorkerSummary, run: Run) -> tuple[Verdict, list[SiteResult]]:
        """Conclude the run on each site, record all of it or nothing, and return how it went."""
        # Concluding takes a while, so it is done outside the write lock, on a snapshot of the open
        # incidents. If another run or the operator changes those meanwhile, it is done again.
        recorded = None
        while recorded is None:
            seen_open = self._database.read(self._open_incidents)
            conclusions = {
                domain: conclude(
                    seen,
                    self._states.get(domain, SiteState()),
                    run.for_site(domain),
                    summary.ending,
                    seen_open.get(domain, ()),
                )
                for domain, seen in summary.accounts.items()
            }
            recorded = self._database.write(partial(self._record, summary, seen_open, conclusions))
        # This only warms the cache.
        with suppress(StoreError):
            for domain, conclusion in conclusions.items():
                self._verifiers(domain, conclusion.baseline)
        return recorded

    def _open_incidents(self, connection: sa.Connection) -> dict[str, list[OpenIncident]]:
        return incidents.open_by_domain(connection, self._spider_id)

    def _record(
        self,
        summary: WorkerSummary,
        seen_open: dict[str, list[OpenIncident]],
        conclusions: dict[str, Conclusion],
        connection: sa.Connection,
    ) -> tuple[Verdict, list[SiteResult]] | None:
        """Record the run's end, or return None if the open incidents are no longer `seen_open`."""
        if self._open_incidents(connection) != seen_open:
            return None
        results = [self._record_site(connection, *each) for each in conclusions.items()]
        verdicts = (conclusion.verdict for conclusion in conclusions.values())
        verdict = Verdict.UNCHECKED if summary.has_failed else Verdict.worst(verdicts)
        items = sum(conclusion.items for conclusion in conclusions.values())
        runs.end(connection, self.run, verdict, summary.reason, items, summary.fill_rates())
        return verdict, results

    def _record_site(
        self, connection: sa.Connection, domain: str, conclusion: Conclusion
    ) -> SiteResult:
        site = spiders.enrol_site(connection, self._spider_id, domain)
        uses = conclusion.assessment.repairs.values()
        repair_ids = {use.repair: use.id for use in uses if use.id}
        incident_ids = []
        for group, (pages, update) in zip(conclusion.groups, conclusion.attachments, strict=True):
            incident = incidents.save(connection, site, group)
            incident_ids.append(incident)
            incidents.set_pending_update(connection, incident, update)
            for callback, samples in pages.items():
                incidents.set_pages(connection, incident, callback, samples)
            for repair in (finding.repair for finding in group.findings):
                if repair and repair not in repair_ids:
                    state = conclusion.states[repair]
                    repair_ids[repair] = repairs.add(connection, incident, repair, state)
        self._record_repairs(connection, conclusion, repair_ids)
        incidents.close(connection, site, [incident.id for incident in conclusion.recovered])
        runs.set_alarms(connection, self.run, domain, map(AlarmRecord.of, conclusion.findings))
        # A reset, a rollback or another run may have moved the baseline on since this run read it.
        is_current = baselines.newest_version(connection, site) == self._versions.get(domain, 0)
        if conclusion.baseline and is_current:
            callbacks = conclusion.assessment.summary.callbacks.values()
            seen = {digest: page for each in callbacks for digest, page in each.samples.items()}
            seen |= {page.digest: page for page in conclusion.assessment.summary.replies.values()}
            baselines.add(connection, site, conclusion.baseline, spiders.run_origin(self.run), seen)
        records = incidents.records(connection, ids=incident_ids)
        return SiteResult(domain, conclusion, tuple(records))

    def _record_repairs(
        self, connection: sa.Connection, conclusion: Conclusion, ids: Mapping[Repair, int]
    ) -> None:
        # A stored repair that this run has made again is not retired.
        retired = conclusion.retired - {ids[repair] for repair in conclusion.states}
        repairs.set_state(connection, retired, State.RETIRED, among=repairs.IN_FORCE)
        for repair, state in conclusion.states.items():
            repairs.set_state(connection, [ids[repair]], state, among=repairs.UNDECIDED)
        for repair, failure in conclusion.assessment.withdrawn.items():
            repairs.withdraw(connection, ids[repair], failure)
        for repair, pages in conclusion.touched.items():
            repairs.add_touches(connection, ids[repair], self.run, pages)

    def forget_sites(self, count: int, sparing: Collection[str]) -> list[str]:
        """Delete all but `count` of the spider's sites, and return the deleted domains."""
        with self._database.writing() as connection:
            forgotten = spiders.trim_sites(connection, self._spider_id, count, sparing=sparing)
        for domain in forgotten:
            for kind in self._states.get(domain, SiteState()).models:
                self._models.discard(self._project, self._spider, domain, kind)
        return forgotten
