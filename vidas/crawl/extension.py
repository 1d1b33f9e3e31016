"""One crawl from start to end: opening the store, handing out the session, and the verdict."""

from __future__ import annotations

import hashlib
import json
import logging
from dataclasses import dataclass
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler

from vidas.crawl import _compat, source, workers
from vidas.crawl.closing import RunCloser, RunResult, ending_of
from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.older_scrapy import run_in_thread
from vidas.crawl.page_buffer import PageBuffer
from vidas.crawl.quarantine import Quarantine
from vidas.crawl.sites import ItemOrigins, Sites
from vidas.documents.arguments import register as register_arguments
from vidas.monitor.run import Ending, Run, Verdict
from vidas.monitor.summary import WorkerSummary
from vidas.reporting.notifications import notify
from vidas.settings import Location, Options
from vidas.store.models import ModelCache
from vidas.store.run_recorder import RunRecorder

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Session:
    """What the middlewares and the pipeline work with, once the store is open."""

    spider: Spider
    sites: Sites
    buffer: PageBuffer
    origins: ItemOrigins
    quarantine: Quarantine
    recorder: RunRecorder
    heartbeat: workers.Heartbeat


@dataclass(frozen=True, slots=True)
class _StartedRun:
    """A run that is on record, and so has to be ended there even if vidas fails."""

    location: Location
    recorder: RunRecorder
    heartbeat: workers.Heartbeat


class Extension:
    """Opens a `Session` as the spider opens, and concludes the run as it closes."""

    def __init__(self, crawler: Crawler) -> None:
        self.boundary = ErrorBoundary()
        self._crawler = crawler
        arguments = _compat.spider_arguments(crawler)
        register_arguments(arguments.values())
        self._arguments = {name: v for name, v in arguments.items() if not name.startswith("_")}
        self._is_resumed = _compat.is_resumed(crawler.settings.get("JOBDIR"))
        self._started: _StartedRun | None = None
        self._session: Session | None = None
        self._closer: RunCloser | None = None
        crawler.signals.connect(self._close, signals.spider_closed)

    @property
    def session(self) -> Session | None:
        """The session, or None before it has opened and after vidas has failed."""
        return self._session if self.boundary.is_intact else None

    @property
    def _spider(self) -> Spider:
        assert self._crawler.spider
        return self._crawler.spider

    @property
    def _names(self) -> tuple[str, str]:
        """The names of the project and of the spider."""
        return self._crawler.settings["BOT_NAME"], source.name_of(self._spider)

    async def open(self) -> None:
        """Record that the run has started, and load what earlier runs have left."""
        with self.boundary:
            arguments = _hash(self._arguments)
            self._started = await self._start_run(arguments)
            await self._open_session(self._started, arguments)

    async def _start_run(self, arguments: str) -> _StartedRun:
        location = Location.from_settings(self._crawler.settings)
        database = location.database()
        is_shared = workers.is_shared(self._crawler)
        has_backlog = is_shared and workers.has_backlog(self._crawler)
        if await run_in_thread(database.prepare):
            message = "Created a new store at %s. Keep it: without it, every run is a first run."
            logger.warning(message, database.name)
        else:
            logger.info("Using the store at %s", database.name)
        shared_under = arguments if is_shared else None
        recorder = await run_in_thread(
            RunRecorder, database, *self._names, shared_under=shared_under
        )
        # Requests that wait when a shared run begins were left by an earlier one.
        self._is_resumed |= has_backlog and recorder.is_first
        heartbeat = workers.Heartbeat(recorder)
        if recorder.coordinator:  # The others may have repairs already.
            await run_in_thread(heartbeat.beat)
        heartbeat.start()
        return _StartedRun(location, recorder, heartbeat)

    async def _open_session(self, started: _StartedRun, arguments: str) -> None:
        spider, location, recorder = self._spider, started.location, started.recorder
        options = Options.from_settings(self._crawler.settings)
        models = ModelCache(location.database(), location.models, options.method)
        states = await run_in_thread(recorder.load_sites, models)
        quarantine = await run_in_thread(Quarantine, recorder, is_on=options.quarantine)
        run = Run(
            arguments=arguments,
            code=source.fingerprint(spider),
            mode=options.mode,
            check_counts=options.check_counts,
            sensitivity=options.sensitivity,
            ignored=options.ignored,
            modules=source.syntax_trees(spider),
        )
        sites = Sites(recorder, states, run, options.max_sites)

        def offer_repairs() -> None:
            started.heartbeat.repairs = {site.domain: site.repairs_made() for site in sites}

        self._closer = RunCloser(
            recorder=recorder,
            states=states,
            run=run,
            spider=source.name_of(spider),
            folder=location.folder,
            quarantine=quarantine,
            max_sites=options.max_sites,
        )
        self._session = Session(
            spider=spider,
            sites=sites,
            buffer=PageBuffer(self._crawler, self.boundary, options.hold_seconds, offer_repairs),
            origins=ItemOrigins(),
            quarantine=quarantine,
            recorder=recorder,
            heartbeat=started.heartbeat,
        )

    async def _close(self, reason: str) -> None:
        result = RunResult(Verdict.UNCHECKED)
        with self.boundary:
            if session := self.session:
                callbacks = [one for site in session.sites for one in site.callbacks.values()]
                await session.buffer.review_the_rest(callbacks)
            if (session := self.session) and self._closer:  # A review may have failed.
                summary = await run_in_thread(self._summary, session.sites, reason)
                result = await self._closer.close(summary)
                await session.quarantine.settle(result.verdict)
        started = self._started
        if started:
            if self.boundary.cause:
                with self.boundary:
                    await run_in_thread(self._abandon, started, self.boundary.cause)
            started.heartbeat.stop()
        stats = result.stats | {
            "vidas/items_checked": started.heartbeat.items if started else 0,
            "vidas/quarantined": self._session.quarantine.kept if self._session else 0,
        }
        for name, value in stats.items():
            self._crawler.stats.set_value(name, value)
        if started:
            database = started.location.database()
            await run_in_thread(notify, database, self._crawler.settings, self._names)

    def _summary(self, sites: Sites, reason: str) -> WorkerSummary:
        return WorkerSummary(
            ending=ending_of(reason, is_resumed=self._is_resumed),
            reason=reason,
            has_unwatched=sites.has_unwatched,
            accounts={site.domain: site.summary() for site in sites},
        )

    def _abandon(self, started: _StartedRun, cause: str) -> None:
        """Record that the run went unchecked, and what workers that have left had found."""
        coordinator = started.recorder.coordinator
        if coordinator:
            coordinator.submit(WorkerSummary(ending=Ending.LIMITED, reason=cause, has_failed=True))
        started.recorder.abandon(cause, started.heartbeat.items)
        if coordinator and self._closer:
            summaries = coordinator.collect(without_silent=False)
            if any(summary.accounts for summary in summaries):
                self._closer.conclude(summaries)


def _hash(arguments: dict[str, Any]) -> str:
    if not arguments:
        return ""
    text = json.dumps(arguments, sort_keys=True, skipkeys=True, default=_describe)
    # Arguments can hold passwords, so the hash is a slow one.
    return hashlib.pbkdf2_hmac("sha256", text.encode(), b"vidas", 20_000).hex()[:16]


def _describe(value: object) -> str:
    # The default text of an object is its place in memory, which differs in every run.
    return type(value).__name__ if type(value).__repr__ is object.__repr__ else repr(value)
