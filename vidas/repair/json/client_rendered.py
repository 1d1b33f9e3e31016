"""Answering a callback's queries from the scripts of pages that are now drawn in the browser.

A page that only hides one value may be sold out, whatever its JSON-LD still says. So this is done
only for pages that have lost all the markup that the callback reads, and show no record.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from vidas.documents.json.from_script import NAME, scripts_of
from vidas.documents.json.moves import Move
from vidas.documents.json.paths import Path, format_path, parent_of
from vidas.documents.json.tables import Table
from vidas.documents.json.text import Document, TooComplexError
from vidas.documents.page import Hit, Page, Scope, lineage
from vidas.documents.query import Expression, Query, scopes_of
from vidas.documents.query_profile import Cells
from vidas.documents.usage import Usage
from vidas.documents.xpath import literal
from vidas.repair.json.proof import NOTICE
from vidas.repair.json.sources import Records, Source, Wanted
from vidas.repair.target import RepairTarget
from vidas.words import quoted

#: A page with more new text than this still shows something.
_MAX_NEW_TEXT = 300
_WAITING = re.compile(r"load|laden|charg|carg|carreg|caric|javascript|wait|^\W*$", re.IGNORECASE)
_MAX_LISTS = 50
_BY_RECORDS, _BY_NAME = 0.95, 0.7


@dataclass(frozen=True, slots=True)
class Answer:
    """What stands in for a query, with what it finds."""

    expression: Expression
    cells: Cells
    evidence: tuple[str, ...]
    confidence: float = _BY_RECORDS
    #: Why it may only be suggested, if so.
    doubt: str = ""


def answer_from_scripts(
    targets: Mapping[Query, RepairTarget],
    pages: Sequence[Page],
    usage: Mapping[str, Usage],
    working: Collection[Query],
) -> dict[Query, Answer]:
    """Return the answers for client-rendered pages, and none for others.

    `working` are the queries that other pages of this run answer with their markup.
    """
    lost = [target for target in targets.values() if not target.children and _was_shown(target)]
    if not lost or not all(_is_gone(target, pages) for target in lost):
        return {}
    old = list(dict.fromkeys(page for target in targets.values() for page in target.pages))
    known = {text for page in old for text in _shown(page)}
    news = [[text for text in _shown(page) if text not in known] for page in pages]
    if any(sum(map(len, texts)) > _MAX_NEW_TEXT for texts in news):
        return {}
    tested = [t for t in lost if usage.get(t.query.expression.text, Usage()).is_only_tested]
    answers: dict[Query, Answer] = {}
    with suppress(TooComplexError):
        search = _Search([t for t in lost if t not in tested], _table(old), _table(pages))
        top = [target for target in targets.values() if not target.query.parent]
        answers = search.answers(top, scopes_of(None, pages), ())
    if any(_shows_record(answer) for answer in answers.values()):
        return {}
    is_partial = any(target.query in working for target in lost)
    notices = [text for texts in news for text in texts if not _WAITING.search(text)]
    doubt = next(_doubts(answers, tested, notices, is_partial=is_partial), "")
    return {query: replace(each, doubt=each.doubt or doubt) for query, each in answers.items()}


def _doubts(
    answers: Mapping[Query, Answer],
    tested: Sequence[RepairTarget],
    notices: Sequence[str],
    *,
    is_partial: bool,
) -> Iterator[str]:
    for target in tested:
        yield f"the spider tests for {target.query.expression}, which no script can answer"
    for text in notices:
        if is_partial or NOTICE.search(text):
            yield f"{quoted(text, 60)} is new on the page"
    is_by_name = all(answer.confidence == _BY_NAME for answer in answers.values())
    if is_by_name and (is_partial or len(answers) < 2):
        yield "no known record shows that the values have only moved"


def _was_shown(target: RepairTarget) -> bool:
    """Return whether a query read the body of its pages, and not their head or their scripts."""
    tags = {element.tag for hit in target.hits[:1] for element in lineage(hit.element)}
    return "body" in tags and "script" not in tags


def _is_gone(target: RepairTarget, pages: Sequence[Page]) -> bool:
    own = target.query
    return not any(target.read(own.expression, scope) for scope in scopes_of(own.parent, pages))


def _shown(page: Page) -> list[str]:
    return [hit.value for hit in page.text_hits if hit.element.tag != "title"]


def _shows_record(answer: Answer) -> bool:
    """Return whether the values are in the markup after all, where a selector can find them."""
    found = [(hit, scope.page) for scope, hits in answer.cells[:10] for hit in hits[:3]]
    shown = {hit.value for hit, page in found if _is_shown(hit, page)}
    return 2 * len(shown) > len(found)


def _is_shown(hit: Hit, page: Page) -> bool:
    if not hit.attribute:
        return len(hit.value) > 2 and any(hit.value in text for text in _shown(page))
    written = hit.element.get(hit.attribute)
    return any(e.get(hit.attribute) == written for e in page.root.iterfind("body//*"))


def _table(pages: Sequence[Page]) -> Table:
    return Table([Document(page.url, scripts_of(page.root)) for page in pages], has_fixed_keys=True)


class _Search:
    """Looks in the scripts of the new pages, and in those of the old ones if they had any."""

    def __init__(self, lost: Collection[RepairTarget], old: Table, new: Table) -> None:
        self._lost, self._old, self._new = lost, old, new

    def answers(
        self, targets: Sequence[RepairTarget], scopes: Sequence[Scope], rows: Path
    ) -> dict[Query, Answer]:
        """Return the answers for queries that run on `scopes`, which stand for `rows`."""
        answers = {}
        for target, source in self._sources(targets, rows).items():
            expression = _expression(target, rows, source)
            cells = [(scope, target.read(expression, scope)) for scope in scopes]
            if expression not in target.rejected and any(hits for _, hits in cells):
                confidence = _BY_RECORDS if source.known else _BY_NAME
                evidence = (source.evidence, "the page is drawn in the browser now")
                answers[target.query] = Answer(
                    expression, cells, evidence, confidence, source.doubt
                )
        for target in targets:
            if any(leaf in self._lost for leaf in target.leaves) and target.children:
                answers |= self._answers_under(target, scopes, rows)
        return answers

    def _sources(self, targets: Sequence[RepairTarget], rows: Path) -> dict[RepairTarget, Source]:
        wanted = {target: _wanted(target) for target in targets if target in self._lost}
        old, new = (
            Records(table.under(rows) if rows else table, [*wanted.values()], are_pages=not rows)
            for table in (self._old, self._new)
        )
        found = {}
        for target, its in wanted.items():
            source = old.source_of(its, new) or new.source_of(its, new)
            if source := source or (None if rows or new.pairs else new.namesake_of(its)):
                found[target] = source
        # A name is evidence only beside another, in one object.
        named = {parent_of(source.path)[:2] for source in found.values() if not source.known}
        return {t: source for t, source in found.items() if source.known or len(named) == 1}

    def _answers_under(
        self, target: RepairTarget, scopes: Sequence[Scope], rows: Path
    ) -> dict[Query, Answer]:
        """Return the answers for a query that finds rows or a container, and for those under it."""
        own = target.query.expression
        standing = [Scope(page, e) for page, element in scopes for e in own.elements(element)]
        if standing:  # An empty frame may be left for the script to fill.
            is_single = len(standing) == len(scopes) and target.usual.most_hits <= 1
            return self.answers(target.children, standing, rows) if is_single else {}
        table = self._new.under(rows) if rows else self._new
        options = [(*rows, *path) for path in table.lists[:_MAX_LISTS]]
        best: dict[Query, Answer] = {}
        for path in options if target.usual.most_hits > 1 else [rows]:
            expression = Expression("xpath", f"{NAME}({literal(format_path(path))})")
            cells = [(scope, expression.hits(scope.element)) for scope in scopes]
            inner = [Scope(scope.page, hit.element) for scope, hits in cells for hit in hits]
            found = (
                {} if expression in target.rejected else self.answers(target.children, inner, path)
            )
            if found and _strength(found, target) > _strength(best, target):
                first = next(iter(found.values()))
                best = {target.query: replace(first, expression=expression, cells=cells), **found}
        return best


def _strength(answers: Mapping[Query, Answer], rows: RepairTarget) -> tuple[int, float]:
    """Return how many queries a list answers, and how many of the old values it has."""
    known = 0
    for leaf in (leaf for leaf in rows.leaves if leaf.query in answers):
        values = {hit.value for _, hits in answers[leaf.query].cells for hit in hits}
        known += len(values.intersection(leaf.usual.values))
    return sum(leaf.query in answers for leaf in rows.leaves), known


def _raw_hit(target: RepairTarget) -> Hit:
    """Return one of the query's old hits as parsel gave it."""
    scope, _ = target.filled[0]
    return target.query.expression.hits(scope.element)[0]


