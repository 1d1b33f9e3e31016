"""Finding the expressions that might replace a query, best first."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from vidas.documents.labels import Label, label_key
from vidas.documents.page import Element, Hit, Scope
from vidas.documents.query import Expression
from vidas.repair.evidence import Evidence, Sign, weigh
from vidas.repair.evidence.setting import TREE, follow
from vidas.repair.evidence.succession import TWIN, try_on_old_pages
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.page_index import index_of
from vidas.repair.seeds import seeds
from vidas.repair.writer import Draft, SelectorWriter, cheapest_first, steadiest

#: What a unit of brittleness takes off a score. It settles ties, and should not outweigh evidence.
_BRITTLENESS = 0.15
#: Being the first of several hits is luck, which the next page may not have.
_LUCK = 4.0
#: A query that asks for the first of its kind was written for pages with more than these may show.
_FIRST = re.compile(r"(?:\w\[1\]|\w:first-(?:of-type|child))(?:/text\(\)|/@[\w-]+|::\S+)?$")
#: Empty elements among the hits would become empty values.
_BLANKS = 2.0
#: Each seed is tried in at most so many sets of elements, each written in so many ways if other pages may differ.
_SETS, _WAYS = 6, 6


@dataclass(frozen=True)
class Candidate:
    expression: Expression
    column: Column
    evidence: tuple[Evidence, ...]
    cost: float = 0.0

    @cached_property
    def score(self) -> float:
        return sum(evidence.weight for evidence in self.evidence) - _BRITTLENESS * self.cost

    @cached_property
    def hits(self) -> frozenset[Hit]:
        return frozenset(hit for hits in self.column for hit in hits)

    @cached_property
    def values(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(hit.value for hit in hits) for hits in self.column)

    def weight_of(self, kind: Sign) -> float:
        return sum(evidence.weight for evidence in self.evidence if evidence.kind is kind)


def read(judge: ScoringContext, expression: Expression) -> Column:
    return tuple(tuple(judge.target.read(expression, scope)) for scope in judge.scene.scopes)


def appraise(judge: ScoringContext, expression: Expression) -> Candidate | None:
    """Weigh one given expression; None if it finds nothing."""
    column = read(judge, expression)
    return Candidate(expression, column, weigh(judge, column)) if any(column) else None


def cross_examine(judge: ScoringContext, candidate: Candidate) -> Candidate:
    """The candidate with the evidence that is too dear to gather unless there is a choice to make."""
    more = [*follow(judge, candidate.column)]
    if not (candidate.weight_of(Sign.RIVAL) or candidate.weight_of(Sign.TWIN)):
        more += try_on_old_pages(judge, candidate.expression, candidate.column)
    return replace(candidate, evidence=(*candidate.evidence, *more))


def find_candidates(judge: ScoringContext, *, worth: float = -math.inf) -> list[Candidate]:
    """One candidate for each distinct set of hits, written in the steadiest way found, best first.

    Those that cannot reach a score of `worth` are left out.
    """
    target, scopes = judge.target, judge.scene.scopes
    # A pager's links change places from page to page, so only in a row does a link have a position.
    positions = not (target.usual.is_link and scopes[0].is_page)
    writer = cache(
        lambda index: SelectorWriter(
            scopes[index].element, frozenset(target.words), positions=positions
        )
    )
    written: dict[Expression, float] = {}
    for index, seed in seeds(judge):
        written |= _expressions(judge, index, seed, writer(index))
    refused = {read(judge, expression) for expression in target.rejected if expression}
    columns: dict[Column, Expression] = {}
    for expression in cheapest_first(written):
        columns.setdefault(read(judge, expression), expression)
    found = [
        Candidate(expression, column, weigh(judge, column), written[expression])
        for column, expression in columns.items()
        if any(column) and not any(_mostly_same(column, other) for other in refused)
    ]
    reach = TREE + TWIN * (len(target.filled) > 1)
    found = [
        cross_examine(judge, candidate) for candidate in found if candidate.score + reach >= worth
    ]
    return sorted((c for c in found if c.score > -math.inf), key=lambda candidate: -candidate.score)


def _mostly_same(column: Column, other: Column) -> bool:
    """Whether two columns give the same values, so that rejecting one rejects both."""
    first, second = (
        {(i, hit.value) for i, hits in enumerate(c) for hit in hits} for c in (column, other)
    )
    return len(first & second) > len(first) / 2


def _expressions(
    judge: ScoringContext, index: int, seed: Hit, writer: SelectorWriter
) -> Iterator[tuple[Expression, float]]:
    """Expressions that find `seed`, with their costs."""
    target, scope = judge.target, judge.scene.scopes[index]
    label = judge.scene.label(index, seed)
    label = label if label and not target.usual.is_link and _is_lasting(judge, label) else None
    function = target.query.expression.function
    written: list[tuple[Expression, float]] = [*writer.after_label(seed, label)] if label else []
    for element, part, extra in _ways_to_take(judge, scope, seed):
        drafts = list(writer.drafts(element))
        if label and element is seed.element:
            drafts += writer.labelled(seed, label)
        if target.usual.is_link and target.link_rule.is_paging:
            drafts += writer.worded(element)
        if target.usual.most_hits == 1 and _FIRST.search(target.query.expression.text):
            drafts = (
                [draft.first_only(element) for draft in drafts] if element is seed.element else []
            )
        written += [
            (draft.taking(part), draft.cost + extra)
            for draft in _likeliest(judge, scope, element, drafts)
        ]
    for expression, cost in written:
        is_lucky = (
            bool(target.usual.first_only or function or seed.prefix)
            and expression.count(scope.element) > 1
        )
        if seed.prefix:
            expression = expression.without_prefix(seed.prefix)
        elif function:
            expression = Expression("xpath", f"{function}({expression.xpath})")
        yield expression, cost + _LUCK * is_lucky


def _is_lasting(judge: ScoringContext, label: Label) -> bool:
    """Whether a label is the template's, and so fit for a selector, rather than some text of one record."""
    if label.is_marked or len(judge.scene.scopes) > 1:
        return True
    is_known = label.key == judge.target.label or label.key in judge.target.other_labels
    title = judge.scene.pages[0].root.findtext("head/title", "")
    return is_known and label.is_bound and label.key not in label_key(title)


