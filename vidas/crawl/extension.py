"""One crawl from start to end: opening the store, handing out the session, and the verdict."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from vidas.crawl import _compat, source, workers
from vidas.crawl.arguments import hash_arguments
from vidas.crawl.closing import RunCloser, RunResult, ending_of
from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.older_scrapy import run_in_thread, send_signal
from vidas.crawl.page_buffer import PageBuffer
from vidas.crawl.quarantine import Quarantine
from vidas.crawl.sites import ItemOrigins, Sites
from vidas.documents.arguments import register as register_arguments
from vidas.monitor.run import Ending, Run, Verdict
from vidas.monitor.summary import WorkerSummary
from vidas.reporting.notifications import notify, notify_without_store
from vidas.settings import Location, Options, raw_setting
from vidas.signals import verdict_reached
from vidas.store.models import ModelCache
from vidas.store.run_recorder import RunRecorder

if TYPE_CHECKING:
    from vidas.crawl.schemas import Schemas

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Session:
    """What the middlewares and the pipelines work with, once the store is open."""

    spider: Spider
    sites: Sites
    buffer: PageBuffer
    origins: ItemOrigins
    quarantine: Quarantine
    recorder: RunRecorder
    heartbeat: workers.Heartbeat
    #: The user's item pipelines, and the rules of ``VIDAS_SCHEMA``.
    pipelines: tuple[type, ...]
    schemas: Schemas | None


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
        self._arguments = _compat.spider_arguments(crawler)
        register_arguments(self._arguments.values())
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
            self._started = await self._start_run()
            await self._open_session(self._started)

    async def _start_run(self) -> _StartedRun:
        location = Location.from_settings(self._crawler.settings)
        database = location.database()
        is_shared = workers.is_shared(self._crawler)
        has_backlog = is_shared and workers.has_backlog(self._crawler)
        if await run_in_thread(database.prepare):
            message = "Created a new store at %s. Keep it: without it, every run is a first run."
            logger.warning(message, database.name)
        else:
            logger.info("Using the store at %s", database.name)
        shared_under = hash_arguments(self._arguments) if is_shared else None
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

    async def _open_session(self, started: _StartedRun) -> None:
        spider, location, recorder = self._spider, started.location, started.recorder
        settings = self._crawler.settings
        options = Options.from_settings(settings)
        pipelines, schemas = _compat.user_pipelines(self._crawler), _read_schemas(settings)
        models = ModelCache(location.database(), location.models, options.method)
        states = await run_in_thread(recorder.load_sites, models)
        quarantine = await run_in_thread(Quarantine, recorder, is_on=options.quarantine)
        run = Run(
            arguments=hash_arguments(self._arguments, options.ignored_arguments),
            code=source.fingerprint(spider),
            hashes=source.spider_hashes(spider),
            pipelines=source.pipelines_hash(pipelines),
            has_feed=bool(settings.getdict("FEEDS")),
            mode=options.mode,
            check_counts=options.check_counts,
            sensitivity=options.sensitivity,
            ignored=options.ignored,
            modules=source.syntax_trees(spider),
            files=source.files_of(spider),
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
            requires_baseline=options.requires_baseline,
        )
        self._session = Session(
            spider=spider,
            sites=sites,
            buffer=PageBuffer(self._crawler, self.boundary, options.hold_seconds, offer_repairs),
            origins=ItemOrigins(),
            quarantine=quarantine,
            recorder=recorder,
            heartbeat=started.heartbeat,
            pipelines=pipelines,
            schemas=schemas,
        )

    async def _close(self, reason: str) -> None:
        result = RunResult(Verdict.UNCHECKED)
        with self.boundary:
            if session := self.session:
                callbacks = [one for site in session.sites for one in site.monitors.values()]
                await session.buffer.review_the_rest(callbacks)
            if (session := self.session) and self._closer:  # A review may have failed.
                summary = await run_in_thread(self._summary, session.sites, reason)
                result = await self._closer.close(summary)
                await session.quarantine.settle(result.verdict)
        started, is_on_record = self._started, self.boundary.is_intact
        if started:
            if self.boundary.cause:
                with self.boundary:
                    await run_in_thread(self._abandon, started, self.boundary.cause)
                    is_on_record = True
            started.heartbeat.stop()
        stats = self._crawler.stats
        for name, value in result.stats.items():
            stats.set_value(name, value)
        # These add up where workers share their stats.
        stats.inc_value("vidas/items_checked", 0)
        stats.inc_value("vidas/quarantined", self._session.quarantine.kept if self._session else 0)
        await send_signal(
            self._crawler, verdict_reached, spider=self._spider, verdict=result.verdict.value
        )
        await run_in_thread(self._notify, is_on_record=is_on_record)

    def _notify(self, *, is_on_record: bool) -> None:
        settings, (project, spider) = self._crawler.settings, self._names
        if self._started and is_on_record:
            notify(self._started.location.database(), settings, self._names)
        elif cause := self.boundary.cause:
            what = f"A run of the spider {spider} of {project} went unchecked, and is not on record"
            notify_without_store(settings, f"{spider}: unchecked", f"{what}: {cause}")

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


def _read_schemas(settings: BaseSettings) -> Schemas | None:
    if (setting := raw_setting(settings, "VIDAS_SCHEMA")) in (None, ""):
        return None
    from vidas.crawl.schemas import Schemas

    return Schemas(setting)
