"""Finding the expressions that might replace a query, best first."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from vidas.documents.labels import Label, key_of, label_key
from vidas.documents.links import ANCHORS
from vidas.documents.page import Element, Hit, Scope
from vidas.documents.query import Expression
from vidas.repair.edits import Edit, find_edits
from vidas.repair.features import Evidence, cardinality, identity, old_role, place, value_shape
from vidas.repair.features import context as surroundings
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.page_index import index_of
from vidas.repair.query_text import asks_for_first, takes_all_text
from vidas.repair.scoring import Candidate
from vidas.repair.seeds import find_seeds
from vidas.repair.target import RepairTarget
from vidas.repair.weights import COSTS, ELEMENT_SETS, FEATURES, VETOES
from vidas.repair.writer import Draft, SelectorWriter, cheapest_by_elements, cheapest_first

_MEASURES = (
    identity.measure,
    value_shape.measure,
    surroundings.measure,
    place.measure,
    cardinality.measure,
    old_role.measure,
)
#: Each seed is tried in so many sets of elements. If other pages may differ, each set is written
#: in so many ways.
_MAX_SETS, _MAX_WAYS = 6, 6
#: So many codes of one length show that their length is fixed.
_CODES_TO_TELL = 5
_CODE = re.compile(r"\b\d(?:-?\d){7,}(?:-?X)?\b")


def find_candidates(context: ScoringContext, *, min_score: float = -math.inf) -> list[Candidate]:
    """Return a candidate for each set of hits, written in the least brittle way, best first.

    Those that cannot reach `min_score` are left out.
    """
    target, scopes = context.target, context.new.scopes
    # A pager's links change places from page to page, so only in a row has a link a position.
    positions = not (target.usual.is_link and scopes[0].is_page)
    words = frozenset(target.words)
    writer = cache(lambda index: SelectorWriter(scopes[index].element, words, positions=positions))
    costs: dict[Expression, float] = {}
    seeds = find_seeds(context)
    for index, seed in seeds:
        costs |= _expressions(context, index, seed, writer(index))
    likeliest = dict.fromkeys([*(scopes[index] for index, _ in seeds), *scopes])
    edits = {edit.expression: edit for edit in find_edits(target, list(likeliest))}
    costs |= {way: edit.cost + _cost_of_blanks(context, way) for way, edit in edits.items()}
    rejected = {_read(context, expression) for expression in target.rejected if expression}
    columns: dict[Column, list[Expression]] = {}
    for expression in filter(partial(_gives_anchors_if_needed, context), cheapest_first(costs)):
        columns.setdefault(_read(context, expression), []).append(expression)
    found = []
    for column, ways in columns.items():
        if any(column) and not any(_is_mostly_in(column, other) for other in rejected):
            candidate = _measure(context, ways[0], column, costs[ways[0]])
            candidate = _with_edits(candidate, [edits[way] for way in ways if way in edits])
            if _gives_the_usual(context, candidate):
                found.append(candidate)
    most_to_gain = (FEATURES["same_role"] + FEATURES["identified"]) * (len(target.filled) > 1)
    promising = (c for c in found if c.score + most_to_gain >= min_score or is_sure_rename(c))
    found = [add_slow_evidence(context, candidate) for candidate in promising]
    return sorted((c for c in found if c.score > -math.inf), key=lambda candidate: -candidate.score)


def is_sure_rename(candidate: Candidate) -> bool:
    """Return whether it finds what the query does with the names that surely replaced its own."""
    return any(e.identifies and "renamed_in_place" in e.features for e in candidate.evidence)


def without_blanks(
    target: RepairTarget, candidate: Candidate, scopes: Sequence[Scope]
) -> Expression:
    """Return the candidate's expression, less the texts of empty cells if the query gave none."""
    old, new = target.query.expression, candidate.expression
    if target.usual.first_only or target.usual.order or takes_all_text(old) or new.function:
        return new
    blanks = [text for scope in scopes for text in new.blanks(scope.element)]
    # A space between two elements keeps their words apart.
    are_cells = blanks and all(text.is_text and not len(text.getparent()) for text in blanks)
    if not are_cells or any(old.blanks(scope.element) for scope, _ in target.cells):
        return new
    filled = f'({new.xpath})[normalize-space(translate(., "\N{NO-BREAK SPACE}", " "))]'
    return Expression("xpath", filled, new.variables)


