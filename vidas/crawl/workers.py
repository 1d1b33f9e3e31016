"""A crawl as a worker: its heartbeat, and waiting for the others of a shared run at the end."""

from __future__ import annotations

import logging
import threading
from collections.abc import Mapping, Sequence
from time import monotonic

from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object

from vidas.crawl import _compat
from vidas.crawl.older_scrapy import run_in_thread, sleep
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending, Verdict
from vidas.monitor.summary import WorkerSummary
from vidas.settings import boolean, read_setting
from vidas.store import runs
from vidas.store.run_recorder import RunRecorder
from vidas.store.workers import WorkerCoordinator

logger = logging.getLogger(__name__)

#: Seconds between heartbeats. Those of a shared run are closer, as they also carry repairs.
_ALONE, _SHARED = 5, 2
#: Seconds between two looks at the store, while waiting for the other workers.
_POLL = 0.5
#: After an outage of the store all workers are silent. The living need this long to show up.
_RECOVERY = 3 * _SHARED


class Heartbeat:
    """Shows the store that the crawl is alive, and exchanges repairs with the other workers.

    It runs in a thread, since a callback may keep the reactor busy for long. The crawl hands it
    news by replacing `items` and `repairs` whole, so the two share nothing that changes in place.
    """

    def __init__(self, recorder: RunRecorder) -> None:
        self.items = 0
        #: By site, the repairs that this worker has made.
        self.repairs: Mapping[str, Sequence[Repair]] = {}
        self._recorder = recorder
        self._stopped = threading.Event()

    def start(self) -> None:
        """Beat until `stop` is called."""
        threading.Thread(target=self._run, name="vidas heartbeat", daemon=True).start()

    def beat(self) -> None:
        """Beat once, in the caller's thread."""
        self._recorder.heartbeat(self.items, self.repairs)

    def stop(self) -> None:
        """End the thread."""
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.wait(_SHARED if self._recorder.coordinator else _ALONE):
            try:
                self.beat()
            except Exception as error:
                # The store may be back by the next beat, and the verdict needs none.
                logger.debug("Could not show the store that the crawl is alive: %s", error)


def is_shared(crawler: Crawler) -> bool:
    """Return whether overlapping crawls of this spider are workers of one run."""
    settings = crawler.settings
    classes = (*type(crawler.spider).__mro__, *load_object(settings["SCHEDULER"]).__mro__)
    uses_redis = any(kind.__module__.startswith("scrapy_redis.") for kind in classes)
    return read_setting(settings, "VIDAS_SHARED_RUN", boolean, uses_redis, "True or False")


def has_backlog(crawler: Crawler) -> bool:
    """Return whether requests wait in the scheduler, before this worker has made any."""
    scheduler = _compat.scheduler_of(crawler)
    return scheduler is not None and scheduler.has_pending_requests()


async def wait_for_others(
    coordinator: WorkerCoordinator, summary: WorkerSummary
) -> list[WorkerSummary] | Verdict | None:
    """Submit this worker's summary and wait for the run's end.

    Returns all the summaries if this worker is to conclude the run, its verdict if another has,
    and None if it goes on.
    """
    await run_in_thread(coordinator.submit, summary)
    # Long enough to outlast a worker that has just been killed. One that was told to stop waits
    # less than the 10 seconds that ``docker stop`` allows it.
    patience = runs.SILENCE.total_seconds() + 5 * _SHARED
    if summary.ending is Ending.INTERRUPTED:
        patience = _RECOVERY
    start = monotonic()
    while True:
        waited = monotonic() - start
        if summaries := await run_in_thread(coordinator.collect, without_silent=waited > _RECOVERY):
            return summaries
        if verdict := await run_in_thread(coordinator.verdict):
            return verdict
        if waited > patience:
            return None
        await sleep(_POLL)
