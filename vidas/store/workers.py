"""The workers of a shared run: which are alive, and the repairs and summaries that they share."""

from __future__ import annotations

import threading
import zlib
from collections.abc import Mapping, Sequence
from datetime import timedelta

import sqlalchemy as sa

from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending, Verdict
from vidas.monitor.summary import WorkerSummary
from vidas.store import runs, schema
from vidas.store.database import Database, dump, insert, load, now
from vidas.store.schema import offers, workers

#: A run's workers are deleted this long after the last was seen.
_LEFTOVERS_KEPT = timedelta(days=1)
#: A worker that starts this soon after a run is over may have been meant for it.
_LATENESS = timedelta(minutes=2)
_IS_CRAWLING = workers.c.turn.is_(None)


def run_to_join(connection: sa.Connection, spider: int, arguments: str) -> int | None:
    """Return the spider's run with these arguments, if one of its workers is still crawling."""
    stale = sa.select(workers.c.run_id).group_by(workers.c.run_id).correlate(None)
    stale = stale.having(sa.func.max(workers.c.seen_at) < now(connection) - _LEFTOVERS_KEPT)
    connection.execute(workers.delete().where(workers.c.run_id.in_(stale)))
    return _newest_run(connection, spider, arguments, _IS_CRAWLING, _is_alive(connection))


def _newest_run(
    connection: sa.Connection, spider: int, arguments: str, *of_worker: sa.ColumnElement[bool]
) -> int | None:
    """Return the spider's newest run with these arguments that has such a worker."""
    run: int | None = connection.scalar(
        sa.select(sa.func.max(workers.c.run_id))
        .select_from(workers.join(schema.runs))
        .where(schema.runs.c.spider_id == spider, workers.c.arguments == arguments, *of_worker)
    )
    return run


def _is_alive(connection: sa.Connection) -> sa.ColumnElement[bool]:
    return workers.c.seen_at >= now(connection) - runs.SILENCE


class WorkerCoordinator:
    """Lets one worker deal with the others of its run, all through the store."""

    def __init__(
        self, database: Database, connection: sa.Connection, run: int, arguments: str
    ) -> None:
        """Join `run` as a new worker, within the transaction of `connection`."""
        self._database, self._run = database, run
        self._worker = insert(
            connection, workers, run_id=run, arguments=arguments, seen_at=now(connection), items=0
        )
        its_start = sa.select(*schema.runs.c["spider_id", "started_at"]).filter_by(id=run)
        spider, started_at = connection.execute(its_start).one()
        was_collected = ~_IS_CRAWLING & workers.c.part.is_(None)
        is_recent = workers.c.seen_at >= started_at - _LATENESS
        #: The run that was just over when this one began.
        self._run_before = _newest_run(connection, spider, arguments, was_collected, is_recent)
        # Heartbeats come from several threads, and take turns with the next three attributes.
        self._heartbeat_lock = threading.Lock()
        self._offered: set[Repair] = set()
        self._last_offer = 0
        # It is replaced and never changed, so it can be read without the lock.
        self._received: Mapping[str, tuple[Repair, ...]] = {}

    def heartbeat(self, items: int, made: Mapping[str, Sequence[Repair]]) -> None:
        """Show that this worker is alive, offer the repairs `made` by domain, and take others'."""
        with self._heartbeat_lock:
            new = {r: domain for domain in made for r in made[domain] if r not in self._offered}
            with self._database.writing() as connection:
                # If the run was concluded without this worker, its row is gone.
                if not self._show_alive(connection, items):
                    return
                for repair, domain in new.items():
                    data = dump(repair)
                    insert(connection, offers, worker_id=self._worker, domain=domain, data=data)
                rows = connection.execute(self._unseen_offers()).all()
            self._offered.update(new)
            for row in rows:
                repairs = (*self.received(row.domain), load(row.data, Repair))
                self._received = {**self._received, row.domain: repairs}
                self._last_offer = row.id

    def _show_alive(self, connection: sa.Connection, items: int) -> bool:
        """Record a sign of life and the items so far. Return whether this is still a worker."""
        own = workers.update().filter_by(id=self._worker)
        if not connection.execute(own.values(seen_at=now(connection), items=items)).rowcount:
            return False
        total = sa.select(sa.func.sum(workers.c["items"])).filter_by(run_id=self._run)
        runs.heartbeat(connection, self._run, int(connection.execute(total).scalar_one()))
        return True

    def _unseen_offers(self) -> sa.Select[tuple[int, str, str]]:
        return (
            sa.select(*offers.c["id", "domain", "data"])
            .join(workers)
            .where(workers.c.run_id == self._run, workers.c.id != self._worker)
            .where(offers.c.id > self._last_offer)
            .order_by(offers.c.id)
        )

    def received(self, domain: str) -> tuple[Repair, ...]:
        """Return the other workers' repairs for a site so far. Any thread may ask."""
        return self._received.get(domain, ())

    def submit(self, summary: WorkerSummary) -> None:
        """Store this worker's summary, unless it has stored one already."""
        packed = zlib.compress(dump(summary).encode(), 1)

        def store(connection: sa.Connection) -> None:
            ended = sa.select(sa.func.count(workers.c.turn)).filter_by(run_id=self._run)
            own = workers.update().filter_by(id=self._worker).where(_IS_CRAWLING)
            connection.execute(own.values(turn=connection.scalar(ended), part=packed))

        self._database.write(store)

    def collect(self, *, without_silent: bool) -> list[WorkerSummary]:
        """Return all workers' summaries, in order, if it falls to this one to conclude the run now.

        Only the first to ask gets any. With `without_silent`, silent workers count as killed.
        """
        of_run = workers.c.run_id == self._run

        def take(connection: sa.Connection) -> tuple[Sequence[bytes], int]:
            crawling = sa.select(_is_alive(connection)).where(of_run, _IS_CRAWLING)
            are_alive = connection.scalars(crawling).all()
            if any(are_alive) or (are_alive and not without_silent):
                return [], 0
            submitted = sa.select(workers.c.part).where(of_run, workers.c.part.is_not(None))
            packed = connection.scalars(submitted.order_by(workers.c.turn)).all()
            its_workers = sa.select(workers.c.id).where(of_run)
            connection.execute(workers.delete().where(of_run, _IS_CRAWLING))
            connection.execute(offers.delete().where(offers.c.worker_id.in_(its_workers)))
            connection.execute(workers.update().where(of_run).values(part=None))
            return packed, len(are_alive)

        packed, dead = self._database.write(take)
        summaries = [load(zlib.decompress(each).decode(), WorkerSummary) for each in packed]
        if summaries and dead:
            reason = f"{dead} of {dead + len(summaries)} workers died"
            summaries.append(WorkerSummary(ending=Ending.INTERRUPTED, reason=reason))
        return summaries

    def discard_if_late(self) -> Verdict | None:
        """Delete the run if it began just after another was over, and return that one's verdict."""
        with self._database.writing() as connection:
            if verdict := runs.verdict_of(connection, self._run_before):
                connection.execute(schema.runs.delete().filter_by(id=self._run))
        return verdict

    def verdict(self) -> Verdict | None:
        """Return the run's verdict once a worker has concluded it, or discarded it as late."""
        with self._database.reading() as connection:
            run = connection.scalar(sa.select(schema.runs.c.id).filter_by(id=self._run))
            return runs.verdict_of(connection, run or self._run_before)
