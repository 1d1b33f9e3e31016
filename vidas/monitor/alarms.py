"""The alarms about a run's queries, size, failed requests and exceptions.

Alarms about fields come from `vidas.verify`. `vidas.monitor.verdict` decides which alarms stand.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vidas.documents.block_pages import has_in_scripts
from vidas.documents.json.paths import parse_path, rows_of
from vidas.documents.links import leads_through_pages
from vidas.documents.page import Page
from vidas.documents.query import Query
from vidas.documents.query_profile import QueryProfile
from vidas.monitor.baseline import KnownQuery, RunSize, count_subject, field_subject, query_subject
from vidas.monitor.exceptions import Fault, Raised
from vidas.monitor.lost_requests import loss_alarms
from vidas.monitor.pipelines import is_exported
from vidas.monitor.repairs import Repair
from vidas.monitor.sizes import empty_search, too_few
from vidas.monitor.summary import CallbackSummary, QuerySummary, RepairSummary, Traffic
from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.units import unit_alarm

#: The symptoms of a site that keeps the spider out, or sends it elsewhere.
ACCESS = frozenset({Symptom.BLOCKED, Symptom.UNREACHABLE, Symptom.REDIRECTED})
#: Those of items that go into the pipelines and do not come out.
PIPELINE = frozenset({Symptom.DROPPED, Symptom.FAILED})
#: With these, a run has not seen all that it should, so its silence on other things proves nothing.
PARTIAL = (
    ACCESS | PIPELINE | {Symptom.FEWER, Symptom.REPEATED, Symptom.RAISED, Symptom.FORM_CHANGED}
)

#: Trouble on this many more of the requests than usual is an alarm,
_MARGIN = 0.15
#: if it is on this many of them, or on this share. With no earlier run, it takes this share too.
_SEVERAL, _MOST = 3, 0.5
#: This many requests may still come in after a spider has decided to stop.
_IN_FLIGHT = 16
_REASONS = {
    Symptom.BLOCKED: "{} of {} requests were refused or met a block page",
    Symptom.UNREACHABLE: "{} of {} requests failed",
    Symptom.RAISED: "{} of {} requests ended in an exception in the spider",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """An alarm, with what it is about and what was done about it."""

    alarm: Alarm
    #: Names the field, query or count, the same from run to run.
    subject: str
    fields: tuple[str, ...] = ()
    #: For an alarm about a query.
    callback: str = ""
    query: Query | None = None
    source: str = ""
    is_pager: bool = False
    #: Whether the values that the query no longer finds are in a script of the page.
    is_in_script: bool = False
    repair: Repair | None = None
    #: Whether a repair was applied to every page affected.
    is_mended: bool = False
    #: What exceptions, or values that are still there, say about the pages.
    fault: Fault = Fault.CODE
    #: Whether it makes the spider send what the site cannot use, which explains being kept out.
    spoils_requests: bool = False

    @property
    def symptom(self) -> Symptom:
        """Return the alarm's symptom."""
        return self.alarm.symptom

    @property
    def is_after_spider(self) -> bool:
        """Return whether it is about what the pipelines did to the items."""
        return self.symptom in PIPELINE or is_exported(self.subject)

    def withdrawn(self, failure: str) -> Finding:
        """Return this finding as it is once its repair has failed its trial for this reason."""
        reason = f"{self.alarm.reason}; its repair was withdrawn, as {failure}"
        return replace(self, alarm=replace(self.alarm, reason=reason), is_mended=False)


def field_finding(kind: str, alarm: Alarm) -> Finding:
    """Return the finding for one of the verifier's alarms about a kind of item."""
    fields = (alarm.field,) if alarm.field else ()
    if is_exported(kind):
        alarm = replace(alarm, reason=f"after the pipelines {alarm.reason}")
    return Finding(alarm=alarm, subject=field_subject(kind, alarm.field), fields=fields)