def _cost_of_blanks(context: ScoringContext, expression: Expression) -> float:
    """Return what is added for elements without text, if the old ones had some."""
    target, scope = context.target, context.new.scopes[0]
    hits = target.usual.read(expression, scope) if target.known else ()
    return 0.0 if all(hit.value for hit in hits) else COSTS["blank_elements"]


def _with_edits(candidate: Candidate, edits: Sequence[Edit]) -> Candidate:
    """Return the candidate with the evidence that these edits of the query find its hits."""
    if not edits:
        return candidate
    best = max(edits, key=lambda edit: (edit.is_sure, edit.likeness))
    features = {"edited_query": 1.0, "renamed_in_place": best.likeness}
    note = "a new name stands where the query's did" if best.likeness else "it is nearly the query"
    evidence = (*candidate.evidence, Evidence(features, note, identifies=best.is_sure))
    return replace(candidate, evidence=evidence)


def _gives_anchors_if_needed(context: ScoringContext, expression: Expression) -> bool:
    """Return whether it gives anchors, if the query did: ``follow`` takes nothing around one."""
    if not context.target.takes_anchors:
        return True
    found = (e for scope in context.new.scopes[:3] for e in expression.elements(scope.element))
    return all(element.tag in ANCHORS for element in found)


def _gives_the_usual(context: ScoringContext, candidate: Candidate) -> bool:
    """Return whether the callback would get as many values as it used to, and of the same sort."""
    target = context.target
    if target.usual.is_exceeded_by(map(len, candidate.column)) and not is_sure_rename(candidate):
        return False
    if target.is_partly_outside([hit.element for hit in candidate.hits]):
        return False
    if not _are_codes_of_another_length(target.known, [hit.value for hit in candidate.hits]):
        return True
    return bool(target.label) and key_of(context.new.common_label(candidate.column)) == target.label


def _are_codes_of_another_length(old: Collection[str], new: Sequence[str]) -> bool:
    """Return whether the old values were codes of one length, and the new are codes of another."""
    before, now = (Counter(map(_code_length, values)) for values in (old, new))
    length, count = now.most_common(1)[0]
    is_fixed = len(old) >= _CODES_TO_TELL and len(before) == 1 and 0 not in before
    return is_fixed and length not in (0, *before) and 2 * count > len(new)


def _code_length(value: str) -> int:
    """Return the length of a long number such as an ISBN, or 0 for any other value."""
    code = _CODE.search(value)
    return len(code[0].replace("-", "")) if code else 0


def current_candidate(context: ScoringContext) -> Candidate | None:
    """Return what answers for the query now as a candidate, or None if it finds nothing."""
    expression = context.target.current
    if expression and any(column := _read(context, expression)):
        return _measure(context, expression, column, 0.0)
    return None


def add_slow_evidence(context: ScoringContext, candidate: Candidate) -> Candidate:
    """Return the candidate with the evidence that is gathered only if there is a choice to make."""
    evidence = [*candidate.evidence]
    features = candidate.features
    if not (features["same_role"] or features["same_role_once"] or features["other_role"]):
        evidence += old_role.measure_selector(context, candidate.expression, candidate.column)
    return replace(candidate, evidence=tuple(evidence))


def _read(context: ScoringContext, expression: Expression) -> Column:
    return tuple(tuple(context.target.read(expression, scope)) for scope in context.new.scopes)


def _measure(
    context: ScoringContext, expression: Expression, column: Column, cost: float
) -> Candidate:
    evidence = tuple(each for measure in _MEASURES for each in measure(context, column))
    return Candidate(expression, column, evidence, cost)


def _is_mostly_in(column: Column, other: Column) -> bool:
    """Return whether most of a column's values are in another, whose rejection then covers it."""
    ours = {(index, hit.value) for index, hits in enumerate(column) for hit in hits}
    theirs = {(index, hit.value) for index, hits in enumerate(other) for hit in hits}
    return len(ours & theirs) > VETOES["overlap"] * len(ours)


