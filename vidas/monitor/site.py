"""Watching one spider on one site for one run."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from vidas.documents.page import Page
from vidas.monitor.alarms import Finding, field_finding
from vidas.monitor.baseline import Baseline, Sample
from vidas.monitor.callback import CallbackMonitor
from vidas.monitor.page import Anomaly, Visit
from vidas.monitor.query_stats import CallbackStats
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Run, SiteState
from vidas.monitor.summary import (
    CallbackSummary,
    ItemSummary,
    PageCount,
    QuerySummary,
    RepairSummary,
    SiteSummary,
    Traffic,
)
from vidas.monitor.trial import CheckedItem
from vidas.safety import scrub
from vidas.verify.alarm import Symptom
from vidas.verify.checker import RunChecker
from vidas.verify.items import Record, without
from vidas.verify.profile import Profile, Profiler


class SiteMonitor:
    def __init__(
        self,
        domain: str,
        memory: SiteState,
        run: Run,
        offers: Callable[[], Sequence[Repair]] = tuple,
    ) -> None:
        """`offers` returns the repairs that the run's other workers have made so far."""
        self.domain = domain
        self.memory = memory
        self.run = run
        self.baseline = memory.baseline or Baseline()
        self.traffic = Traffic()
        self.guards: dict[str, CallbackMonitor] = {}
        self.ledgers: dict[str, CallbackStats] = {}
        self.profilers: dict[str, Profiler] = {}
        self.inspections = {
            kind: RunChecker(model, sensitivity=run.sensitivity)
            for kind, model in memory.models.items()
        }
        #: The fields that had a value in any item.
        self.filled: set[str] = set()
        #: Whether the spider sent anything but GET requests.
        self.posts = False
        self._offers = offers
        self._offers_taken: dict[str, int] = {}

    def guard(self, callback: str) -> CallbackMonitor:
        if callback not in self.guards:
            queries = self.baseline.queries.get(callback, ())
            self.ledgers[callback] = CallbackStats(queries)
            self.guards[callback] = CallbackMonitor(
                callback,
                self.run.watched(queries),
                self.memory.samples,
                repairs=list(self.memory.repairs),
                accepted=self.memory.accepted,
                rejected=self.memory.rejected,
                run=self.run,
            )
        taken = self._offers_taken.get(callback, 0)
        for repair in self._offers()[taken:]:
            self._offers_taken[callback] = taken = taken + 1
            if repair.callback == callback:
                self.guards[callback].receive(repair)
        return self.guards[callback]

    def repairs_made(self) -> list[Repair]:
        """In this run, by this worker. Any thread may ask."""
        return [repair for guard in list(self.guards.values()) for repair in list(guard.made)]

    def start_visit(self, visit: Visit) -> None:
        """A wall counts before its callback runs, as that may close the spider."""
        if visit.is_wall:
            words = scrub(" ".join(visit.page.texts))[:120]
            self.traffic.note(Symptom.BLOCKED, words, visit.page.url)

    def end_visit(self, callback: str, visit: Visit) -> None:
        self.posts |= not all(request.is_get for request in visit.requests)
        self.guards[callback].end_trials(visit)
        if not visit.is_wall:
            self.ledgers[callback].enter(visit)

    def add_item(self, kind: str, record: Record, url: str = "") -> list[Finding]:
        """Verify an item. Returns what has newly come to light, and has the queries behind it reviewed."""
        self.traffic.kinds[kind] = self.traffic.kinds.get(kind, 0) + 1
        record = without(record, self.run.ignored)
        if kind not in self.profilers:
            self.profilers[kind] = Profiler()
        self.profilers[kind].add(record)
        if len(self.filled) < 10_000:
            self.filled.update(name for name, values in record.items() if values)
        alarms = self.inspections[kind].add(record, url) if kind in self.inspections else ()
        alarms = [alarm for alarm in alarms if not self.run.ignores(alarm.field)]
        for alarm in alarms:
            for guard in self.guards.values():
                guard.accuse(alarm.field)
        return [
            field_finding(kind, alarm)
            for alarm in alarms
            if not self.memory.is_explained_by_edit(alarm, self.run)
        ]

    def doubts(self, kind: str, record: Record) -> list[str]:
        """What is wrong with this one item. After an edit there is no telling, until the fields are learned anew."""
        if self.memory.is_edited(self.run) or kind not in self.inspections:
            return []
        doubts = self.inspections[kind].suspect_fields(without(record, self.run.ignored))
        return [f"{field} {reason}" for field, reason in doubts if not self.run.ignores(field)]

    def check_for_trial(self, kind: str, record: Record) -> CheckedItem:
        """Return the verifier's judgement of an item that came of a repair."""
        record = without(record, self.run.ignored)
        if self.memory.is_edited(self.run) or kind not in self.inspections:
            return CheckedItem(record, {})
        # The verifier leaves a field with few values alone, but its profile still tells this much.
        emptied = {
            path: "is empty; it was always filled"
            for path, field in self.baseline.profiles[kind].fields.items()
            if record.get(path) == () and field.origin.filled == field.origin.items
        }
        return CheckedItem(record, emptied | dict(self.inspections[kind].suspect_fields(record)))

    def account(self) -> SiteSummary:
        """All that was seen, once the crawl has ended."""
        return SiteSummary(
            traffic=self.traffic,
            callbacks={callback: self._callback_account(callback) for callback in self.guards},
            kinds={kind: self._kind_account(kind) for kind in self.inspections | self.profilers},
            filled=frozenset(self.filled),
            posts=self.posts,
        )

    def _kind_account(self, kind: str) -> ItemSummary:
        items, inspection = self.traffic.kinds.get(kind, 0), self.inspections.get(kind)
        profile = self.profilers[kind].profile() if kind in self.profilers else Profile()
        filled = dict.fromkeys(self.baseline.profiles.get(kind, Profile()).fields, 0.0)
        filled |= {
            name: items * field.origin.filled / profile.items
            for name, field in profile.fields.items()
        }
        alarms = inspection.alarms() if inspection else ()
        return ItemSummary(
            items=items,
            profile=profile,
            alarms=tuple(alarm for alarm in alarms if not self.run.ignores(alarm.field)),
            unjudged=frozenset(inspection.unjudged() if inspection else ()),
            filled={name: count for name, count in filled.items() if not self.run.ignores(name)},
        )

    def _callback_account(self, callback: str) -> CallbackSummary:
        guard, ledger = self.guards[callback], self.ledgers[callback]
        taught, failures = ledger.taught(), guard.close_trials()
        queries = (
            QuerySummary(
                query=query,
                source=tally.source,
                reached=ledger.reached[query],
                ran=tally.pages_run,
                scopes=tally.found.scopes,
                filled=tally.found.filled,
                missing=ledger.odd.get((query, Anomaly.MISSING), PageCount()),
                lacking=ledger.odd.get((query, Anomaly.LACKING), PageCount()),
                different=ledger.odd.get((query, Anomaly.DIFFERENT), PageCount()),
                taught=taught.get(query),
                may_be_sent=ledger.may_send(query),
            )
            for query, tally in ledger.tallies.items()
        )
        repairs = (
            RepairSummary(
                repair=repair,
                id=self.memory.repairs.get(repair),
                is_applied=guard.applies(repair),
                made_from=guard.made.get(repair, 0),
                fitted=ledger.fitted[repair],
                touched=ledger.touched.get(repair, PageCount()),
                failure=failures.get(repair, ""),
            )
            for repair in {**guard.made, **ledger.fitted}
        )
        return CallbackSummary(
            pages=ledger.pages,
            raised=ledger.raised,
            queries=tuple(queries),
            repairs=tuple(repairs),
            suggestions=tuple(guard.suggestions.values()),
            refused=ledger.refused,
            samples=ledger.samples,
            reviewed=tuple(Sample.of(Page(html, url)) for html, url in guard.reviewed),
        )
