"""Asking the repair engine about some odd pages. This is the slow part, and shares nothing with the crawl."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from vidas.documents.arguments import hide
from vidas.documents.layout import Layout, marks
from vidas.documents.page import Page
from vidas.documents.query import Query, scopes_of
from vidas.documents.usage import Usage, find_usage
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.page import Visit
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Run
from vidas.safety import scrub
from vidas.verify.alarm import Example

if TYPE_CHECKING:  # A healthy crawl never loads the engine.
    from vidas.repair.engine import Decision
    from vidas.repair.target import RepairTarget

#: From this resemblance on, a page has the very layout that a repair was made for.
_SAME_LAYOUT = 0.6


@dataclass(frozen=True, slots=True, eq=False)
class PageCopy:
    """A checked page without its tree, which a review parses anew in its own thread."""

    html: str
    url: str
    plan: dict[Query, Repair]
    odd: frozenset[Query]

    @classmethod
    def of(cls, visit: Visit) -> PageCopy:
        """Return a copy of the visit's page."""
        return cls(visit.page.html, visit.page.url, visit.plan, frozenset(visit.odd))


@dataclass(frozen=True, slots=True)
class Result:
    decisions: dict[Query, Decision]
    repairs: tuple[Repair, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairJob:
    callback: str
    run_facts: Run
    queries: tuple[KnownQuery, ...]
    samples: Mapping[str, Sample]
    #: Each page's HTML and address. They are parsed anew, as trees cannot be shared between threads.
    pages: tuple[tuple[str, str], ...]
    #: For each query, some pages of this run on which it works.
    working: Mapping[Query, tuple[PageCopy, ...]]
    plan: Mapping[Query, Repair]
    suspects: frozenset[Query]
    #: The queries that an earlier review of this run approved, which are not to be emptied.
    approved: frozenset[Query]
    rejected: tuple[Repair, ...]

    def run(self) -> Result:
        from vidas.repair.engine import DecisionKind, decide_repairs
        from vidas.repair.proof import Proposal

        usage = find_usage(self.run_facts.modules)
        dropped = [
            known.query
            for known in self.queries
            if usage.get(known.query.expression.text, Usage()).is_dropped
        ]
        pages = [_without(dropped, Page(scrub(html), url)) for html, url in self.pages]
        targets = self._targets(dropped)
        outermost = [target for target in targets.values() if target.query.parent is None]
        decisions = decide_repairs(outermost, pages)
        changed = {
            query: decision.replacement
            for query, decision in decisions.items()
            if decision.outcome in (DecisionKind.REPLACE, DecisionKind.EMPTY)
        }
        proposal = Proposal(targets, changed, pages, usage)
        parse = cache(lambda copy: _without(dropped, Page(scrub(copy.html), copy.url)))
        layout = cache(lambda old: Layout.between(old, pages))
        repairs: dict[Query, Repair] = {}
        for known in self.queries:
            if (query := known.query) not in changed:
                continue
            working = [
                (parse(copy), {q: repair.replacement for q, repair in copy.plan.items()})
                for copy in self.working[query]
            ]
            inherited = (repairs[above].doubt for above in query.lineage if above in repairs)
            doubt = next(filter(None, inherited), "") or proposal.doubt_about(
                query, working, has_repaired_layout=self._has_repaired_layout(query, pages)
            )
            repairs[query] = self._repair(
                known, decisions[query], layout(targets[query].pages), doubt
            )
        return Result(decisions, tuple(repairs.values()))

    def _has_repaired_layout(self, query: Query, pages: Sequence[Page]) -> bool:
        earlier = self.plan.get(query)
        return bool(earlier and earlier.layout.resemblance(marks(pages[-1])) >= _SAME_LAYOUT)

    def _targets(self, dropped: Sequence[Query]) -> dict[Query, RepairTarget]:
        from vidas.repair.target import RepairTarget

        page = cache(lambda digest: _without(dropped, self.samples[digest].page()))
        targets: dict[Query, RepairTarget] = {}
        for known in self.queries:
            query = known.query
            refused = [repair.replacement for repair in self.rejected if repair.query == query]
            targets[query] = RepairTarget(
                query,
                known.usual,
                pages=tuple(page(digest) for digest in known.samples if digest in self.samples),
                current=self.plan[query].replacement if query in self.plan else query.expression,
                is_suspect=query in self.suspects,
                fields=known.fields,
                rejected=frozenset([*refused, None] if query in self.approved else refused),
            )
            if query.parent:
                targets[query.parent].children.append(targets[query])
        return targets

    def _repair(self, known: KnownQuery, decision: Decision, layout: Layout, doubt: str) -> Repair:
        examples = (
            Example(hits[0].value, scope.page.url) for scope, hits in decision.cells if hits
        )
        earlier = self.plan.get(known.query)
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
            examples=tuple(examples)[:3],
            arguments=self.run_facts.arguments,
            doubt=hide(doubt),
        )


def _without(dropped: Sequence[Query], page: Page) -> Page:
    """Return the page as the callback reads it: less what it drops from the tree."""
    for query in dropped:
        for _, element in scopes_of(query, [page]):
            if element.getparent() is not None:
                with suppress(ValueError):  # lxml cannot move a text with control characters.
                    element.drop_tree()
    return page
