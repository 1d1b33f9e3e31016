"""One crawl, from opening the store to the verdict. The add-on's components all report to it."""

from __future__ import annotations

import hashlib
import json
import logging
from functools import partial
from pathlib import Path
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread
from twisted.python.failure import Failure

from vidas.crawl import hooks, report, source
from vidas.crawl.alarm_log import append_alarms
from vidas.crawl.fuse import Fuse
from vidas.crawl.hold import Hold
from vidas.crawl.options import Location, Options
from vidas.crawl.origins import Origins
from vidas.crawl.recording import recorder_of
from vidas.crawl.sites import site_of
from vidas.safety import printable, scrub
from vidas.store.journal import Entry, Journal
from vidas.store.models import ModelCache
from vidas.store.records import AlarmRecord
from vidas.verify.alarm import Symptom
from vidas.verify.record import Record
from vidas.watch.conclusion import conclude
from vidas.watch.finding import Finding
from vidas.watch.repairs import State
from vidas.watch.run import Ending, Run, Verdict
from vidas.watch.site import Memory, SiteWatch

logger = logging.getLogger(__name__)

_INTERRUPTIONS = frozenset({"shutdown", "cancelled", "memusage_exceeded", "start_error"})
#: The site of a spider that makes no request, until it has one.
_NO_SITE = "(no site)"


class Monitor:
    def __init__(self, crawler: Crawler) -> None:
        self.fuse = Fuse()
        self.origins = Origins()
        self._crawler = crawler
        self._arguments = hooks.spider_arguments(crawler)
        job = crawler.settings.get("JOBDIR")
        self._is_resumed = bool(job) and Path(job, "requests.queue").exists()
        self._journal: Journal | None = None
        self._memories: dict[str, Memory] = {}
        self._sites: dict[str, SiteWatch] = {}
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
            self._journal = await run_in_thread(self._open_journal)
            self.options = Options.from_settings(settings)
            self._memories = await run_in_thread(self._journal.recall)
            self.hold = Hold(self._crawler, self.fuse, self.options.hold_seconds)
            self._run = Run(
                arguments=_hash({k: v for k, v in self._arguments.items() if not k.startswith("_")}),
                code=source.fingerprint(type(self.spider)),
                mode=self.options.mode,
                check_counts=self.options.check_counts,
            )
            self._is_open = True

    def _open_journal(self) -> Journal:
        database = self._location.database()
        if database.prepare():
            logger.warning("Created a new store at %s. Keep it: without it, every run is a first run.", database.name)
        else:
            logger.info("Using the store at %s", database.name)
        models = ModelCache(database, self._location.models)
        return Journal(database, models, self._crawler.settings["BOT_NAME"], self.spider.name)

    def site(self, request: Request | None) -> SiteWatch | None:
        """The watch on the request's site; None for a site past the limit. With no request, the spider's first site."""
        domain = site_of(request) if request else next(iter(self._sites or self._memories), _NO_SITE)
        if domain not in self._sites:
            if domain not in self._memories and len(self._sites.keys() | self._memories) >= self.options.max_sites:
                if not self._has_refused_site:
                    message = "Only %d sites are watched, and %s is not one of them. VIDAS_MAX_SITES raises the limit."
                    logger.warning(message, self.options.max_sites, printable(domain))
                self._has_refused_site = True
                return None
            self._sites[domain] = SiteWatch(domain, self._memories.get(domain, Memory()), self._run)
        return self._sites[domain]

    async def check_item(self, site: SiteWatch, kind: str, record: Record, url: str) -> None:
        self._crawler.stats.inc_value("vidas/items_checked")
        if findings := site.add_item(kind, record, url):
            assert self._journal
            early = self._early.setdefault(site.domain, {})
            for finding in findings:
                early[finding.subject] = finding
                logger.warning("Alarm on %s: %s", printable(site.domain), report.headline(AlarmRecord.of(finding)))
            await run_in_thread(self._journal.note, site.domain, list(early.values()))

    def _note_exception(self, failure: Failure, response: Response | Failure | None) -> None:
        with self.fuse:
            request = getattr(response, "request", None)
            if self.is_watching and (site := self.site(request)):
                what = f"{type(failure.value).__name__}: {failure.value}"[:200]
                site.traffic.note(Symptom.RAISED, what, scrub(request.url) if request else "")
                if recorder := recorder_of(response):  # A callback that returns a list never reached the middleware.
                    recorder.visit.has_raised = True
                    recorder.end()

    async def _close(self, reason: str) -> None:
        verdict, stats = Verdict.UNCHECKED, self._crawler.stats
        entries: list[Entry] = []
        with self.fuse:
            if self.is_watching:
                await self.hold.settle([guard for site in self._sites.values() for guard in site.guards.values()])
            if self.is_watching:
                concluded, entries = await run_in_thread(self._finish, reason)
                self._report(concluded, entries)
                verdict = concluded
        if self._journal and self.fuse.cause:
            with self.fuse:
                await run_in_thread(self._journal.abandon, self.fuse.cause, stats.get_value("vidas/items_checked", 0))
        conclusions = [entry.conclusion for entry in entries]
        stats.inc_value("vidas/items_checked", 0)
        stats.set_value("vidas/alarms", sum(len(conclusion.findings) for conclusion in conclusions))
        stats.set_value("vidas/incidents", sum(not group.continues for c in conclusions for group in c.groups))
        stats.set_value("vidas/repairs", sum(list(c.states.values()).count(State.APPLIED) for c in conclusions))
        stats.set_value("vidas/verdict", verdict.value)

    def _finish(self, reason: str) -> tuple[Verdict, list[Entry]]:
        assert self._journal
        ending = Ending.FINISHED if reason == "finished" else Ending.LIMITED
        if reason in _INTERRUPTIONS:
            ending = Ending.INTERRUPTED
        elif self._is_resumed:  # It saw only the rest of a crawl.
            ending = Ending.LIMITED
        if not self._sites:  # A spider that made no request at all has still failed its site.
            self.site(None)
        sites = {domain: partial(conclude, site, ending) for domain, site in self._sites.items()}
        return self._journal.finish(sites, reason)

    def _report(self, verdict: Verdict, entries: list[Entry]) -> None:
        assert self._journal
        level = {Verdict.BROKEN: logging.ERROR, Verdict.HEALTHY: logging.INFO, Verdict.LEARNING: logging.INFO}
        logger.log(level.get(verdict, logging.WARNING), "%s", report.summary(self.spider.name, verdict, entries))
        incidents = [incident for entry in entries for incident in entry.incidents]
        append_alarms(self._location.folder, self._journal.run, incidents)


def _hash(arguments: dict[str, Any]) -> str:
    """Arguments can hold passwords, so the hash is a slow one."""
    text = json.dumps(arguments, sort_keys=True, skipkeys=True, default=_describe)
    return hashlib.pbkdf2_hmac("sha256", text.encode(), b"vidas", 20_000).hex()[:16] if arguments else ""


def _describe(value: object) -> str:
    """The default text of an object is its address, which differs in every run."""
    return type(value).__name__ if type(value).__repr__ is object.__repr__ else repr(value)
