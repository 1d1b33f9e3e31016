"""A review of changed JSON documents. Like one of pages, it runs in a thread, on copies."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vidas.documents.json.moves import Move
from vidas.documents.json.paths import collect, is_under, keys_in
from vidas.documents.json.text import Document, TooComplexError
from vidas.documents.layout import Layout
from vidas.documents.query import Expression, Query
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.json.checker import ShapeChecker
from vidas.monitor.json.paths import (
    document_of,
    is_of_scripts,
    move_of,
    path_of,
    query_for,
    texts_of,
)
from vidas.monitor.json.spider_code import SpiderCode
from vidas.monitor.repairs import Repair, RepairKind
from vidas.monitor.run import Run
from vidas.verify.alarm import Example

if TYPE_CHECKING:  # A healthy crawl never loads the engine.
    from vidas.repair.json.proof import Use


@dataclass(frozen=True, slots=True, eq=False)
class Suspect:
    """A redacted copy of a document in which known paths fail."""

    number: int
    document: Document
    #: The document's text, or the page that has it in its scripts.
    text: str
    failed: frozenset[Query]


@dataclass(frozen=True, slots=True, kw_only=True)
class JsonReview:
    """All that one review needs."""

    callback: str
    run: Run
    known: Mapping[Query, KnownQuery]
    samples: Mapping[str, Sample]
    suspects: tuple[Suspect, ...]
    #: The paths that are as usual in other documents of this run.
    working: frozenset[Query]
    rejected: tuple[Repair, ...]

    @property
    def failed(self) -> frozenset[Query]:
        """The paths that fail in any of the documents."""
        return frozenset[Query]().union(*(suspect.failed for suspect in self.suspects))

    def review(self, must_stop: Callable[[], bool] = bool) -> tuple[Repair, ...]:
        """Return the repairs that the documents call for, each with the doubt about it, if any.

        It ends as soon as `must_stop` returns True.
        """
        from vidas.repair.time_limit import ReviewStoppedError, stopping_when

        repairs: dict[Query, Repair] = {}
        with suppress(TooComplexError, ReviewStoppedError), stopping_when(must_stop):
            for repair in self._repairs():
                repairs.setdefault(repair.query, repair)
        return tuple(repairs.values())

    def _repairs(self) -> Iterator[Repair]:
        from vidas.repair.json.engine import find_moves
        from vidas.repair.json.proof import Proof

        wanted = {path_of(query): self._is_expected(known) for query, known in self.known.items()}
        new = [suspect.document for suspect in self.suspects]
        rejected = [move_of(repair) for repair in self.rejected]
        failed = [known for query, known in self.known.items() if query in self.failed]
        # A path that has failed for a while keeps its samples, while the others get newer ones.
        for digests in dict.fromkeys(known.samples for known in failed):
            own = {known.query for known in failed if known.samples == digests}
            above = {step for query in own for step in query.lineage}
            old = [document_of(self.samples[each]) for each in digests if each in self.samples]
            in_scripts = is_of_scripts(self.callback)
            proposals = find_moves(wanted, old, new, rejected, has_fixed_keys=in_scripts)
            proof, doubts = Proof(proposals, old, new), dict[Query, str]()
            for proposal in proposals:
                query = query_for(proposal.move.old)
                if query in self.known and (query in above or own.intersection(query.lineage)):
                    doubts[query] = (
                        next(filter(None, map(doubts.get, query.lineage)), "")
                        or self._doubt(proposal.move)
                        or proof.doubt_about(proposal, self._use_of(query))
                    )
                    yield repair_for(
                        self.callback,
                        self.known[query],
                        proposal.move,
                        new,
                        confidence=proposal.confidence,
                        evidence=proposal.evidence,
                        arguments=self.run.arguments,
                        doubt=doubts[query],
                    )

    def _is_expected(self, known: KnownQuery) -> bool:
        if known.path and known.path.is_sent and known.usual.fill_rate >= 0.5:
            return True  # A cursor may be left out of the last reply, and is in every other.
        return known.usual.is_required and known.query not in self.working

    @property
    def _code(self) -> SpiderCode:
        return SpiderCode(self.callback, self.run)

    def _use_of(self, query: Query) -> Use:
        from vidas.repair.json.proof import Use

        def is_named(query: Query) -> bool:
            return all(map(code.looks_up, keys_in(path_of(query))[-1:]))

        code, members = self._code, [each for each in self.known if query in each.lineage[:-1]]
        failed = self.failed.intersection([*query.lineage, *members])
        is_script = is_of_scripts(self.callback) and len(query.lineage) == 2
        return Use(
            works_elsewhere=bool(failed) and failed <= self.working,
            is_only_tested=not members and code.only_tests(self.known[query]),
            is_named=is_script or is_named(query),
            is_passed_over=any(map(is_named, members))
            and not all(map(code.mentions, keys_in(path_of(query))[-1:])),
        )

    def _doubt(self, move: Move) -> str:
        """Return what the spider's code and the rule for links have against a move."""
        checker = ShapeChecker(list(self.known.values()))
        if self._code.has_fallback(move):
            return "the spider itself looks there"
        paths = (path_of(query) for query, known in self.known.items() if known.usual.is_link)
        for path in (path for path in paths if is_under(path, move.old)):
            for url, value in (suspect.document for suspect in self.suspects):
                links = texts_of(collect([value], (*move.new, *path[len(move.old) :]))[:20])
                if links and not any(checker.allows(path, link, url) for link in links):
                    return "its links are unlike those that the spider used to follow"
        return ""


def values_of(move: Move, document: Document, most: int) -> list[str]:
    """Return the first plain values that a move gives in a document."""
    found = [value for value in collect([document.value], move.new) if value is not None][:most]
    return texts_of(map(move.conversion.apply, found) if move.conversion else found)


def repair_for(
    callback: str,
    known: KnownQuery,
    move: Move,
    documents: list[Document],
    *,
    confidence: float,
    evidence: tuple[str, ...],
    arguments: str | None,
    doubt: str = "",
) -> Repair:
    """Return the repair that makes a move, with examples from the changed `documents`."""
    examples = [Example(text, each.url) for each in documents for text in values_of(move, each, 3)]
    return Repair(
        kind=RepairKind.PATH,
        callback=callback,
        query=known.query,
        replacement=Expression("json", move.source),
        misread=False,
        layout=Layout(),
        confidence=confidence,
        evidence=evidence,
        source=known.source,
        fields=known.fields,
        examples=tuple(examples[:3]),
        arguments=arguments,
        doubt=doubt,
    )
