"""One crawl, from opening the store to the verdict. The add-on's components all report to it."""

from __future__ import annotations

import hashlib
import json
import logging
from dataclasses import replace
from functools import partial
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
from vidas.crawl.quarantine import Quarantine
from vidas.crawl.recording import recorder_of
from vidas.crawl.sites import site_of
from vidas.safety import describe_error, printable, scrub
from vidas.store.database import Database
from vidas.store.journal import Entry, Journal
from vidas.store.models import ModelCache
from vidas.store.records import AlarmRecord
from vidas.verify.alarm import Symptom
from vidas.verify.record import flatten
from vidas.watch.conclusion import conclude
from vidas.watch.finding import Finding
from vidas.watch.run import Ending, Run, Verdict
from vidas.watch.site import Memory, SiteWatch

logger = logging.getLogger(__name__)

_ENDINGS = {
    "finished": Ending.FINISHED,
    **{f"closespider_{limit}": Ending.LIMITED for limit in ("itemcount", "pagecount", "timeout")},
    **dict.fromkeys(("shutdown", "cancelled", "memusage_exceeded", "start_error"), Ending.INTERRUPTED),
}
#: Stands for the site of the items that come from ``start()`` or an errback.
_NO_PAGE = "(no page)"


class Monitor:
    def __init__(self, crawler: Crawler) -> None:
        self.fuse = Fuse()
        self.origins = Origins()
        self._crawler = crawler
        self._arguments = hooks.spider_arguments(crawler)
        self._is_resumed = hooks.is_resumed(crawler.settings.get("JOBDIR"))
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
            database = self._location.database()
            self._journal = await run_in_thread(self._open_journal, database)
            self.options = Options.from_settings(settings)
            models = ModelCache(database, self._location.models, self.options.method)
            self._memories = await run_in_thread(self._journal.recall, models)
            self.quarantine = await run_in_thread(Quarantine, self._journal)
            self.hold = Hold(self._crawler, self.fuse, self.options.hold_seconds)
            self._run = Run(
                arguments=_hash({k: v for k, v in self._arguments.items() if not k.startswith("_")}),
                code=source.fingerprint(self.spider),
                mode=self.options.mode,
                check_counts=self.options.check_counts,
                sensitivity=self.options.sensitivity,
                ignored=self.options.ignored,
            )
            self._is_open = True

    def _open_journal(self, database: Database) -> Journal:
        if database.prepare():
            logger.warning("Created a new store at %s. Keep it: without it, every run is a first run.", database.name)
        else:
            logger.info("Using the store at %s", database.name)
        return Journal(database, self._crawler.settings["BOT_NAME"], source.name_of(self.spider))

    def site(self, request: Request | None) -> SiteWatch | None:
        """The watch on the request's site; None for a site past the limit."""
        domain = site_of(request) if request else _NO_PAGE
        known = self._sites.keys() | self._memories if domain not in self._sites else ()
        if domain not in known and len(known) >= self.options.max_sites and request:
            if not self._has_refused_site:
                message = "Only %d sites are watched, and %s is not one of them. VIDAS_MAX_SITES raises the limit."
                logger.warning(message, self.options.max_sites, printable(domain))
            self._has_refused_site = True
            return None
        return self._watch(domain)

    def _watch(self, domain: str) -> SiteWatch:
        if domain not in self._sites:
            # How many items errbacks give is up to the day's failures.
            run = replace(self._run, check_counts=False) if domain == _NO_PAGE else self._run
            self._sites[domain] = SiteWatch(domain, self._memories.get(domain, Memory()), run)
        return self._sites[domain]

    async def check_item(self, site: SiteWatch, kind: str, item: object, url: str) -> list[str]:
        """Verify an item. If it has been put in quarantine, the reasons come back."""
        record = flatten(item)
        self._crawler.stats.inc_value("vidas/items_checked")
        if findings := site.add_item(kind, record, url):
            assert self._journal
            early = self._early.setdefault(site.domain, {})
            for finding in findings:
                early[finding.subject] = finding
                logger.warning("Alarm on %s: %s", printable(site.domain), report.headline(AlarmRecord.of(finding)))
            await run_in_thread(self._journal.note, site.domain, list(early.values()))
        doubts = site.doubts(kind, record) if self.options.quarantine else []
        return doubts if doubts and await self.quarantine.keep(item, url, doubts) else []

    def _note_exception(self, failure: Failure, response: Response | Failure | None) -> None:
        with self.fuse:
            request = getattr(response, "request", None)
            if self.is_watching and (site := self.site(request)):
                url = request.url if request else ""
                site.traffic.note(Symptom.RAISED, describe_error(failure.value, url), scrub(url))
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
                self._report(concluded, reason, entries)
                verdict = concluded
        if self._journal and self._is_open and self.quarantine.delivered:
            with self.fuse:
                await run_in_thread(self._journal.forget_delivered, self.quarantine.delivered)
        if self._journal and self.fuse.cause:
            with self.fuse:
                await run_in_thread(self._journal.abandon, self.fuse.cause, stats.get_value("vidas/items_checked", 0))
        conclusions = [entry.conclusion for entry in entries]
        stats.inc_value("vidas/items_checked", 0)
        stats.set_value("vidas/alarms", sum(len(conclusion.findings) for conclusion in conclusions))
        stats.set_value("vidas/incidents", sum(not group.continues for c in conclusions for group in c.groups))
        stats.set_value("vidas/repairs", sum(len(conclusion.touched) for conclusion in conclusions))
        stats.set_value("vidas/quarantined", self.quarantine.kept if self._is_open else 0)
        stats.set_value("vidas/verdict", verdict.value)

    def _finish(self, reason: str) -> tuple[Verdict, list[Entry]]:
        assert self._journal
        ending = _ENDINGS.get(reason, Ending.STOPPED)
        if ending is Ending.FINISHED and self._is_resumed:  # It saw only the rest of a crawl.
            ending = Ending.LIMITED
        if self._sites.keys() <= {_NO_PAGE}:  # A spider that made no request at all has still failed its sites.
            for domain in list(self._memories) or [_NO_PAGE]:
                self._watch(domain)
        sites = {domain: partial(conclude, site, ending) for domain, site in self._sites.items()}
        return self._journal.finish(sites, reason)

    def _report(self, verdict: Verdict, reason: str, entries: list[Entry]) -> None:
        assert self._journal
        level = {Verdict.BROKEN: logging.ERROR, Verdict.HEALTHY: logging.INFO, Verdict.LEARNING: logging.INFO}
        logger.log(
            level.get(verdict, logging.WARNING),
            "%s",
            report.summary(source.name_of(self.spider), verdict, reason, entries, self.quarantine.kept),
        )
        incidents = [incident for entry in entries for incident in entry.incidents]
        append_alarms(self._location.folder, self._journal.run, incidents)


def _hash(arguments: dict[str, Any]) -> str:
    """Arguments can hold passwords, so the hash is a slow one."""
    text = json.dumps(arguments, sort_keys=True, skipkeys=True, default=_describe)
    return hashlib.pbkdf2_hmac("sha256", text.encode(), b"vidas", 20_000).hex()[:16] if arguments else ""


def _describe(value: object) -> str:
    """The default text of an object is its address, which differs in every run."""
    return type(value).__name__ if type(value).__repr__ is object.__repr__ else repr(value)
