"""The workers of a shared run."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True, slots=True)
class Offer:
    id: int
    domain: str
    repair: Repair


def run_to_join(connection: sa.Connection, spider: int, arguments: str) -> int | None:
    """The spider's run with these arguments, if one of its workers is still crawling."""
    its_runs = sa.select(schema.runs.c.id).filter_by(spider_id=spider)
    stale = sa.select(workers.c.run_id).group_by(workers.c.run_id).correlate(None)
    stale = stale.having(sa.func.max(workers.c.seen_at) < now() - _LEFTOVERS_KEPT)
    connection.execute(workers.delete().where(workers.c.run_id.in_(stale)))
    run: int | None = connection.scalar(
        sa.select(sa.func.max(workers.c.run_id)).where(
            workers.c.run_id.in_(its_runs),
            workers.c.arguments == arguments,
            workers.c.turn.is_(None),
            _is_alive(),
        )
    )
    return run


def run_just_over(connection: sa.Connection, run: int, arguments: str) -> int | None:
    """The run with the same spider and arguments, if any, whose parts were collected just before `run` began."""
    spider, start = connection.execute(
        sa.select(*schema.runs.c["spider_id", "started_at"]).filter_by(id=run)
    ).one()
    earlier: int | None = connection.scalar(
        sa.select(sa.func.max(workers.c.run_id))
        .select_from(workers.join(schema.runs))
        .where(schema.runs.c.spider_id == spider, workers.c.arguments == arguments)
        .where(
            workers.c.turn.is_not(None),
            workers.c.part.is_(None),
            workers.c.seen_at >= start - _LATENESS,
        )
    )
    return earlier


def _is_alive() -> sa.ColumnElement[bool]:
    return workers.c.seen_at >= now() - runs.SILENCE


def join(connection: sa.Connection, run: int, arguments: str) -> int:
    return insert(connection, workers, run_id=run, arguments=arguments, seen_at=now(), items=0)


def _beat(connection: sa.Connection, run: int, worker: int, items: int) -> int | None:
    """Returns the items of all workers, or None if the run was concluded without this one."""
    if not connection.execute(
        workers.update().filter_by(id=worker).values(seen_at=now(), items=items)
    ).rowcount:
        return None
    return int(
        connection.scalar(sa.select(sa.func.sum(workers.c["items"])).filter_by(run_id=run)) or 0
    )


def _offer(connection: sa.Connection, worker: int, domain: str, repair: Repair) -> None:
    insert(connection, offers, worker_id=worker, domain=domain, data=dump(repair))


def offered_to(connection: sa.Connection, run: int, worker: int, *, after: int) -> list[Offer]:
    query = (
        sa.select(offers)
        .join(workers)
        .where(workers.c.run_id == run, workers.c.id != worker, offers.c.id > after)
    )
    rows = connection.execute(query.order_by(offers.c.id))
    return [Offer(row.id, row.domain, load(row.data, Repair)) for row in rows]


def submit(connection: sa.Connection, run: int, worker: int, part: WorkerSummary) -> None:
    turn = connection.scalar(sa.select(sa.func.count(workers.c.turn)).filter_by(run_id=run))
    packed = zlib.compress(dump(part).encode(), 1)
    connection.execute(
        workers.update().filter_by(id=worker, turn=None).values(turn=turn, part=packed)
    )


def still_crawling(connection: sa.Connection, run: int) -> tuple[int, int]:
    """How many workers have not handed in their parts, and how many of those are alive."""
    alive = connection.scalars(
        sa.select(_is_alive()).where(workers.c.run_id == run, workers.c.turn.is_(None))
    ).all()
    return len(alive), sum(alive)


def collect(connection: sa.Connection, run: int) -> list[WorkerSummary]:
    """The parts in the order of their handing in. Only the first to ask gets any, and concludes the run."""
    query = sa.select(workers.c.part).where(workers.c.run_id == run, workers.c.part.is_not(None))
    parts = [
        load(zlib.decompress(part).decode(), WorkerSummary)
        for part in connection.scalars(query.order_by(workers.c.turn))
    ]
    connection.execute(workers.delete().filter_by(run_id=run, turn=None))
    connection.execute(
        offers.delete().where(offers.c.worker_id.in_(sa.select(workers.c.id).filter_by(run_id=run)))
    )
    connection.execute(workers.update().filter_by(run_id=run).values(part=None))
    return parts


class WorkerCoordinator:
    def __init__(self, database: Database, run: int, worker: int, run_before: int | None) -> None:
        """`run_before` is the one that was just over when this one began."""
        self._received: dict[str, tuple[Repair, ...]] = {}
        self._database = database
        self._run, self._worker, self._run_before = run, worker, run_before
        self._offered: set[Repair] = set()
        self._last_offer = 0

    def heartbeat(self, items: int, made: Mapping[str, Sequence[Repair]]) -> None:
        """Show that this worker is alive, offer the repairs that it has `made` on each site, and take the others'."""
        new = {
            repair: domain
            for domain, repairs in made.items()
            for repair in repairs
            if repair not in self._offered
        }
        with self._database.writing() as connection:
            if (total := _beat(connection, self._run, self._worker, items)) is None:
                return
            runs.beat(connection, self._run, total)
            for repair, domain in new.items():
                _offer(connection, self._worker, domain, repair)
            offers = offered_to(connection, self._run, self._worker, after=self._last_offer)
        self._offered.update(new)
        for offer in offers:
            self._received[offer.domain] = (*self.received(offer.domain), offer.repair)
            self._last_offer = offer.id

    def received(self, domain: str) -> tuple[Repair, ...]:
        """Return the other workers' repairs for a site so far. Any thread may ask."""
        return self._received.get(domain, ())

    def submit(self, part: WorkerSummary) -> None:
        self._database.write(lambda connection: submit(connection, self._run, self._worker, part))

    def collect(self, *, without_silent: bool) -> list[WorkerSummary]:
        """All the parts, if it falls to this worker to conclude the run now. The silent ones count as killed."""

        def take(connection: sa.Connection) -> tuple[list[WorkerSummary], int]:
            missing, alive = still_crawling(connection, self._run)
            is_too_soon = alive or (missing and not without_silent)
            return [] if is_too_soon else collect(connection, self._run), missing

        parts, missing = self._database.write(take)
        if parts and missing:
            reason = f"{missing} of {missing + len(parts)} workers died"
            parts.append(WorkerSummary(ending=Ending.INTERRUPTED, reason=reason))
        return parts

    def discard_if_late(self) -> Verdict | None:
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
