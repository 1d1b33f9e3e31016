"""The alarms about one callback's queries."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from vidas.documents.links import LinkRule
from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.finding import Finding, query_subject
from vidas.monitor.repairs import Repair
from vidas.monitor.summary import CallbackSummary, RepairSummary
from vidas.verify.alarm import Alarm, Example, Symptom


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