class QueryAlarms:
    """Makes the alarms about one callback's queries."""

    def __init__(self, callback: str, seen: CallbackSummary, watched: Sequence[KnownQuery]) -> None:
        self.entries = {entry.query: entry for entry in seen.queries}
        self.known = {known.query: known for known in watched if known.query in self.entries}
        self._callback = callback
        self._seen = seen

    def repaired(self) -> Iterator[tuple[Finding, RepairSummary]]:
        """Yield a finding for each repair that this run needed, applied or not."""
        pages = self._seen.pages
        for use in filter(self._was_needed, self._seen.repairs):
            repair, entry = use.repair, self.entries[use.repair.query]
            missed = entry.different.count if repair.misread else entry.missing.count
            affected = min(pages, max(use.fitted + missed, use.made_from))
            is_applied = use.is_applied and repair.replacement is not None
            reason = self._reason(_verb(entry, repair), affected)
            if is_applied and missed:
                reason += f", of which {missed} passed before it was repaired"
            if repair.query.is_path and repair.evidence:
                reason += f"; {repair.evidence[0]}"
            alarm = Alarm(
                symptom=Symptom.MISREAD if repair.misread else Symptom.MOVED,
                reason=reason,
                share=affected / pages,
                after=repair.examples,
            )
            finding = self._finding(repair.query, alarm, repair, is_applied and not missed)
            failure = use.failure or ("" if use.is_applied else repair.doubt)
            yield finding.withdrawn(failure) if failure else finding, use

    def _was_needed(self, use: RepairSummary) -> bool:
        query = use.repair.query
        if query not in self.known:
            return False
        if use.fitted:
            return True
        # A query that the spider no longer runs needs no repair. But one under rows that were not
        # found had no chance to run, so the outermost broken query answers for it.
        broken = {other.repair.query for other in self._seen.repairs if other.made_from}
        outermost = self.entries[next(step for step in query.lineage if step in broken)]
        return bool(outermost.missing.count or outermost.lacking.count or outermost.different.count)

    def unrepaired(self, rejected: Iterable[Repair]) -> Iterator[Finding]:
        """Yield a finding for each query that failed with no repair. Alone, it may be harmless."""
        repaired = {use.repair.query for use in self._seen.repairs}
        refused = {repair.subject for repair in rejected if repair.replacement}
        suggestions = {repair.query: repair for repair in self._seen.suggestions}
        for query in self.known:
            entry, suggestion = self.entries[query], suggestions.get(query)
            if suggestion:
                why = f"a repair is only suggested, as {suggestion.doubt}"
            elif query in repaired or (entry.filled and not entry.missing.count):
                continue
            elif query_subject(self._callback, query) in refused:
                why = "no replacement but a rejected one is certain enough"
            else:
                why = "no replacement is certain enough"
            is_misread = suggestion is not None and suggestion.misread
            absent = entry.missing.count + entry.lacking.count
            if affected := entry.different.count if is_misread else absent:
                urls = entry.missing.urls or entry.lacking.urls or entry.different.urls
                alarm = Alarm(
                    symptom=Symptom.MISREAD if is_misread else Symptom.UNMATCHED,
                    reason=f"{self._reason(_verb(entry, suggestion), affected)}, and {why}",
                    share=affected / self._seen.pages,
                    after=tuple(Example("", url) for url in urls),
                )
                yield self._finding(query, alarm, suggestion)

    def changed_units(self) -> Iterator[Finding]:
        """Yield a finding for each query whose values are now in another unit or currency.

        The items do not show that if the spider keeps only the number.
        """
        for query, known in self.known.items():
            entry = self.entries[query]
            if known.fields and entry.taught:
                old, new = known.usual.records, entry.taught.usual.records
                changed = [text for key in new if new[key] != old.get(key) for text in new[key]]
                if alarm := unit_alarm(known.usual.values, changed, min(entry.filled, len(new))):
                    yield self._finding(query, alarm, None)

    def _is_in_script(self, known: KnownQuery) -> bool:
        if known.path:
            return False
        return any(
            has_in_scripts(page, known.usual.records.get(page.url) or known.usual.values)
            for page in self._reviewed
        )

    @cached_property
    def _reviewed(self) -> list[Page]:
        return [sample.page() for sample in self._seen.reviewed[:_SEVERAL]]

    def _reason(self, verb: str, affected: int) -> str:
        if self._seen.pages > 1:
            return f"{verb} on {affected} of {self._seen.pages} pages"
        return f"{verb} on the one page seen"

    def _finding(
        self, query: Query, alarm: Alarm, repair: Repair | None, is_mended: bool = False
    ) -> Finding:
        known = self.known[query]
        affected = [other for other in self.known.values() if query in other.query.lineage]
        # A query with others under it finds rows, whose values tell a reader nothing.
        before = _earlier_values(known.usual, alarm.after) if len(affected) == 1 else ()
        return Finding(
            alarm=replace(alarm, field=", ".join(known.fields), before=before),
            subject=query_subject(self._callback, query),
            fields=tuple(dict.fromkeys(field for other in affected for field in other.fields)),
            callback=self._callback,
            query=query,
            source=self.entries[query].source,
            is_pager=_is_pager(known, repair),
            is_in_script=alarm.symptom is Symptom.UNMATCHED and self._is_in_script(known),
            repair=repair,
            is_mended=is_mended,
            spoils_requests=known.may_post and repair is not None and not is_mended,
        )


