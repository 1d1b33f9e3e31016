"""One worker's dealings with the others of its run, all through the store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from vidas.monitor.part import WorkerSummary
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending, Verdict
from vidas.store import runs, workers
from vidas.store.database import Database


class WorkerCoordinator:
    def __init__(self, database: Database, run: int, worker: int, run_before: int | None) -> None:
        """`run_before` is the one that was just over when this one began."""
        #: By site, the other workers' repairs so far.
        self.offers: defaultdict[str, list[Repair]] = defaultdict(list)
        self._database = database
        self._run, self._worker, self._run_before = run, worker, run_before
        self._offered: set[Repair] = set()
        self._last_offer = 0

    def beat(self, items: int, made: Mapping[str, Sequence[Repair]]) -> None:
        """Show that this worker is alive, offer the repairs that it has `made` on each site, and take the others'."""
        new = {
            repair: domain
            for domain, repairs in made.items()
            for repair in repairs
            if repair not in self._offered
        }
        with self._database.writing() as connection:
            if (total := workers.beat(connection, self._run, self._worker, items)) is None:
                return
            runs.beat(connection, self._run, total)
            for repair, domain in new.items():
                workers.offer(connection, self._worker, domain, repair)
            offers = workers.offered_to(connection, self._run, self._worker, after=self._last_offer)
        self._offered.update(new)
        for offer in offers:
            self.offers[offer.domain].append(offer.repair)
            self._last_offer = offer.id

    def hand_in(self, part: WorkerSummary) -> None:
        self._database.write(
            lambda connection: workers.hand_in(connection, self._run, self._worker, part)
        )

    def collect(self, *, without_silent: bool) -> list[WorkerSummary]:
        """All the parts, if it falls to this worker to conclude the run now. The silent ones count as killed."""

        def take(connection: sa.Connection) -> tuple[list[WorkerSummary], int]:
            missing, alive = workers.still_crawling(connection, self._run)
            is_too_soon = alive or (missing and not without_silent)
            return [] if is_too_soon else workers.collect(connection, self._run), missing

        parts, missing = self._database.write(take)
        if parts and missing:
            reason = f"{missing} of {missing + len(parts)} workers died"
            parts.append(WorkerSummary(ending=Ending.INTERRUPTED, reason=reason))
        return parts

    def withdraw(self) -> Verdict | None:
        """If the run began just after another was over, take it off the record and give the other's verdict."""
        with self._database.writing() as connection:
            if (
                verdict := runs.verdict_of(connection, self._run_before)
                if self._run_before
                else None
            ):
                runs.discard(connection, self._run)
        return verdict

    def verdict(self) -> Verdict | None:
        """The run's, once a worker has concluded it."""
        with self._database.reading() as connection:
            is_withdrawn = not runs.exists(connection, self._run)
            return runs.verdict_of(
                connection, self._run_before if self._run_before and is_withdrawn else self._run
            )
