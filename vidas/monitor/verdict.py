"""Deciding whether a run is broken: which of its alarms stand, and the verdict that follows."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from vidas.documents.query import Query
from vidas.monitor.alarms import PARTIAL, Finding, QueryAlarms, field_finding, traffic_findings
from vidas.monitor.baseline import Baseline, count_subject
from vidas.monitor.edits import Edit
from vidas.monitor.exceptions import Fault
from vidas.monitor.forms.alarms import FormAlarms
from vidas.monitor.pipelines import is_exported, pipeline_alarms
from vidas.monitor.repaired_items import damage_beside_repair
from vidas.monitor.run import Ending, Run, SiteState, Verdict
from vidas.monitor.sizes import has_new_records, trusted
from vidas.monitor.summary import SiteSummary
from vidas.verify.alarm import Symptom
from vidas.verify.profile import Profile

#: An optional field is gone if it is in none of this many items, and used to be in this share.
_MANY_ITEMS, _USUALLY_FILLED = 20, 0.6
#: A query that fails on fewer of its pages than this may only have met some unusual ones.
_COMMON = 0.3
#: A list of up to this many rows may be empty one day.
_FEW_HITS = 5
#: A pager that is on this share of its pages leads through four or more. Fewer may shrink to one.
_LONG_CHAIN = 0.75
#: This many of a field's earlier values, each at least this long, are not in a reply by chance.
_STILL_THERE, _TELLING_LENGTH = 5, 4
#: What a wrong repair does to a field. If its values are only in a new format, or some are missing,
#: the run is broken but the repair stays.
_MISTAKEN = frozenset(
    {Symptom.SWAPPED, Symptom.STUCK, Symptom.GLUED, Symptom.MARKUP, Symptom.DOUBLED}
)


class Assessment:
    """Weighs what a run saw of one site against the site's baseline.

    `reported` holds the subjects and fields of the open incidents. An edit of the spider excuses
    a change, but not damage that was reported before it.
    """

    def __init__(
        self,
        summary: SiteSummary,
        state: SiteState,
        run: Run,
        ending: Ending,
        reported: Collection[str],
    ) -> None:
        self.summary, self.state, self.run, self.ending = summary, state, run, ending
        self.baseline = state.baseline or Baseline()
        fields = (path for seen in summary.kinds.values() for path in seen.profile.fields)
        self.edit = state.edit(run, fields)
        self.is_edited = bool(self.edit)
        self.has_new_pipelines = run.pipelines != self.baseline.pipelines
        #: The fields that changed on the site, whatever the user did to their queries.
        self._changed_on_site = {
            f for seen in summary.callbacks.values() for f in seen.changed_fields
        }
        self._reported = reported
        self._yielded = {k: seen for k, seen in summary.kinds.items() if not is_exported(k)}
        self._callbacks = {
            name: QueryAlarms(name, seen, run.watched(self.baseline.queries.get(name, ())))
            for name, seen in summary.callbacks.items()
        }
        callbacks = self._callbacks.values()
        needed = [pair for callback in callbacks for pair in callback.repaired()]
        unrepaired = [f for callback in callbacks for f in callback.unrepaired(state.rejected)]
        #: The repairs that this run needed.
        self.repairs = {use.repair: use for _, use in needed}
        #: The repairs that failed their trial in this run, each with the reason.
        self.withdrawn = {use.repair: use.failure for _, use in needed if use.failure}
        #: By kind of item, the fields that the user's edit changed.
        self.edited_fields: dict[str, set[str]] = {}
        repaired = [
            self._withdraw_if_mistaken(finding)
            for finding, use in needed
            if not (use.repair in state.accepted and use.is_applied)
        ]
        #: The alarms that stand.
        self.findings = self._weigh(repaired, unrepaired)
        self.findings += self._unit_findings()
        self.findings += self._findings_beside_repair()
        forms = FormAlarms(summary.forms, self.findings, state.accepted)
        self.findings = forms.findings() + self.findings
        self.repairs |= {use.repair: use for use in forms.repairs()}
        #: The changes of submitted forms that seem to have done no harm.
        self.harmless_changes = forms.harmless
        #: The queries that failed, with too little else to make that an alarm.
        self.unconfirmed = [finding for finding in unrepaired if finding not in self.findings]
        self.symptoms = {finding.symptom for finding in self.findings}
        #: Whether every finding, if there is any, was put right in this run.
        self.is_mended = all(finding.is_mended for finding in self.findings)
        #: Whether the run saw all that it should have.
        self.is_complete = ending is Ending.FINISHED and not self.symptoms & PARTIAL

    @property
    def verdict(self) -> Verdict:
        """Return the run's verdict on this site."""
        if not self.is_mended:
            return Verdict.BROKEN
        if self.ending is Ending.INTERRUPTED:
            return Verdict.UNFINISHED
        if self.findings:
            return Verdict.REPAIRED
        return Verdict.HEALTHY if self.state.baseline else Verdict.LEARNING

    @property
    def may_blame_edit(self) -> bool:
        """Return whether the user's edit could have caused any of the findings."""
        for finding in self.findings:
            fields = set(finding.fields) - self._changed_on_site
            if any(map(self.edit.touches, fields if finding.fields else [""])):
                return True
        return self.is_edited and Symptom.RAISED in self.symptoms

    def _withdraw_if_mistaken(self, finding: Finding) -> Finding:
        """Withdraw an applied repair if the verifier has an alarm on the values that it gave."""
        if not (finding.is_mended and finding.repair):
            return finding
        for alarm in (alarm for seen in self._yielded.values() for alarm in seen.alarms):
            is_own = alarm.field in finding.repair.fields and not self.edit.touches(alarm.field)
            if is_own and alarm.symptom in _MISTAKEN:
                self.withdrawn[finding.repair] = f"{alarm.field} {alarm.reason}"
                return finding.withdrawn(self.withdrawn[finding.repair])
        return finding

    def _weigh(self, repaired: list[Finding], unrepaired: list[Finding]) -> list[Finding]:
        """Return the findings about queries, traffic and fields that stand."""
        common = [f for f in unrepaired if f.alarm.share >= _COMMON and not self._is_last_page(f)]
        of_traffic = self._traffic_findings(has_failing_query=bool(common))
        of_fields = self._field_findings(blamed=_unmended_fields(repaired + common))
        of_schema = self._schema_findings()
        alarmed = {field for finding in of_fields + of_schema for field in finding.fields}
        redesigned = {finding.callback for finding in repaired}
        # A query that finds nothing matters only if it shows: the spider may have a fallback.
        lost = [
            finding
            for finding in common
            if alarmed.intersection(finding.fields)
            or (of_traffic and finding.symptom is Symptom.UNMATCHED)
            or self._is_plain_loss(finding, is_redesigned=finding.callback in redesigned)
        ]
        if of_traffic and self.summary.traffic.is_declared_empty:
            lost = []  # The markup may well be as it was.
        explained = _unmended_fields(repaired + lost)
        # The verifier's alarm may have come late in the run. What it led to is still suggested.
        late = [f for f in unrepaired if f.repair and f not in common and alarmed & set(f.fields)]
        unexplained = [finding for finding in of_fields if explained.isdisjoint(finding.fields)]
        of_pipelines = self._loss_findings() + self._export_findings(explained | alarmed)
        return repaired + lost + late + of_traffic + unexplained + of_schema + of_pipelines

    def _is_last_page(self, finding: Finding) -> bool:
        """Return whether a pager is missing because a live feed did not fill its first page."""
        if not (finding.is_pager and self.is_feed) or finding.repair:
            return False
        known = self._callbacks[finding.callback].known.values()
        parents = {other.query.parent for other in known}
        lists = (k for k in known if k.query in parents or (k.usual.is_link and not k.query.parent))
        page_size = max((k.usual.most_hits for k in lists if k.query != finding.query), default=0)
        return 0 < self.summary.traffic.items < page_size

    def _findings_beside_repair(self) -> list[Finding]:
        """Return what keeps a run from being called repaired, however few its items are."""
        if self.is_edited or not self.findings or not all(f.is_mended for f in self.findings):
            return []
        return [
            field_finding(kind, alarm)
            for kind, seen in self._yielded.items()
            if kind in self.baseline.profiles
            for alarm in damage_beside_repair(self.baseline.profiles[kind], seen.profile)
            if not self.run.ignores(alarm.field)
        ]

    def _unit_findings(self) -> list[Finding]:
        """Return the findings about units on the pages, for the fields that have no other."""
        # Other arguments, or an edit, may ask for another country.
        if self.is_edited or list(self.baseline.counts)[-1:] != [self.run.arguments]:
            return []
        alarmed = {field for finding in self.findings for field in finding.fields}
        findings = (f for callback in self._callbacks.values() for f in callback.changed_units())
        return [finding for finding in findings if alarmed.isdisjoint(finding.fields)]

    def _traffic_findings(self, *, has_failing_query: bool) -> list[Finding]:
        was_reported = count_subject(self.run.arguments) in self._reported
        is_suspect = has_failing_query or self._has_dead_query or was_reported
        findings = traffic_findings(
            self.summary.traffic,
            self.baseline.counts,
            self.run.arguments,
            check_size=self.run.check_counts and self.ending is Ending.FINISHED,
            # An edit may well narrow the crawl, as new arguments may.
            may_differ=self.edit.is_general and not is_suspect,
            was_stopped=self.ending is Ending.STOPPED,
            is_feed=self.is_feed,
            has_failing_query=has_failing_query,
        )
        return list(findings)

    @cached_property
    def is_feed(self) -> bool:
        """Return whether most of the run's items are of kinds whose records turn over."""
        old = self.baseline.profiles
        new_items = sum(
            seen.items
            for kind, seen in self._yielded.items()
            if kind in old and has_new_records(old[kind], seen.profile)
        )
        return new_items > self.summary.traffic.items / 2

    def _field_findings(self, blamed: set[str]) -> list[Finding]:
        """Return the verifier's findings, and set aside the fields that an edit explains.

        The `blamed` fields have a failing query, so the edit does not explain them.
        """
        findings, known_damage = [], self._changed_on_site.union(self._reported)
        for kind, seen in self._yielded.items():
            for alarm in seen.alarms:
                # An item loader leaves out the key of a field whose query finds nothing.
                is_absent = alarm.symptom is Symptom.ABSENT
                is_damage = self._has_dead_query if is_absent else alarm.field in known_damage
                if self.edit.explains(alarm) and not is_damage and alarm.field not in blamed:
                    self.edited_fields.setdefault(kind, set()).add(alarm.field)
                else:
                    findings.append(self._with_whereabouts(kind, field_finding(kind, alarm)))
        return findings

    def _with_whereabouts(self, kind: str, finding: Finding) -> Finding:
        """Say so if an empty field's values are still in replies that no query reads."""
        known = self.baseline.profiles.get(kind, Profile()).fields.get(finding.alarm.field)
        if known is None or finding.symptom not in (Symptom.EMPTY, Symptom.ABSENT):
            return finding
        values = {values[0] for values in known.origin.sample if len(values[0]) >= _TELLING_LENGTH}
        if sum(any(value in reply for reply in self._replies) for value in values) < _STILL_THERE:
            return finding
        reason = f"{finding.alarm.reason}, and its values are still in the site's replies"
        return replace(finding, alarm=replace(finding.alarm, reason=reason), fault=Fault.STRUCTURE)

    @cached_property
    def _replies(self) -> list[str]:
        return [reply.page().html for reply in self.summary.replies.values()]

    def _schema_findings(self) -> list[Finding]:
        return [
            Finding(alarm=alarm, subject=subject, fields=(alarm.field,) if alarm.field else ())
            for subject, alarm in self.summary.violations.alarms()
        ]

    def _loss_findings(self) -> list[Finding]:
        """Return the findings about items that the pipelines dropped or failed on."""
        traffic, sizes = self.summary.traffic, self.baseline.counts
        is_edited = self.has_new_pipelines or self.edit.is_general
        may_differ = is_edited and Symptom.DROPPED not in self._reported
        alarms = pipeline_alarms(
            traffic.pipelines,
            traffic.size,
            trusted(sizes.get(self.run.arguments) or [s for runs in sizes.values() for s in runs]),
            check_drops=self.run.check_counts,
            is_comparable=self.run.arguments in sizes and not may_differ,
            has_feed=self.run.has_feed,
        )
        return [Finding(alarm=one, subject=one.symptom.value, source=line) for one, line in alarms]

    def _export_findings(self, explained: set[str]) -> list[Finding]:
        """Return the verifier's findings after the pipelines, but for the `explained` fields."""
        # Any field may be computed from one that was edited.
        edit = Edit(is_general=self.has_new_pipelines or bool(self.edited_fields))
        findings = []
        for kind in filter(is_exported, self.summary.kinds):
            for alarm in self.summary.kinds[kind].alarms:
                if not alarm.field or alarm.field in explained:
                    continue
                is_meant = edit.explains(alarm) or self.edit.explains(alarm)
                if is_meant and alarm.field not in self._reported:
                    self.edited_fields.setdefault(kind, set()).add(alarm.field)
                else:
                    findings.append(field_finding(kind, alarm))
        return findings

    @cached_property
    def _has_dead_query(self) -> bool:
        """Return whether a new query never finds anything, which is how a typing slip looks."""
        known = {(name, k.query) for name, its in self.baseline.queries.items() for k in its}
        return any(
            (name, entry.query) not in known and entry.scopes and not entry.filled
            for name, seen in self.summary.callbacks.items()
            for entry in seen.queries
        )

    def _is_plain_loss(self, finding: Finding, *, is_redesigned: bool) -> bool:
        """Return whether a query that found nothing in the whole run is an alarm by itself."""
        assert finding.query
        callback, items = self._callbacks[finding.callback], self.summary.traffic.items
        usual = callback.known[finding.query].usual
        if callback.entries[finding.query].filled:
            return False
        if finding.is_pager:
            was_on_these_pages = all(usual.records.get(page.url) for page in finding.alarm.after)
            return was_on_these_pages and usual.fill_rate >= _LONG_CHAIN
        # No field shows the loss of a query that the spider only tests, or whose text it parses.
        if is_redesigned and usual.is_required and not finding.fields:
            return True
        if not items:
            return usual.is_required and usual.hits > _FEW_HITS * usual.filled
        is_usual = usual.fill_rate >= _USUALLY_FILLED and items >= _MANY_ITEMS
        is_field_empty = finding.alarm.field and self.summary.filled.isdisjoint(finding.fields)
        return bool(is_field_empty and (usual.is_required or is_usual))

    @cached_property
    def dropped(self) -> dict[str, set[Query]]:
        """Return the queries that the spider no longer runs, for each callback that can tell.

        Those are the callbacks that ran, and after an edit those that are gone.
        """
        dropped = {}
        if self.edit.is_general and self.is_complete:
            dropped = {name: {k.query for k in its} for name, its in self.baseline.queries.items()}
        troubled = {finding.callback for finding in self.findings if not finding.is_mended}
        for name, seen in self.summary.callbacks.items():
            # Otherwise a query may have been skipped because another one broke.
            is_certain = self.is_edited or (self.is_complete and name not in troubled)
            dropped[name] = seen.unused_queries() if is_certain and not seen.raised else set()
        return dropped


def _unmended_fields(findings: Iterable[Finding]) -> set[str]:
    return {field for finding in findings if not finding.is_mended for field in finding.fields}
