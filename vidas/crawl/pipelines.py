"""The two item pipelines, which see each item before the user's pipelines and after them."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import Any, NoReturn

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from twisted.python.failure import Failure

from vidas.crawl import source
from vidas.crawl.component import Component, item_kind
from vidas.crawl.extension import Session
from vidas.crawl.gc_freeze import freeze_until_closed
from vidas.crawl.item_codec import pack
from vidas.crawl.older_scrapy import ItemNotes, run_in_thread
from vidas.monitor.alarms import Finding
from vidas.monitor.pipelines import LostItems
from vidas.monitor.site import SiteMonitor
from vidas.reporting.text import headline
from vidas.safety import describe_error, printable, scrub
from vidas.store.records import AlarmRecord
from vidas.verify.alarm import Example, Symptom
from vidas.verify.items import Record, flatten

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Yielded:
    """An item as the spider yielded it."""

    site: SiteMonitor
    kind: str
    item_class: type
    record: Record
    url: str
    #: The item for the quarantine, if a schema may yet send it there.
    packed: str | None


_yielded = ItemNotes[_Yielded]()


class ItemPipeline(Component):
    """Verifies every item as the spider yielded it, and sends suspect ones to the quarantine."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        #: The alarms raised so far, by site and subject.
        self._alarms: dict[str, dict[str, Finding]] = {}

    async def open_spider(self) -> None:
        """Open the store. Pipelines are the first components that Scrapy waits for."""
        await self._extension.open()
        _yielded.follow(self._crawler)
        freeze_until_closed(self._crawler)

    async def process_item(self, item: Any) -> Any:
        """Return the item as it is, or drop it if it has gone into quarantine."""
        reasons: list[str] = []
        _yielded.take(item)  # An item that a pipeline hands to Scrapy inherits no note.
        with self._boundary:
            if session := self._extension.session:
                reasons = await self._verify(session, item)
        return _drop(reasons) if reasons else item

    async def _verify(self, session: Session, item: object) -> list[str]:
        """Return why the item has gone into quarantine, if it has."""
        request, url = session.origins.take(item)
        if session.quarantine.lets_through(item) or (site := session.sites.of(request)) is None:
            return []
        kind, record, url = item_kind(item, request, session.spider), flatten(item), scrub(url)
        self._crawler.stats.inc_value("vidas/items_checked")
        session.heartbeat.items += 1
        if findings := site.add_item(kind, record, url):
            await self._report(session, site.domain, findings)
        for limit in site.limits_passed(kind):
            self._limits.item(limit, kind)
        suspects = site.suspect_fields(kind, record) if session.quarantine.is_on else {}
        reasons = [f"{field} {reason}" for field, reason in suspects.items()]
        if reasons and await session.quarantine.keep(pack(item), url, reasons):
            return reasons
        if session.pipelines or session.schemas:
            # A released item goes through the pipelines again, so it is kept as it was before.
            packed = pack(item) if session.schemas and session.quarantine.is_on else None
            _yielded.put(item, _Yielded(site, kind, type(item), record, url, packed))
        return []

    async def _report(self, session: Session, domain: str, findings: list[Finding]) -> None:
        """Log and store alarms at once, in case the run never ends."""
        alarms = self._alarms.setdefault(domain, {})
        for finding in findings:
            alarms[finding.subject] = finding
            logger.warning("Alarm on %s: %s", printable(domain), headline(AlarmRecord.of(finding)))
        await run_in_thread(session.recorder.save_alarms, domain, list(alarms.values()))


class ExportPipeline(Component):
    """Verifies the items that leave the user's pipelines, and counts those that do not."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._note_drop, signals.item_dropped)
        crawler.signals.connect(self._note_error, signals.item_error)

    async def process_item(self, item: Any) -> Any:
        """Return the item as it is, or drop it if the schema has sent it into quarantine."""
        reasons: list[str] = []
        with self._boundary:
            if item is None:
                self._note_loss(Symptom.DROPPED, None)
            elif (yielded := _yielded.take(item)) and (session := self._extension.session):
                reasons = await _verify_export(session, yielded, item)
        return _drop(reasons) if reasons else item

    def _note_drop(self, exception: BaseException) -> None:
        with self._boundary:
            self._note_loss(Symptom.DROPPED, exception)

    def _note_error(self, failure: Failure) -> None:
        with self._boundary:
            self._note_loss(Symptom.FAILED, failure.value)

    def _note_loss(self, symptom: Symptom, error: BaseException | None) -> None:
        if (yielded := _yielded.take(error)) and (session := self._extension.session):
            place = source.raised_at(error, session.pipelines)[0] if error else ""
            what = describe_error(error, yielded.url) if error else "process_item returned None"
            example = Example(what, yielded.url)
            lost = LostItems(kind=yielded.kind, symptom=symptom, source=place, example=example)
            yielded.site.traffic.pipelines.note(lost)


async def _verify_export(session: Session, yielded: _Yielded, item: object) -> list[str]:
    """Return why the item has gone into quarantine, if it has."""
    site, url = yielded.site, yielded.url
    if session.pipelines:
        record = flatten(item)
        site.add_export(yielded.kind, record, url, is_changed=record != yielded.record)
    if not session.schemas:
        return []
    violations = site.add_violations(session.schemas.violations(item, yielded.item_class), url)
    reasons = [f"{one.field} {one.reason}".strip() for one in violations]
    if not (reasons and session.quarantine.is_on):
        return []
    return reasons if await session.quarantine.keep(yielded.packed, url, reasons) else []


def _drop(reasons: list[str]) -> NoReturn:
    dropped = DropItem(printable(f"In quarantine: {'; '.join(reasons)}"))
    dropped.log_level = "DEBUG"  # It is an argument only from Scrapy 2.13 on.
    raise dropped
