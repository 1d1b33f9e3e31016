"""Finding the expressions that might replace a query, best first."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from vidas.repair.evidence import Column, Evidence, Judge
from vidas.repair.links import links_in
from vidas.repair.page import Element, Hit, Scope, element_hit, text_hits, tidy, walk
from vidas.repair.place import tag_path
from vidas.repair.query import Expression
from vidas.repair.selectors import Draft, Writer, is_name

#: Selectors are written for this many hits, chosen from at most this many elements of each page or row.
_SEEDS, _MAX_ELEMENTS = 7, 8000
_VALUE_ATTRIBUTES = frozenset({"content", "datetime", "title", "alt", "value"})
_NEVER_VALUES = frozenset({"style", "width", "height"})


@dataclass(frozen=True)
class Candidate:
    expression: Expression
    column: Column
    evidence: tuple[Evidence, ...]
    cost: float = 0.0

    @cached_property
    def score(self) -> float:
        return sum(evidence.weight for evidence in self.evidence) - 0.15 * self.cost

    @cached_property
    def hits(self) -> frozenset[Hit]:
        return frozenset(hit for hits in self.column for hit in hits)

    def weight_of(self, kind: str) -> float:
        return sum(evidence.weight for evidence in self.evidence if evidence.kind == kind)


def read(judge: Judge, expression: Expression) -> Column:
    return tuple(tuple(judge.target.usual.read(expression, scope)) for scope in judge.scene.scopes)


def appraise(judge: Judge, expression: Expression) -> Candidate | None:
    """Weigh one given expression; None if it finds nothing."""
    column = read(judge, expression)
    return Candidate(expression, column, tuple(judge.weigh(expression, column))) if any(column) else None


def search(judge: Judge) -> list[Candidate]:
    """One candidate for each distinct set of hits, written in the steadiest way found."""
    target = judge.target
    written = [pair for index, seed in seeds(judge) for pair in _expressions(judge, index, seed)]
    refused = {read(judge, expression) for expression in target.rejected if expression}
    columns: dict[Column, tuple[Expression, float]] = {}
    for expression, cost in sorted(dict(written).items(), key=lambda pair: (pair[1], len(pair[0].text))):
        columns.setdefault(read(judge, expression), (expression, cost))
    found = [
        Candidate(expression, column, tuple(judge.weigh(expression, column)), cost)
        for column, (expression, cost) in columns.items()
        if any(column) and not any(_mostly_same(column, other) for other in refused)
    ]
    return sorted((c for c in found if c.score > -math.inf), key=lambda candidate: -candidate.score)


def _mostly_same(column: Column, other: Column) -> bool:
    """Whether two columns give the same values, so that rejecting one rejects both."""
    first, second = ({(i, hit.value) for i, hits in enumerate(c) for hit in hits} for c in (column, other))
    return len(first & second) > len(first) / 2


def seeds(judge: Judge) -> list[tuple[int, Hit]]:
    """The most promising single hits, each from a different place in the template."""
    scopes = judge.scene.scopes[:20]
    hits = [(index, hit) for index, scope in enumerate(scopes) for hit in _possible_hits(judge, scope)]
    if len(scopes) >= 3 and judge.target.variety > 0.8 and not judge.target.usual.is_link:
        scopes_with = Counter(value for _, value in {(index, hit.value) for index, hit in hits})
        hits = [(i, hit) for i, hit in hits if scopes_with[hit.value] < len(scopes) or hit.value in judge.target.known]
    best: dict[object, tuple[int, Hit]] = {}
    for index, hit in sorted(hits, key=lambda pair: -judge.glance(*pair)):
        label = judge.scene.label(index, hit)
        steady = label.key if label and (label.is_heading or label.key == judge.target.label) else ""
        parent = hit.element.getparent()
        position = 0 if parent is None or judge.target.usual.most_hits > 1 else parent.index(hit.element)
        best.setdefault(
            (tag_path(hit.element), hit.element.get("class"), hit.attribute, steady, position), (index, hit)
        )
        if len(best) == _SEEDS:
            break
    return list(best.values())


def _possible_hits(judge: Judge, scope: Scope) -> Iterator[Hit]:
    target = judge.target
    old = target.hits[0]
    for element in islice(walk(scope.element), _MAX_ELEMENTS):
        if target.usual.is_link:
            names = {old.attribute or "href", "href"}.intersection(element.keys())
            links = (link for name in names for link in links_in(Hit(element, element.attrib[name], name), scope.page))
            yield from (link for link in links if target.link_rule.allows(link, scope.page))
        elif old.is_element:
            if element.tag == old.element.tag or (len(element) < 30 and any(text_hits(element))):
                yield element_hit(element)
        elif name := target.usual.attribute:
            yield from [Hit(element, tidy(element.attrib[name]), name)] if element.get(name) else []
        else:
            yield from text_hits(element)
            for name, value in element.items():
                wanted = name in _VALUE_ATTRIBUTES if old.is_text else name not in _NEVER_VALUES
                wanted &= name not in ("class", "id") or name == old.attribute
                if wanted and is_name(name) and value.strip():
                    yield Hit(element, tidy(value), name)


def _expressions(judge: Judge, index: int, seed: Hit) -> Iterator[tuple[Expression, float]]:
    """Expressions that find `seed`: the steadiest few for each set of hits that they give in its scope."""
    usual, scope = judge.target.usual, judge.scene.scopes[index]
    # A pager's links change places from page to page, so only in a row does a link have a position.
    writer = Writer(scope.element, frozenset(judge.target.words), positions=not (usual.is_link and scope.is_page))
    written: list[tuple[Expression, float]] = []
    for element, part, extra in _ways_to_take(judge, scope, seed):
        drafts: list[Draft] = list(writer.drafts(element))
        if element is seed.element and (label := judge.scene.label(index, seed)) and not usual.is_link:
            drafts += writer.labelled(seed, label)
            written += writer.after_label(seed, label)
        if usual.is_link and judge.target.link_rule.is_paging:
            drafts += writer.worded(element)
        written += [(draft.taking(part), draft.cost + extra) for draft in drafts]
    yield from _steadiest(judge, scope, seed, written)


def _ways_to_take(judge: Judge, scope: Scope, seed: Hit) -> Iterator[tuple[Element, str, float]]:
    """The element to select, what to take from it and the extra cost, keeping the kind of hit that callbacks expect."""
    target, element = judge.target, seed.element
    old_scope, _ = target.firsts[0]
    if target.query.expression.hits(old_scope.element)[0].is_element:
        yield element, "", 0
    elif seed.attribute:
        yield element, f"@{seed.attribute}", 0
    else:
        blank_first = target.usual.first_only and seed.after is not None and not (element.text or "x").strip()
        yield element, "filled text" if blank_first else "text", 0
        # A text that is sometimes wrapped in a link or in emphasis is read whole from the element around it.
        if len(element) and target.usual.most_hits > 1:
            yield element, "all text", 0.3
        if (parent := element.getparent()) is not None and element is not scope.element and len(parent) == 1:
            yield parent, "all text", 0.4


def _steadiest(
    judge: Judge, scope: Scope, seed: Hit, written: Iterable[tuple[Expression, float]]
) -> Iterator[tuple[Expression, float]]:
    usual, function = judge.target.usual, judge.target.query.expression.function
    kept: Counter[tuple[bool, tuple[Hit, ...]]] = Counter()
    for expression, cost in sorted(written, key=lambda pair: pair[1]):
        count = expression.count(scope.element)
        if count > 10 * usual.most_hits + 20:
            continue
        if function:
            expression = Expression("xpath", f"{function}({expression.xpath})")
        hits = tuple(usual.read(expression, scope))
        # Being first among several is luck, which the next page may not have.
        lucky = bool(usual.first_only or function) and count > 1
        if seed in hits and kept[lucky, hits] < 6:
            kept[lucky, hits] += 1
            yield expression, cost + 4 * lucky
