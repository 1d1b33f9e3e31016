"""A review: asking the repair engine about some suspect pages, and whether it has proof.

This is the slow part. It runs in a thread, on copies, and shares nothing with the crawl.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from parsel import Selector

from vidas.documents.arguments import hide
from vidas.documents.layout import Layout, marks
from vidas.documents.page import Page, is_xml
from vidas.documents.query import Expression, Query, scopes_of
from vidas.documents.usage import Usage, find_usage, lines_of
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.page import PageCheck
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Run
from vidas.repair.time_limit import ReviewStoppedError, stopping_when
from vidas.safety import scrub
from vidas.verify.alarm import Example

if TYPE_CHECKING:  # A healthy crawl never loads the engine.
    from vidas.repair.engine import Decision
    from vidas.repair.json.client_rendered import Answer
    from vidas.repair.target import RepairTarget

#: From this resemblance on, a page has the very layout that a repair was made for.
_SAME_LAYOUT = 0.6
_NEW_URLS = "the links have their old texts, but lead to a new form of URL"


@dataclass(frozen=True, slots=True, eq=False)
class PageCopy:
    """A checked page without its tree, which cannot be shared between threads."""

    number: int
    html: str
    url: str
    plan: Mapping[Query, Repair]
    #: The queries that had an anomaly on it.
    failed: frozenset[Query]

    @classmethod
    def of(cls, check: PageCheck) -> PageCopy:
        """Return a copy of a checked page."""
        page = check.page
        return cls(check.number, page.html, page.url, check.plan, frozenset(check.anomalies))

    @property
    def answers(self) -> dict[Query, Expression | None]:
        """What answers on this page for the queries that are repaired."""
        return {query: repair.replacement for query, repair in self.plan.items()}


@dataclass(frozen=True, slots=True)
class RepairResult:
    """The engine's decision on each query, and the repairs that follow, proven or not."""

    decisions: dict[Query, Decision]
    repairs: tuple[Repair, ...]
    #: Whether the review was stopped, and so decided nothing.
    was_stopped: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairJob:
    """All that one review needs."""

    callback: str
    run: Run
    queries: tuple[KnownQuery, ...]
    samples: Mapping[str, Sample]
    #: The pages to review, which all have the same plan.
    pages: tuple[PageCopy, ...]
    #: For each query, some pages of this run on which it works.
    working: Mapping[Query, tuple[PageCopy, ...]]
    suspects: frozenset[Query]
    #: The queries that an earlier review of this run approved, which are not to be emptied.
    approved: frozenset[Query]
    rejected: tuple[Repair, ...]
    #: The replacements of the callback's repairs that are in use.
    in_force: frozenset[Expression | None] = frozenset()

    def review(self, must_stop: Callable[[], bool] = bool) -> RepairResult:
        """Return the repairs that the pages call for, each with the doubt about it, if any.

        `must_stop` is asked again and again, and ends the review as soon as it returns True.
        """
        try:
            with stopping_when(must_stop):
                return self._review()
        except ReviewStoppedError:
            return RepairResult({}, (), was_stopped=True)

    def _review(self) -> RepairResult:
        from vidas.repair.engine import DecisionKind, decide_repairs
        from vidas.repair.json.client_rendered import answer_from_scripts
        from vidas.repair.proof import Proposal

        usage = find_usage(
            self.run.modules, lines_of({one.query: one.source for one in self.queries})
        )
        queries = [known.query for known in self.queries]
        dropped = [q for q in queries if usage.get(q.expression.text, Usage()).is_dropped]
        parse = cache(lambda copy: _without(dropped, Page(scrub(copy.html), copy.url)))
        sample = cache(lambda digest: _without(dropped, self.samples[digest].page()))
        pages, targets = [parse(copy) for copy in self.pages], self._targets(sample)
        working = [q for q, copies in self.working.items() if any(not c.plan for c in copies)]
        if answers := answer_from_scripts(targets, pages, usage, working):
            return self._result_of(answers, targets, pages)
        decisions = decide_repairs([t for t in targets.values() if not t.query.parent], pages)
        replacements = {
            query: decision.replacement
            for query, decision in decisions.items()
            if decision.outcome in (DecisionKind.REPLACE, DecisionKind.EMPTY)
        }
        renames = {query for query, decision in decisions.items() if decision.is_rename}
        proposal = Proposal(targets, replacements, pages, usage, renames)
        layout = cache(lambda old: Layout.between(old, pages))
        repairs: dict[Query, Repair] = {}
        for known in (known for known in self.queries if known.query in replacements):
            query = known.query
            above = (repairs[parent].doubt for parent in query.lineage if parent in repairs)
            decision = decisions[query]
            doubt = _NEW_URLS if decision.new_urls else next(filter(None, above), "")
            doubt = doubt or proposal.doubt_about(
                query,
                [(parse(copy), copy.answers) for copy in self.working[query]],
                has_repaired_layout=self._has_repaired_layout(query, pages[-1]),
            )
            doubt = doubt or decision.doubt
            repairs[query] = self._repair(known, decision, layout(targets[query].pages), doubt)
        return RepairResult(decisions, tuple(repairs.values()))

    def _result_of(
        self,
        answers: Mapping[Query, Answer],
        targets: Mapping[Query, RepairTarget],
        pages: Sequence[Page],
    ) -> RepairResult:
        """Return the repairs that answer from the scripts of client-rendered pages."""
        from vidas.repair.engine import Decision, DecisionKind

        decisions, repairs = {}, dict[Query, Repair]()
        for known in (known for known in self.queries if known.query in answers):
            query, answer = known.query, answers[known.query]
            is_new = answer.expression != targets[query].current
            decisions[query] = decision = Decision(
                DecisionKind.REPLACE if is_new else DecisionKind.KEEP,
                answer.expression if is_new else None,
                evidence=answer.evidence,
                cells=tuple((scope, tuple(hits)) for scope, hits in answer.cells),
            )
            if is_new:
                above = (repairs[step].doubt for step in query.lineage if step in repairs)
                layout = Layout.between(targets[query].pages, pages)
                repair = self._repair(known, decision, layout, max(above, default=""))
                doubt = repair.doubt or hide(answer.doubt)
                repairs[query] = replace(repair, confidence=answer.confidence, doubt=doubt)
        return RepairResult(decisions, tuple(repairs.values()))

    def _has_repaired_layout(self, query: Query, page: Page) -> bool:
        earlier = self.pages[-1].plan.get(query)
        return bool(earlier and earlier.layout.resemblance(marks(page)) >= _SAME_LAYOUT)

    def _targets(self, sample: Callable[[str], Page]) -> dict[Query, RepairTarget]:
        from vidas.repair.target import RepairTarget

        targets: dict[Query, RepairTarget] = {}
        for known in self.queries:
            query = known.query
            refused = [repair.replacement for repair in self.rejected if repair.query == query]
            targets[query] = RepairTarget(
                query,
                known.usual.with_repairs(self.in_force),
                pages=tuple(sample(digest) for digest in known.samples if digest in self.samples),
                current=self.pages[-1].answers.get(query, query.expression),
                is_suspect=query in self.suspects,
                fields=known.fields,
                rejected=frozenset([*refused, None] if query in self.approved else refused),
            )
            if query.parent:
                targets[query.parent].children.append(targets[query])
        return targets

    def _repair(self, known: KnownQuery, decision: Decision, layout: Layout, doubt: str) -> Repair:
        examples = [
            Example(hits[0].value, scope.page.url) for scope, hits in decision.cells if hits
        ]
        earlier = self.pages[-1].plan.get(known.query)
        return Repair(
            callback=self.callback,
            query=known.query,
            replacement=decision.replacement,
            misread=decision.misread or bool(earlier and earlier.misread),
            layout=layout,
            confidence=decision.confidence,
            evidence=tuple(map(hide, decision.evidence)),
            source=known.source,
            fields=known.fields,
            examples=tuple(examples[:3]),
            arguments=self.run.arguments,
            doubt=hide(doubt),
            single_hit=decision.single_hit,
            new_urls=decision.new_urls,
        )


def _without(dropped: Sequence[Query], page: Page) -> Page:
    """Return the page as the callback reads it: less what it drops from the tree."""
    for query in dropped:
        for _, element in scopes_of(query, [page]):
            if element.getparent() is not None:
                with suppress(ValueError):  # lxml cannot move a text with control characters.
                    Selector(root=element, type="xml" if is_xml(page.html) else "html").drop()
    return page