def _verb(entry: QuerySummary, repair: Repair | None) -> str:
    if entry.query.is_path:
        is_proven = repair is not None and (repair.is_withdrawn or not repair.doubt)
        return f"is now {repair.replacement}" if repair and is_proven else entry.change or "is gone"
    return "reads something else" if repair and repair.misread else "finds nothing"


def _is_pager(known: KnownQuery, repair: Repair | None) -> bool:
    if known.path:  # A cursor that has been found again is a change of shape like any other.
        is_of_reply = not rows_of(parse_path(known.query.expression.text))
        return known.path.is_sent and is_of_reply and not (repair or known.fields)
    return known.usual.is_link and leads_through_pages(known.usual.records)


def _earlier_values(usual: QueryProfile, examples: Sequence[Example]) -> tuple[str, ...]:
    """Return what a query used to find: for the records of the `examples`, if it knows them."""
    values = usual.values
    same = [
        example.value if example.value in values else usual.records.get(example.url, ("",))[0]
        for example in examples
        if example.value in values or usual.records.get(example.url)
    ]
    return tuple(dict.fromkeys(list(filter(None, same)) or values))[:3]


def traffic_findings(
    traffic: Traffic,
    sizes: Mapping[str, Sequence[RunSize]],
    arguments: str,
    *,
    check_size: bool,
    may_differ: bool,
    was_stopped: bool,
    is_feed: bool,
    has_failing_query: bool,
) -> Iterator[Finding]:
    """Yield the findings about a run's size, its failed requests and its exceptions.

    `sizes` are those of earlier runs, by arguments. With none, a run is in trouble only if it is
    mostly errors. `may_differ` says that it may have covered other ground than they did,
    and `is_feed` that its records turn over.
    """
    earlier = sizes.get(arguments) or [size for runs in sizes.values() for size in runs]
    if not check_size:
        too_small = None
    elif arguments in sizes and not (may_differ and traffic.items):
        has_cause = has_failing_query or bool(traffic.size.failed or traffic.size.raised)
        too_small = too_few(traffic.kinds, earlier, is_feed=is_feed, has_cause=has_cause)
    else:
        too_small = None if traffic.items else empty_search(earlier, says_empty=traffic.says_empty)
    if too_small:
        if traffic.is_declared_empty:
            reason = f"{too_small.reason}, and the site says that it has nothing to list"
            too_small = replace(too_small, reason=reason)
        yield Finding(alarm=too_small, subject=count_subject(arguments))
    for alarm in loss_alarms(
        traffic.lost,
        traffic.size,
        earlier,
        is_comparable=check_size and arguments in sizes and not may_differ,
        is_too_small=too_small is not None,
        is_edited=may_differ,
    ):
        yield Finding(alarm=alarm, subject=alarm.symptom.value)
    # Refusals and other failures count together, under the symptom of the commoner.
    failure = max(Symptom.BLOCKED, Symptom.UNREACHABLE, key=lambda s: traffic.troubles[s].count)
    failed_before = [size.failed / max(1, size.requests) for size in earlier]
    raised_before = [size.raised / max(1, size.requests) for size in earlier]
    for symptom, number, shares_before in (
        (failure, traffic.size.failed, failed_before),
        (Symptom.RAISED, traffic.size.raised, raised_before),
    ):
        trouble = traffic.troubles[symptom]
        share = min(1.0, number / max(1, traffic.requests))
        excess = share - max(shares_before, default=_MOST - _MARGIN)
        is_widespread = excess >= _MARGIN and (number >= _SEVERAL or share >= _MOST)
        # One failure can end a chain of pages or make a spider give up.
        ended_the_run = was_stopped and traffic.requests - trouble.last_request < _IN_FLIGHT
        if is_widespread or (excess > 0 and (too_small or ended_the_run)):
            reason = _REASONS[symptom].format(number, traffic.requests)
            alarm = Alarm(symptom=symptom, reason=reason, share=share, after=(*trouble.examples,))
            finding = Finding(alarm=alarm, subject=symptom.value)
            is_explained = symptom is Symptom.RAISED and traffic.exceptions
            yield _explained(finding, traffic.exceptions.values()) if is_explained else finding


def _explained(finding: Finding, exceptions: Iterable[Raised]) -> Finding:
    """Return a finding about exceptions with the line and the changed text behind one of them."""
    raised = min(exceptions, key=lambda raised: raised.fault is Fault.CODE)
    alarm = finding.alarm
    reason = f"{alarm.reason}, at `{raised.code}`" if raised.code else alarm.reason
    if raised.before or raised.after:
        reason += f", with {raised.error}"
        before = (raised.before,) if raised.before else ()
        alarm = replace(alarm, before=before, after=(Example(raised.after, raised.url),))
    alarm = replace(alarm, reason=reason)
    return replace(finding, alarm=alarm, source=raised.source, fault=raised.fault)
