"""One crawl, from opening the store to the verdict. The add-on's components all report to it."""

from __future__ import annotations

import hashlib
import json
import logging
from functools import partial
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread
from twisted.python.failure import Failure

from vidas.crawl import heartbeat, hooks, sharing, source
from vidas.crawl.closing import Closing, Result, ending_of
from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.hold import Hold
from vidas.crawl.origins import Origins
from vidas.crawl.quarantine import Quarantine
from vidas.crawl.recording import recorder_of
from vidas.crawl.sites import site_name_of
from vidas.documents.arguments import register as register_arguments
from vidas.monitor.alarms import Finding
from vidas.monitor.run import NO_PAGE, Ending, Run, SiteState, Verdict
from vidas.monitor.site import SiteMonitor
from vidas.monitor.summary import WorkerSummary
from vidas.reporting.notifications import notify
from vidas.reporting.text import headline
from vidas.safety import describe_error, printable, scrub
from vidas.settings import Location, Options
from vidas.store.database import Database
from vidas.store.models import ModelCache
from vidas.store.records import AlarmRecord
from vidas.store.run_recorder import RunRecorder
from vidas.verify.alarm import Symptom
from vidas.verify.items import flatten

logger = logging.getLogger(__name__)


class Monitor:
    def __init__(self, crawler: Crawler) -> None:
        self.fuse = ErrorBoundary()
        self.origins = Origins()
        self._crawler = crawler
        self._arguments = {
            k: v for k, v in hooks.spider_arguments(crawler).items() if not k.startswith("_")
        }
        register_arguments(hooks.spider_arguments(crawler).values())
        self._is_resumed = hooks.is_resumed(crawler.settings.get("JOBDIR"))
        self._journal: RunRecorder | None = None
        self._pulse: heartbeat.Heartbeat | None = None
        self._memories: dict[str, SiteState] = {}
        self._sites: dict[str, SiteMonitor] = {}
        #: The sites that may be watched. The last run's come first, or a broad crawl would watch others each time.
        self._admitted: set[str] = set()
        self._early: dict[str, dict[str, Finding]] = {}
        self._is_open = False
        self._has_refused_site = False
        crawler.signals.connect(self._note_exception, signals.spider_error)
        crawler.signals.connect(self._close, signals.spider_closed)

    @property
    def is_watching(self) -> bool:
        return self._is_open and self.fuse.is_intact

    @property
    def spider(self) -> Spider:
        assert self._crawler.spider
        return self._crawler.spider

    async def open(self) -> None:
        settings = self._crawler.settings
        with self.fuse:
            self._location = Location.from_settings(settings)
            database = self._location.database()
            arguments = _hash(self._arguments)
            shared_under = arguments if sharing.is_shared(self.spider, settings) else None
            has_backlog = shared_under is not None and sharing.has_backlog(self._crawler)
            self._journal = await run_in_thread(self._open_journal, database, shared_under)
            self._is_resumed |= has_backlog and self._journal.is_first
            self._pulse = heartbeat.Heartbeat(
                self._beat, heartbeat.SHARED if self._journal.coordinator else heartbeat.ALONE
            )
            self.options = Options.from_settings(settings)
            self._admitted.update(self._journal.current_sites[: self.options.max_sites])
            models = ModelCache(database, self._location.models, self.options.method)
            self._memories = await run_in_thread(self._journal.load_sites, models)
            self.quarantine = await run_in_thread(Quarantine, self._journal)
            self.hold = Hold(self._crawler, self.fuse, self.options.hold_seconds)
            self._run = Run(
                arguments=arguments,
                code=source.fingerprint(self.spider),
                mode=self.options.mode,
                check_counts=self.options.check_counts,
                sensitivity=self.options.sensitivity,
                ignored=self.options.ignored,
                modules=source.syntax_trees(self.spider),
            )
            if self._journal.coordinator:  # The others may have repairs already.
                await run_in_thread(self._beat)
            self._is_open = True

    def _open_journal(self, database: Database, shared_under: str | None) -> RunRecorder:
        if database.prepare():
            logger.warning(
                "Created a new store at %s. Keep it: without it, every run is a first run.",
                database.name,
            )
        else:
            logger.info("Using the store at %s", database.name)
        return RunRecorder(database, *self._names, shared_under=shared_under)

    @property
    def _names(self) -> tuple[str, str]:
        """The project's and the spider's."""
        return self._crawler.settings["BOT_NAME"], source.name_of(self.spider)

    @property
    def _items(self) -> int:
        return int(self._crawler.stats.get_value("vidas/items_checked", 0))

    def _beat(self) -> None:
        assert self._journal
        self._journal.heartbeat(
            self._items, {site.domain: site.repairs_made() for site in list(self._sites.values())}
        )

    def site(self, request: Request | None) -> SiteMonitor | None:
        """The watch on the request's site; None for a site past the limit."""
        domain = site_name_of(request) if request else NO_PAGE
        if domain not in self._sites:
            if request and not self._admit(domain):
                return None
            assert self._journal
            offers = partial(self._journal.others_repairs, domain)
            self._sites[domain] = SiteMonitor(
                domain, self._memories.get(domain, SiteState()), self._run, offers
            )
        return self._sites[domain]

    def _admit(self, domain: str) -> bool:
        if len(self._admitted) < self.options.max_sites:
            self._admitted.add(domain)
        elif domain not in self._admitted and not self._has_refused_site:
            self._has_refused_site = True
            message = "Only %d sites are watched, and %s is not one of them. VIDAS_MAX_SITES raises the limit."
            logger.warning(message, self.options.max_sites, printable(domain))
        return domain in self._admitted

    async def check_item(self, site: SiteMonitor, kind: str, item: object, url: str) -> list[str]:
        """Verify an item. If it has been put in quarantine, the reasons come back."""
        record = flatten(item)
        self._crawler.stats.inc_value("vidas/items_checked")
        if findings := site.add_item(kind, record, url):
            assert self._journal
            early = self._early.setdefault(site.domain, {})
            for finding in findings:
                early[finding.subject] = finding
                logger.warning(
                    "Alarm on %s: %s",
                    printable(site.domain),
                    headline(AlarmRecord.of(finding)),
                )
            await run_in_thread(self._journal.save_alarms, site.domain, list(early.values()))
        doubts = site.doubts(kind, record) if self.options.quarantine else []
        return doubts if doubts and await self.quarantine.keep(item, url, doubts) else []

    def _note_exception(self, failure: Failure, response: Response | Failure | None) -> None:
        with self.fuse:
            request = getattr(response, "request", None)
            if self.is_watching and (site := self.site(request)):
                url = request.url if request else ""
                site.traffic.note(Symptom.RAISED, describe_error(failure.value, url), scrub(url))
                if recorder := recorder_of(
                    response
                ):  # A callback that returns a list never reached the middleware.
                    recorder.visit.error = describe_error(failure.value, url)
                    recorder.end()
                    self.hold.note_progress()

    async def _close(self, reason: str) -> None:
        result = Result(Verdict.UNCHECKED)
        with self.fuse:
            if self.is_watching:
                await self.hold.settle(
                    [guard for site in self._sites.values() for guard in site.guards.values()]
                )
            if self.is_watching:
                result = await self._closing().close(await run_in_thread(self._part, reason))
        if self._is_open:
            with self.fuse:
                await self.quarantine.settle(result.verdict)
        if self.fuse.cause:
            with self.fuse:
                await run_in_thread(self._abandon, self.fuse.cause)
        if self._pulse:
            self._pulse.stop()
        kept = self.quarantine.kept if self._is_open else 0
        for name, value in (
            result.stats | {"vidas/items_checked": self._items, "vidas/quarantined": kept}
        ).items():
            self._crawler.stats.set_value(name, value)
        if self._journal:
            await run_in_thread(
                notify, self._location.database(), self._crawler.settings, self._names
            )

    def _part(self, reason: str) -> WorkerSummary:
        accounts = {domain: site.account() for domain, site in self._sites.items()}
        ending = ending_of(reason, is_resumed=self._is_resumed)
        return WorkerSummary(
            ending=ending, reason=reason, has_unwatched=self._has_refused_site, accounts=accounts
        )

    def _closing(self) -> Closing:
        assert self._journal
        return Closing(
            journal=self._journal,
            memories=self._memories,
            run=self._run,
            spider=source.name_of(self.spider),
            folder=self._location.folder,
            quarantined=self.quarantine.kept,
            max_sites=self.options.max_sites,
        )

    def _abandon(self, cause: str) -> None:
        """What the other workers found is still recorded: by the last of them or, if they have left, from here."""
        if self._journal is None:
            return
        if crew := self._journal.coordinator:
            crew.submit(WorkerSummary(ending=Ending.LIMITED, reason=cause, has_failed=True))
        self._journal.abandon(cause, self._items)
        parts = crew.collect(without_silent=False) if crew and self._is_open else []
        if any(part.accounts for part in parts):
            self._closing().conclude(parts)


def _hash(arguments: dict[str, Any]) -> str:
    """Arguments can hold passwords, so the hash is a slow one."""
    text = json.dumps(arguments, sort_keys=True, skipkeys=True, default=_describe)
    return (
        hashlib.pbkdf2_hmac("sha256", text.encode(), b"vidas", 20_000).hex()[:16]
        if arguments
        else ""
    )


def _describe(value: object) -> str:
    """The default text of an object is its address, which differs in every run."""
    return type(value).__name__ if type(value).__repr__ is object.__repr__ else repr(value)