def _expressions(
    context: ScoringContext, index: int, seed: Hit, writer: SelectorWriter
) -> Iterator[tuple[Expression, float]]:
    """Yield expressions that find `seed`, with their costs."""
    target, scope = context.target, context.new.scopes[index]
    label = context.new.label(index, seed)
    if label and (target.usual.is_link or not _is_in_template(context, label)):
        label = None
    written = list(writer.after_label(seed, label)) if label else []
    wants_first = target.usual.most_hits == 1 and asks_for_first(target.query.expression)
    for element, part, extra_cost in _ways_to_take(target, scope, seed):
        drafts = list(writer.drafts(element))
        if label and element is seed.element:
            drafts += writer.labelled(seed, label)
        if target.usual.is_link and target.link_rule.is_paging:
            drafts += writer.worded(element)
        if wants_first:
            drafts = [draft.first_only(element) for draft in drafts if element is seed.element]
        for draft in _likeliest(context, scope, element, drafts):
            written.append((draft.taking(part), draft.cost + extra_cost))
            if part == "text" and _may_be_split(target, seed) and len(draft.found) == 1:
                whole = Expression("xpath", f"normalize-space({draft.taking('').xpath})")
                yield whole, draft.cost + COSTS["all_text"]
    function = target.query.expression.function
    takes_first = target.usual.first_only or function or seed.prefix
    for expression, cost in written:
        if takes_first and expression.count(scope.element) > 1:
            cost += COSTS["first_of_several"]
        if seed.prefix:
            expression = expression.without_prefix(seed.prefix)
        elif function:
            expression = Expression("xpath", f"{function}({expression.xpath})")
        elif wants_first and not takes_first:  # For hits that are not siblings.
            yield Expression("xpath", f"({expression.xpath})[1]"), cost + COSTS["first_of_type"]
        yield expression, cost


def _may_be_split(target: RepairTarget, seed: Hit) -> bool:
    """Return whether a text may be the start of a single value, as in ``$4<sup>.50</sup>``."""
    # XPath's string functions give one text, even where there is none.
    is_always_one = target.usual.most_hits == 1 and target.usual.is_required
    is_first_part = seed.after is None and not seed.prefix and len(seed.element) > 0
    is_struck_out = next(seed.element.iter("s", "del", "strike"), None) is not None
    return is_always_one and is_first_part and not is_struck_out


def _is_in_template(context: ScoringContext, label: Label) -> bool:
    """Return whether a label is the template's, and so fit for a selector, not one record's."""
    if label.is_marked or len(context.new.scopes) > 1:
        return True
    is_known = label.key == context.target.label or label.key in context.target.other_labels
    title = context.new.pages[0].root.findtext("head/title", "")
    return is_known and label.is_bound and label.key not in label_key(title)


def _likeliest(
    context: ScoringContext, scope: Scope, element: Element, drafts: list[Draft]
) -> list[Draft]:
    """Return the drafts that come nearest to the usual number of hits, in `element`'s family."""
    usual, index = context.target.usual, index_of(scope.page)
    family, has_several_scopes = index.family(element), len(context.new.scopes) > 1
    if context.target.takes_elements and index.sizes.get(element):
        drafts = [
            draft if all(map(index.sizes.get, draft.found)) else draft.plus(COSTS["blank_elements"])
            for draft in drafts
        ]
    ways = cheapest_by_elements(drafts, _MAX_WAYS if has_several_scopes else 1)

    def distance(elements: frozenset[Element]) -> float:
        others = sum(index.family(other) != family for other in elements) / len(elements)
        return usual.disparity(len(elements)) + ELEMENT_SETS["other_family"] * others

    sets = [found for found in ways if element in found and len(found) <= usual.most_plausible]
    limit = _MAX_SETS if usual.most_hits > 1 or usual.is_link or has_several_scopes else 2
    return [draft for found in sorted(sets, key=distance)[:limit] for draft in ways[found]]


def _ways_to_take(
    target: RepairTarget, scope: Scope, seed: Hit
) -> Iterator[tuple[Element, str, float]]:
    """Yield the element to select, the part of it that the callback expects, and the extra cost."""
    element, parent = seed.element, seed.element.getparent()
    if target.takes_elements:
        yield element, "", 0
    elif seed.attribute:
        yield element, f"@{seed.attribute}", 0
    else:
        follows_blank = seed.after is not None and (element.text or "").isspace()
        yield element, "filled text" if target.usual.first_only and follows_blank else "text", 0
        # A text that is sometimes in a link or in emphasis is read from the element around it.
        if len(element) and target.usual.most_hits > 1:
            yield element, "all text", COSTS["all_text"]
        if parent is not None and len(parent) == 1 and element is not scope.element:
            yield parent, "all text", COSTS["parent_text"]