def _wanted(target: RepairTarget) -> Wanted:
    usual, base = target.usual, ""
    if usual.is_link:  # They are remembered as whole URLs, which the callback may not expect.
        raw, whole = _raw_hit(target), target.hits[0].value
        written = raw.element.get("href", "") if raw.is_element else raw.value
        base = whole.removesuffix(written) if written and whole.endswith(written) else ""
    is_pager = usual.is_link and target.link_rule.is_paging and usual.most_hits <= 1
    return Wanted(
        records={
            key: tuple(value.removeprefix(base) for value in values if value)
            for key, values in usual.records.items()
        },
        names=["next"] if is_pager else [field.rpartition(".")[2] for field in target.fields],
        is_list=usual.most_hits > 1 and not usual.first_only,
    )


def _expression(target: RepairTarget, rows: Path, source: Source) -> Expression:
    """Return the XPath that gives the callback the sort of hit that its query gave."""
    hit, usual, function = _raw_hit(target), target.usual, target.query.expression.function
    attribute = hit.attribute or usual.attribute or ("href" if usual.is_link else "")
    path = Move((), (*rows, *source.path), source.wording.conversion).source
    arguments = [path, source.wording.pattern, attribute]
    arguments = arguments if attribute else arguments[: 1 if arguments[1] == "{}" else 2]
    call = f"{NAME}({', '.join(map(literal, arguments))})"
    if not hit.is_element:
        call += f"/@{attribute}" if attribute else "/text()"
    return Expression("xpath", f"{function}({call})" if function else call)
