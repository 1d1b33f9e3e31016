"""Putting a run's evidence together: which of the doubts about queries, items and counts are findings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from vidas.repair.query import Query
from vidas.verify.alarm import Symptom
from vidas.watch import query_findings
from vidas.watch.finding import PARTIAL, Finding, count_subject
from vidas.watch.incidents import OpenIncident
from vidas.watch.repairs import Repair
from vidas.watch.run import Ending
from vidas.watch.site import SiteWatch

#: An optional field is gone if it is in none of this many items, and used to be in this share of them.
_MANY_ITEMS, _USUALLY_FILLED = 20, 0.6
#: A query that fails on fewer of its pages than this may only have met some unusual ones.
_COMMON = 0.3
#: A list of up to this many rows may be empty one day, and one of under four pages may shrink to one.
_FEW_HITS, _LONG_CHAIN = 5, 0.75


class Outcome:
    def __init__(self, site: SiteWatch, ending: Ending, incidents: Sequence[OpenIncident]) -> None:
        self.site = site
        self.ending = ending
        # An edit excuses a change, but not damage that was reported before it.
        self._reported = {name for incident in incidents for name in (*incident.subjects, *incident.fields)}
        pairs = [(guard, site.ledgers[callback]) for callback, guard in site.guards.items()]
        repaired = [finding for pair in pairs for finding in query_findings.repaired(*pair)]
        unmatched = [finding for pair in pairs for finding in query_findings.unmatched(*pair)]
        #: The repairs that this run needed.
        self.repairs: list[Repair] = [finding.repair for finding in repaired if finding.repair]
        #: By kind of item, the fields that the user's edit changed.
        self.relearn: dict[str, set[str]] = {}
        #: The queries that found nothing, with too little else to make that an alarm.
        self.doubts: list[Finding] = []
        self.findings = self._weigh([finding for finding in repaired if not self._is_settled(finding)], unmatched)
        self.symptoms = {finding.symptom for finding in self.findings}

    def _is_settled(self, finding: Finding) -> bool:
        repair = finding.repair
        return repair in self.site.memory.accepted and self.site.guards[finding.callback].applies(repair)

    def _weigh(self, repaired: list[Finding], unmatched: list[Finding]) -> list[Finding]:
        site, run = self.site, self.site.run
        common = [finding for finding in unmatched if finding.alarm.share >= _COMMON]
        is_excused = not (common or self._has_dead_query or count_subject(run.arguments) in self._reported)
        of_run = list(
            site.traffic.findings(
                site.baseline.counts,
                run.arguments,
                check_size=run.check_counts and self.ending is Ending.FINISHED,
                may_differ=site.is_edited and is_excused,  # An edit may well narrow the crawl, as new arguments may.
                was_stopped=self.ending is Ending.STOPPED,
            )
        )
        of_items = self._of_items(_unmended_fields(*repaired, *common))
        alarmed = {field for finding in of_items for field in finding.fields}
        # A query that finds nothing matters only if it shows: the spider may have a fallback.
        lost = [f for f in common if of_run or alarmed.intersection(f.fields) or self._is_plain_loss(f)]
        self.doubts = [finding for finding in unmatched if finding not in lost]
        told = _unmended_fields(*repaired, *lost)
        return [*repaired, *lost, *of_run, *(finding for finding in of_items if told.isdisjoint(finding.fields))]

    @cached_property
    def _has_dead_query(self) -> bool:
        """Whether the edit brought in a query that never finds anything, which is how a typing slip looks."""
        tallies = (tally for ledger in self.site.ledgers.values() for tally in ledger.tallies.values())
        return any(not tally.known and tally.found.scopes and not tally.found.filled for tally in tallies)

    def _of_items(self, blamed: set[str]) -> list[Finding]:
        findings = []
        for kind, finding in self.site.item_findings():
            alarm = finding.alarm
            # An item loader leaves out the key of a field whose query finds nothing.
            is_damage = self._has_dead_query if alarm.symptom is Symptom.ABSENT else alarm.field in self._reported
            if self.site.is_users_doing(alarm) and alarm.field not in blamed and not is_damage:
                self.relearn.setdefault(kind, set()).add(alarm.field)
            else:
                findings.append(finding)
        return findings

    def _is_plain_loss(self, finding: Finding) -> bool:
        """Whether a query that found nothing in the whole run is proof enough, where items and counts cannot tell."""
        assert finding.query
        site = self.site
        usual = site.guards[finding.callback].examiners[finding.query].known.usual
        if site.ledgers[finding.callback].tallies[finding.query].found.filled:
            return False
        if finding.is_pager:
            was_here = all(usual.records.get(example.url) for example in finding.alarm.after)
            return was_here and usual.fill_rate >= _LONG_CHAIN
        if not site.traffic.items:
            return usual.is_required and usual.hits > _FEW_HITS * usual.filled
        is_expected = usual.is_required or (usual.fill_rate >= _USUALLY_FILLED and site.traffic.items >= _MANY_ITEMS)
        return bool(is_expected and finding.alarm.field and site.filled.isdisjoint(finding.fields))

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
        site = self.site
        troubled = {finding.callback for finding in self.findings if not finding.is_mended}
        dropped = {
            callback: ledger.dropped(is_certain=site.is_edited or (self.is_whole and callback not in troubled))
            for callback, ledger in site.ledgers.items()
        }
        if site.is_edited and self.is_whole:
            dropped = {name: {k.query for k in known} for name, known in site.baseline.queries.items()} | dropped
        return dropped


def _unmended_fields(*findings: Finding) -> set[str]:
    return {field for finding in findings if not finding.is_mended for field in finding.fields}
