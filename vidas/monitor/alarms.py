"""The alarms that queries and traffic raise."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from vidas.documents.links import LinkRule
from vidas.documents.query import Query
from vidas.monitor.baseline import Count, KnownQuery
from vidas.monitor.repairs import Repair
from vidas.monitor.summary import CallbackSummary, RepairSummary, Traffic
from vidas.verify.alarm import Alarm, Example, Symptom

ACCESS = frozenset({Symptom.BLOCKED, Symptom.UNREACHABLE})
#: With these, a run has not seen all that it should, so its silence on other things proves nothing.
PARTIAL = ACCESS | {Symptom.FEWER, Symptom.REPEATED, Symptom.RAISED}


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    alarm: Alarm
    #: Names the field, query or count, the same from run to run.
    subject: str
    fields: tuple[str, ...] = ()
    #: For an alarm about a query.
    callback: str = ""
    query: Query | None = None
    source: str = ""
    is_pager: bool = False
    repair: Repair | None = None
    #: Whether a repair was applied to every page affected.
    is_mended: bool = False

    @property
    def symptom(self) -> Symptom:
        return self.alarm.symptom


def field_finding(kind: str, alarm: Alarm) -> Finding:
    return Finding(
        alarm=alarm,
        subject=field_subject(kind, alarm.field),
        fields=(alarm.field,) if alarm.field else (),
    )


def field_subject(kind: str, field: str) -> str:
    return f"field {kind}: {field}"


def query_subject(callback: str, query: Query) -> str:
    return f"query {callback}: {query}"


def count_subject(arguments: str) -> str:
    return f"count {arguments}"


class QueryFindings:
    def __init__(
        self, callback: str, account: CallbackSummary, watched: Sequence[KnownQuery]
    ) -> None:
        self.entries = account.by_query
        self.known = {known.query: known for known in watched if known.query in self.entries}
        self._callback = callback
        self._account = account

    def repaired(self) -> Iterator[tuple[Finding, RepairSummary]]:
        """One for each repair that this run needed, applied or not."""
        pages = self._account.pages
        for use in filter(self._was_needed, self._account.repairs):
            repair, entry = use.repair, self.entries[use.repair.query]
            missed = (entry.different if repair.misread else entry.missing).count
            affected = min(pages, max(use.fitted + missed, use.made_from))
            is_applied = use.is_applied and repair.replacement is not None
            reason = f"{_verb(repair)} on {self._share(affected)}"
            if is_applied and missed:
                reason += f", of which {missed} passed before it was repaired"
            symptom = Symptom.MISREAD if repair.misread else Symptom.MOVED
            alarm = Alarm(
                symptom=symptom, reason=reason, share=affected / pages, after=repair.examples
            )
            finding = replace(
                self._finding(repair.query, alarm),
                repair=repair,
                is_mended=is_applied and not missed,
            )
            failure = use.failure or ("" if use.is_applied else repair.doubt)
            yield withdrawn(finding, failure) if failure else finding, use

    def _was_needed(self, use: RepairSummary) -> bool:
        """A query that the spider no longer runs needs no repair. One under rows that were not found cannot run."""
        if use.repair.query not in self.known or use.fitted:
            return use.repair.query in self.known
        broken = {other.repair.query for other in self._account.repairs if other.made_from}
        outermost = self.entries[next(step for step in use.repair.query.lineage if step in broken)]
        return any(
            pages.count for pages in (outermost.missing, outermost.lacking, outermost.different)
        )

    def unmatched(self, rejected: Iterable[Repair]) -> Iterator[Finding]:
        """One for each query that found nothing where it should have, with no repair. Alone, that may be harmless."""
        explained = {use.repair.query for use in self._account.repairs}
        refused = {
            repair.query
            for repair in rejected
            if repair.callback == self._callback and repair.replacement
        }
        suggestions = {repair.query: repair for repair in self._account.suggestions}
        for query in self.known:
            entry, suggestion = self.entries[query], suggestions.get(query)
            absent = entry.missing.count + entry.lacking.count
            if suggestion:
                count = entry.different.count if suggestion.misread else absent
                why = f"a repair is only suggested, as {suggestion.doubt}"
            else:
                is_unusual = entry.missing.count or not entry.filled
                count = absent if is_unusual and query not in explained else 0
                besides = " but a rejected one" if query in refused else ""
                why = f"no replacement{besides} is certain enough"
            if count:
                urls = entry.missing.urls or entry.lacking.urls or entry.different.urls
                is_misread = suggestion is not None and suggestion.misread
                alarm = Alarm(
                    symptom=Symptom.MISREAD if is_misread else Symptom.UNMATCHED,
                    reason=f"{_verb(suggestion)} on {self._share(count)}, and {why}",
                    share=count / self._account.pages,
                    after=tuple(Example("", url) for url in urls),
                )
                yield replace(self._finding(query, alarm), repair=suggestion)

    def _share(self, count: int) -> str:
        return (
            f"{count} of {self._account.pages} pages"
            if self._account.pages > 1
            else "the one page seen"
        )

    def _finding(self, query: Query, alarm: Alarm) -> Finding:
        known = self.known[query]
        below = [other for other in self.known.values() if query in other.query.lineage]
        before = tuple(dict.fromkeys(known.usual.values))[:3] if len(below) == 1 else ()
        return Finding(
            alarm=replace(alarm, field=", ".join(known.fields), before=before),
            subject=query_subject(self._callback, query),
            fields=tuple(dict.fromkeys(field for other in below for field in other.fields)),
            callback=self._callback,
            query=query,
            source=self.entries[query].source,
            is_pager=known.usual.is_link and LinkRule(known.usual.values).is_paging,
        )


def withdrawn(finding: Finding, failure: str) -> Finding:
    """Return the finding of a repair that failed its trial for this reason."""
    reason = f"{finding.alarm.reason}; its repair was withdrawn, as {failure}"
    return replace(finding, alarm=replace(finding.alarm, reason=reason), is_mended=False)


def _verb(repair: Repair | None) -> str:
    return "reads something else" if repair and repair.misread else "finds nothing"


#: Below this many items, a run's size is luck.
_MIN_ITEMS = 8
#: Trouble on this many more of the requests than usual is an alarm.
_MARGIN = 0.15
#: This many requests may still come in after a spider has decided to stop.
_IN_FLIGHT = 16
_FIRST_RUNS, _LAST_RUNS, _ARGUMENTS_KEPT = 3, 7, 100
_REASONS = {
    Symptom.BLOCKED: "{} of {} requests were refused or met a wall",
    Symptom.UNREACHABLE: "{} of {} requests failed",
    Symptom.RAISED: "{} of {} requests ended in an exception in the spider",
}


def traffic_findings(
    traffic: Traffic,
    counts: Mapping[str, Sequence[Count]],
    arguments: str,
    *,
    check_size: bool,
    may_differ: bool,
    was_stopped: bool,
) -> Iterator[Finding]:
    """`counts` is empty on a first run, which is then in trouble only if it is mostly errors."""
    earlier = counts.get(arguments) or [count for runs in counts.values() for count in runs]
    compare = _shrinkage if arguments in counts and not may_differ else _collapse
    shrunk = compare(traffic, earlier) if check_size else None
    if shrunk:
        yield Finding(alarm=shrunk, subject=count_subject(arguments))
    now = traffic.count
    failure = max(
        Symptom.BLOCKED, Symptom.UNREACHABLE, key=lambda symptom: traffic.troubles[symptom].count
    )
    for symptom, number, usual in (
        (failure, now.failed, [count.failed / max(1, count.requests) for count in earlier]),
        (
            Symptom.RAISED,
            now.raised,
            [count.raised / max(1, count.requests) for count in earlier],
        ),
    ):
        share = min(1.0, number / max(1, now.requests))
        excess = share - max(usual, default=0.5 - _MARGIN)
        # One failure can end a chain of pages or make a spider give up, and then any excess explains that.
        is_last_straw = (
            was_stopped
            and number
            and traffic.requests - traffic.troubles[symptom].last_request < _IN_FLIGHT
        )
        if (excess >= _MARGIN and (number >= 3 or share >= 0.5)) or (
            (shrunk or is_last_straw) and excess > 0
        ):
            reason, examples = (
                _REASONS[symptom].format(number, now.requests),
                traffic.troubles[symptom].examples,
            )
            alarm = Alarm(symptom=symptom, reason=reason, share=share, after=tuple(examples))
            yield Finding(alarm=alarm, subject=symptom.value)


def _shrinkage(traffic: Traffic, runs: Sequence[Count]) -> Alarm | None:
    """Against earlier runs of the same crawl, in all and for each kind of item."""
    kinds = dict.fromkeys(kind for count in runs for kind in count.items)
    series = [("items", traffic.items, [sum(count.items.values()) for count in runs])]
    series += [
        (f"{k!r} items", traffic.kinds.get(k, 0), [c.items.get(k, 0) for c in runs]) for k in kinds
    ]
    for what, now, sizes in series:
        # The first runs are never forgotten, so that a crawl cannot dwindle unnoticed.
        first, recent = min(sizes[:_FIRST_RUNS]), median(sizes)
        if (
            recent >= _MIN_ITEMS and now < min(0.6 * recent, 0.8 * min(sizes))
        ) or now < first / 2 >= _MIN_ITEMS:
            return _fewer(what, now, max(first, recent))
    return None


def _collapse(traffic: Traffic, runs: Sequence[Count]) -> Alarm | None:
    """Against runs that may have covered other ground, only nothing at all is too little."""
    sizes = [sum(count.items.values()) for count in runs]
    is_collapse = not traffic.items and sizes and all(sizes) and median(sizes) >= _MIN_ITEMS
    return _fewer("items", 0, median(sizes)) if is_collapse else None


def _fewer(what: str, now: int, usual: float) -> Alarm:
    reason = f"the run gave {now} {what}, where {usual:.0f} are usual"
    return Alarm(symptom=Symptom.FEWER, reason=reason, share=1 - now / usual)
