"""A run that several processes share: whether this is one, and waiting for the others at its end."""

from __future__ import annotations

from time import monotonic

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import run_in_thread, sleep
from scrapy.utils.misc import load_object

from vidas.crawl import heartbeat
from vidas.monitor.run import Ending, Verdict
from vidas.monitor.summary import WorkerSummary
from vidas.settings import boolean, read_setting
from vidas.store import runs
from vidas.store.workers import WorkerCoordinator

_TICK = 0.5
#: After an outage of the store all workers are silent, and the living need this long to show themselves.
_ROLL_CALL = 3 * heartbeat.SHARED


def is_shared(spider: Spider, settings: BaseSettings) -> bool:
    classes = (*type(spider).__mro__, *load_object(settings["SCHEDULER"]).__mro__)
    uses_redis = any(kind.__module__.startswith("scrapy_redis.") for kind in classes)
    return read_setting(settings, "VIDAS_SHARED_RUN", boolean, uses_redis, "True or False")


def has_backlog(crawler: Crawler) -> bool:
    """Whether requests wait before this worker has made any. If it begins a run, an earlier one has left them."""
    scheduler = crawler.engine.scheduler if crawler.engine else None
    return scheduler is not None and scheduler.has_pending_requests()


async def meet(
    crew: WorkerCoordinator, part: WorkerSummary
) -> list[WorkerSummary] | Verdict | None:
    """Hand in `part` and wait for the run's end, long enough to outlast a worker that has just been killed.

    One that was told to stop waits less than the 10 seconds that ``docker stop`` allows it.

    Gives all the parts if this worker is to conclude the run, its verdict if another has, and None if it goes on.
    """
    await run_in_thread(crew.submit, part)
    patience = (
        _ROLL_CALL
        if part.ending is Ending.INTERRUPTED
        else runs.SILENCE.total_seconds() + 5 * heartbeat.SHARED
    )
    start = monotonic()
    while True:
        waited = monotonic() - start
        if parts := await run_in_thread(crew.collect, without_silent=waited > _ROLL_CALL):
            return parts
        if verdict := await run_in_thread(crew.verdict):
            return verdict
        if waited > patience:
            return None
        await sleep(_TICK)