def _likeliest(
    judge: ScoringContext, scope: Scope, element: Element, drafts: list[Draft]
) -> list[Draft]:
    """The drafts whose elements come nearest to the usual number, or to the whole family of `element`."""
    usual, survey = judge.target.usual, index_of(scope.page)
    family = survey.family(element)
    if judge.target.takes_elements and survey.sizes.get(element):
        drafts = [
            d if all(map(survey.sizes.get, d.found)) else replace(d, cost=d.cost + _BLANKS)
            for d in drafts
        ]
    ways = steadiest(drafts, _WAYS if len(judge.scene.scopes) > 1 else 1)

    def distance(elements: frozenset[Element]) -> float:
        strangers = sum(survey.family(other) != family for other in elements) / len(elements)
        return usual.disparity(len(elements)) + 2 * strangers

    sets = [found for found in ways if element in found and len(found) <= usual.most_plausible]
    limit = _SETS if usual.most_hits > 1 or usual.is_link or len(judge.scene.scopes) > 1 else 2
    return [draft for found in sorted(sets, key=distance)[:limit] for draft in ways[found]]


def _ways_to_take(
    judge: ScoringContext, scope: Scope, seed: Hit
) -> Iterator[tuple[Element, str, float]]:
    """The element to select, what to take from it and the extra cost, keeping the kind of hit that callbacks expect."""
    target, element = judge.target, seed.element
    if target.takes_elements:
        yield element, "", 0
    elif seed.attribute:
        yield element, f"@{seed.attribute}", 0
    else:
        blank_first = (
            target.usual.first_only and seed.after is not None and not (element.text or "x").strip()
        )
        yield element, "filled text" if blank_first else "text", 0
        # A text that is sometimes wrapped in a link or in emphasis is read whole from the element around it.
        if len(element) and target.usual.most_hits > 1:
            yield element, "all text", 0.3
        if (
            (parent := element.getparent()) is not None
            and element is not scope.element
            and len(parent) == 1
        ):
            yield parent, "all text", 1.1
