"""Asking the repair engine about some odd pages. This is the slow part, and shares nothing with the crawl."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from vidas.documents.arguments import hide
from vidas.documents.layout import Layout
from vidas.documents.page import Page
from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.repairs import Repair
from vidas.safety import scrub
from vidas.verify.alarm import Example

if TYPE_CHECKING:  # A healthy crawl never loads the engine.
    from vidas.repair.engine import Decision
    from vidas.repair.target import Target


@dataclass(frozen=True, slots=True)
class Result:
    decisions: dict[Query, Decision]
    repairs: tuple[Repair, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    callback: str
    arguments: str
    queries: tuple[KnownQuery, ...]
    samples: Mapping[str, Sample]
    #: Each page's HTML and address. They are parsed anew, as trees cannot be shared between threads.
    pages: tuple[tuple[str, str], ...]
    plan: Mapping[Query, Repair]
    suspects: frozenset[Query]
    #: The queries that an earlier review of this run approved, which are not to be emptied.
    approved: frozenset[Query]
    rejected: tuple[Repair, ...]

    def run(self) -> Result:
        from vidas.repair.engine import Outcome, mend

        pages = [Page(scrub(html), url) for html, url in self.pages]
        targets = self._targets()
        decisions = mend(
            [target for target in targets.values() if target.query.parent is None], pages
        )
        layout = cache(lambda old: Layout.between(old, pages))
        repairs = [
            self._repair(known, decision, layout(targets[known.query].pages))
            for known in self.queries
            if (decision := decisions.get(known.query))
            and decision.outcome in (Outcome.MENDED, Outcome.EMPTIED)
        ]
        return Result(decisions, tuple(repairs))

    def _targets(self) -> dict[Query, Target]:
        from vidas.repair.target import Target

        page = cache(lambda digest: self.samples[digest].page())
        targets: dict[Query, Target] = {}
        for known in self.queries:
            query = known.query
            refused = [repair.replacement for repair in self.rejected if repair.query == query]
            targets[query] = Target(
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

    def _repair(self, known: KnownQuery, decision: Decision, layout: Layout) -> Repair:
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
            arguments=self.arguments,
        )
