"""Weighing a run's evidence into a verdict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from vidas.documents.query import Query
from vidas.monitor.alarms import (
    PARTIAL,
    Finding,
    QueryFindings,
    count_subject,
    field_finding,
    traffic_findings,
    withdrawn,
)
from vidas.monitor.baseline import Baseline
from vidas.monitor.incidents import OpenIncident
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending, Run, SiteState
from vidas.monitor.summary import CallbackSummary, RepairSummary, SiteSummary
from vidas.verify.alarm import Symptom

#: An optional field is gone if it is in none of this many items, and used to be in this share of them.
_MANY_ITEMS, _USUALLY_FILLED = 20, 0.6
#: A query that fails on fewer of its pages than this may only have met some unusual ones.
_COMMON = 0.3
#: A list of up to this many rows may be empty one day, and one of under four pages may shrink to one.
_FEW_HITS, _LONG_CHAIN = 5, 0.75
#: What a wrong repair does to a field. If its values are only in a new format, or some are missing,
#: the run is broken but the repair stays.
_MISTAKEN = frozenset({Symptom.SWAPPED, Symptom.STUCK, Symptom.GLUED, Symptom.MARKUP})


class Outcome:
    def __init__(
        self,
        account: SiteSummary,
        memory: SiteState,
        run: Run,
        ending: Ending,
        incidents: Sequence[OpenIncident],
    ) -> None:
        self.account, self.memory, self.run, self.ending = account, memory, run, ending
        self.traffic = account.traffic
        self.baseline = memory.baseline or Baseline()
        self.is_edited = memory.is_edited(run)
        # An edit excuses a change, but not damage that was reported before it.
        self._reported = {
            name for incident in incidents for name in (*incident.subjects, *incident.fields)
        }
        self._callbacks = {
            name: QueryFindings(
                name, _recognised(seen, memory), run.watched(self.baseline.queries.get(name, ()))
            )
            for name, seen in account.callbacks.items()
        }
        repaired = [pair for callback in self._callbacks.values() for pair in callback.repaired()]
        unmatched = [
            finding
            for callback in self._callbacks.values()
            for finding in callback.unmatched(memory.rejected)
        ]
        #: The repairs that this run needed.
        self.repairs: dict[Repair, RepairSummary] = {use.repair: use for _, use in repaired}
        #: The repairs that failed their trial in this run, each with the reason.
        self.withdrawn = {use.repair: use.failure for _, use in repaired if use.failure}
        #: By kind of item, the fields that the user's edit changed.
        self.relearn: dict[str, set[str]] = {}
        #: The queries that found nothing, with too little else to make that an alarm.
        self.doubts: list[Finding] = []
        unsettled = [
            finding
            for finding, use in repaired
            if not (use.repair in memory.accepted and use.is_applied)
        ]
        self.findings = self._weigh([*map(self._judged_by_items, unsettled)], unmatched)
        self.symptoms = {finding.symptom for finding in self.findings}

    def _judged_by_items(self, finding: Finding) -> Finding:
        """Withdraw an applied repair if the verifier has an alarm on the values that it gave."""
        if not (finding.is_mended and finding.repair) or self.is_edited:
            return finding
        for alarm in (alarm for seen in self.account.kinds.values() for alarm in seen.alarms):
            if alarm.field in finding.repair.fields and alarm.symptom in _MISTAKEN:
                self.withdrawn[finding.repair] = f"{alarm.field} {alarm.reason}"
                return withdrawn(finding, self.withdrawn[finding.repair])
        return finding

    def _weigh(self, repaired: list[Finding], unmatched: list[Finding]) -> list[Finding]:
        run = self.run
        common = [finding for finding in unmatched if finding.alarm.share >= _COMMON]
        is_excused = not (
            common or self._has_dead_query or count_subject(run.arguments) in self._reported
        )
        of_run = list(
            traffic_findings(
                self.traffic,
                self.baseline.counts,
                run.arguments,
                check_size=run.check_counts and self.ending is Ending.FINISHED,
                may_differ=self.is_edited
                and is_excused,  # An edit may well narrow the crawl, as new arguments may.
                was_stopped=self.ending is Ending.STOPPED,
            )
        )
        of_items = self._of_items(_unmended_fields(*repaired, *common))
        alarmed = {field for finding in of_items for field in finding.fields}
        # A query that finds nothing matters only if it shows: the spider may have a fallback.
        redesigned = {finding.callback for finding in repaired}
        lost = [
            finding
            for finding in common
            if alarmed.intersection(finding.fields)
            or (of_run and finding.symptom is Symptom.UNMATCHED)
            or self._is_plain_loss(finding, is_redesigned=finding.callback in redesigned)
        ]
        self.doubts = [finding for finding in unmatched if finding not in lost]
        told = _unmended_fields(*repaired, *lost)
        return [
            *repaired,
            *lost,
            *of_run,
            *(finding for finding in of_items if told.isdisjoint(finding.fields)),
        ]

    @cached_property
    def _has_dead_query(self) -> bool:
        """Whether the edit brought in a query that never finds anything, which is how a typing slip looks."""
        known = {
            (callback, k.query)
            for callback, queries in self.baseline.queries.items()
            for k in queries
        }
        return any(
            (callback, entry.query) not in known and entry.scopes and not entry.filled
            for callback, seen in self.account.callbacks.items()
            for entry in seen.queries
        )

    def _of_items(self, blamed: set[str]) -> list[Finding]:
        findings = []
        for kind, alarm in (
            (kind, alarm) for kind, seen in self.account.kinds.items() for alarm in seen.alarms
        ):
            # An item loader leaves out the key of a field whose query finds nothing.
            is_damage = (
                self._has_dead_query
                if alarm.symptom is Symptom.ABSENT
                else alarm.field in self._reported
            )
            if (
                self.memory.is_explained_by_edit(alarm, self.run)
                and alarm.field not in blamed
                and not is_damage
            ):
                self.relearn.setdefault(kind, set()).add(alarm.field)
            else:
                findings.append(field_finding(kind, alarm))
        return findings

    def _is_plain_loss(self, finding: Finding, *, is_redesigned: bool) -> bool:
        """Whether a query that found nothing in the whole run is proof enough, where items and counts cannot tell."""
        assert finding.query
        callback = self._callbacks[finding.callback]
        usual = callback.known[finding.query].usual
        if callback.entries[finding.query].filled:
            return False
        if finding.is_pager:
            was_here = all(usual.records.get(example.url) for example in finding.alarm.after)
            return was_here and usual.fill_rate >= _LONG_CHAIN
        # No field shows the loss of a query that the spider only tests, or whose text it parses.
        if is_redesigned and usual.is_required and not finding.fields:
            return True
        if not self.traffic.items:
            return usual.is_required and usual.hits > _FEW_HITS * usual.filled
        is_expected = usual.is_required or (
            usual.fill_rate >= _USUALLY_FILLED and self.traffic.items >= _MANY_ITEMS
        )
        return bool(
            is_expected and finding.alarm.field and self.account.filled.isdisjoint(finding.fields)
        )

    @property
    def is_mended(self) -> bool:
        """Whether every finding, if there is any, was put right in this run."""
        return all(finding.is_mended for finding in self.findings)

    @property
    def is_whole(self) -> bool:
        """Whether the run saw all that it should have."""
        return self.ending is Ending.FINISHED and not self.symptoms & PARTIAL

    @cached_property
    def dropped(self) -> dict[str, set[Query]]:
        """For each callback that ran or is known to be gone, the queries that the spider no longer runs."""
        troubled = {finding.callback for finding in self.findings if not finding.is_mended}
        dropped = {}
        for callback, seen in self.account.callbacks.items():
            # Otherwise a query may have been skipped because another one broke.
            is_certain = not seen.raised and (
                self.is_edited or (self.is_whole and callback not in troubled)
            )
            dropped[callback] = seen.idle() if is_certain else set()
        if self.is_edited and self.is_whole:
            dropped = {
                name: {k.query for k in known} for name, known in self.baseline.queries.items()
            } | dropped
        return dropped


def _unmended_fields(*findings: Finding) -> set[str]:
    return {field for finding in findings if not finding.is_mended for field in finding.fields}


def _recognised(seen: CallbackSummary, memory: SiteState) -> CallbackSummary:
    """Another worker's account holds copies of the stored repairs, which are told apart by identity."""
    stored = {number: repair for repair, number in memory.repairs.items()}
    uses = (
        replace(use, repair=stored[use.id]) if use.id in stored else use for use in seen.repairs
    )
    return replace(seen, repairs=tuple(uses))
