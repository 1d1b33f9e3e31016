"""Deciding, for each suspect query, between keeping it, replacing it, emptying it and abstaining."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from operator import itemgetter
from statistics import fmean

from vidas.documents.page import Hit, Page, Scope
from vidas.documents.query import Expression, Query, rows_of, sample_evenly, scopes_of
from vidas.documents.tokens import TokenSet
from vidas.repair.candidates import Candidate, appraise, cross_examine, find_candidates
from vidas.repair.evidence import Sign
from vidas.repair.new_pages import NewPages, ScoringContext
from vidas.repair.rows import Rows, search_rows
from vidas.repair.target import RepairTarget

#: The evidence that a replacement needs, and its lead over a candidate with other values.
_ENOUGH, _LEAD = 5.5, 1.0
#: What is asked on top when one page or row is all there is, with no others to bear a candidate out.
_ALONE = 0.75
#: A single value has many look-alikes, so something must identify it. A list needs only this much evidence.
_PLAIN = 7.5
#: One text on several pages, where values used to differ, is a notice such as "sold out", wherever it stands.
_NOTICE = -5.0
#: The lead that a replacement needs over a query that still finds something.
_INCUMBENCY = 3.0
#: A query that has enough for it, and nothing this heavy against it, is kept without a search.
_DOUBT = 1.1


class DecisionKind(Enum):
    KEEP = auto()
    REPLACE = auto()
    #: It is proven to read something else, and nothing replaces it.
    EMPTY = auto()
    ABSTAIN = auto()


@dataclass(frozen=True, slots=True)
class Decision:
    outcome: DecisionKind
    replacement: Expression | None = None
    #: Whether the query found the wrong thing, rather than nothing.
    misread: bool = False
    score: float = 0.0
    evidence: tuple[str, ...] = ()
    #: What the query now gives, for each of the pages or rows.
    cells: tuple[tuple[Scope, tuple[Hit, ...]], ...] = ()

    @property
    def works(self) -> bool:
        return self.outcome in (DecisionKind.KEEP, DecisionKind.REPLACE)

    @property
    def confidence(self) -> float:
        """From 0.5 at the threshold towards 1. It orders repairs; it is not a calibrated probability."""
        return round(min(0.99, 1 / (1 + math.exp((_ENOUGH - self.score) / 3))), 2)


def decide_repairs(targets: Sequence[RepairTarget], pages: Sequence[Page]) -> dict[Query, Decision]:
    """Decide on a callback's outermost queries, and on those under them, from all of `pages` together."""
    return _decide(targets, scopes_of(None, pages), suspect_all=False)


def _decide(
    targets: Sequence[RepairTarget], scopes: Sequence[Scope], *, suspect_all: bool
) -> dict[Query, Decision]:
    if not scopes:
        return {}
    scene = NewPages(sample_evenly(scopes))
    # A query may have hits on the samples and have had none in the crawl, if the tree was edited before it ran.
    targets = [target for target in targets if target.usual.filled and target.hits]
    decisions = _decide_values(
        [target for target in targets if not target.children], scene, suspect_all
    )
    for target in targets:
        if target.children:
            decisions |= _decide_rows(target, scene, suspect_all)
    return decisions


def _decide_values(
    targets: Sequence[RepairTarget], scene: NewPages, suspect_all: bool
) -> dict[Query, Decision]:
    """Let the best-supported claims go first, so that no two queries take one hit."""
    judges = {target: ScoringContext(target, scene) for target in targets}
    current = {
        target: appraise(judges[target], target.current) if target.current else None
        for target in targets
    }
    claims: dict[RepairTarget, Candidate] = {}
    ranked: dict[RepairTarget, list[Candidate]] = {}
    for target, incumbent in current.items():
        if (suspect_all or target.is_suspect) and not (incumbent and _is_beyond_doubt(incumbent)):
            ranked[target] = find_candidates(judges[target], worth=_ENOUGH - _LEAD)
            current[target] = incumbent and cross_examine(judges[target], incumbent)
        elif incumbent:
            claims[target] = incumbent
    while ranked:
        choices = {
            target: _choose(target, found, current[target], claims)
            for target, found in ranked.items()
        }
        if not (made := {target: choice for target, choice in choices.items() if choice}):
            break
        target = max(made, key=lambda target: made[target].score)
        claims[target] = made[target]
        del ranked[target]
    return {target.query: _conclude(judges[target], claims, current[target]) for target in targets}


def _is_beyond_doubt(incumbent: Candidate) -> bool:
    return incumbent.score >= _ENOUGH and all(
        evidence.weight > -_DOUBT for evidence in incumbent.evidence
    )


def _choose(
    target: RepairTarget,
    found: list[Candidate],
    incumbent: Candidate | None,
    claims: dict[RepairTarget, Candidate],
) -> Candidate | None:
    free = [candidate for candidate in found if not _owner(target, candidate, claims)]
    if incumbent and (_owner(target, incumbent, claims) or _is_disproved(incumbent)):
        free, incumbent = (
            [candidate for candidate in free if not candidate.hits & incumbent.hits],
            None,
        )
    best = free[0] if free and _convinces(target, free) else None
    if best and (not incumbent or best.score >= incumbent.score + _INCUMBENCY):
        return _plainest(best, free)
    return incumbent


def _plainest(best: Candidate, others: list[Candidate]) -> Candidate:
    """`best`, or a wrapping of the same values that a steadier selector reaches."""
    alike = (
        other
        for other in others
        if other.values == best.values and other.score >= best.score - _LEAD
    )
    plainest = min(alike, key=lambda candidate: candidate.cost)
    return replace(best, expression=plainest.expression, column=plainest.column)


def _convinces(target: RepairTarget, ranked: list[Candidate]) -> bool:
    best = ranked[0]
    is_plain = target.usual.most_hits > 1 and best.score >= _PLAIN
    if best.score < _ENOUGH or not (
        is_plain or any(evidence.identifies for evidence in best.evidence)
    ):
        return False
    if target.usual.is_link:
        return True
    if best.weight_of(Sign.VARIETY) <= _NOTICE or _is_look_alike(best):
        return False
    if best.weight_of(Sign.PREFIX) or (len(best.column) == 1 and best.score < _ENOUGH + _ALONE):
        return False
    values = TokenSet(hit.value for hit in best.hits)
    others = (other for other in ranked[1:] if not any(hit.value in values for hit in other.hits))
    return best.weight_of(Sign.SHAPE) > -3.5 and all(
        best.score >= other.score + _LEAD for other in others
    )


def _is_look_alike(candidate: Candidate) -> bool:
    """Values of the usual form that all differ from what the same records had, and that nothing vouches for.

    A change of format also changes every value, but then the form is not the usual one.
    """
    vouched = max(
        candidate.weight_of(Sign.LABEL),
        candidate.weight_of(Sign.WITNESS),
        candidate.weight_of(Sign.TWIN),
    )
    is_other = len(candidate.column) > 1 and candidate.weight_of(Sign.CONTINUITY) <= -2.9
    return is_other and candidate.weight_of(Sign.SHAPE) > 0 and vouched < 3


def _owner(
    target: RepairTarget, candidate: Candidate, claims: dict[RepairTarget, Candidate]
) -> RepairTarget | None:
    """The query that has these hits already, unless the two always shared theirs."""
    for other, claim in claims.items():
        taken = other is not target and len(claim.hits & candidate.hits) > len(candidate.hits) / 2
        if taken and other.usual.is_link == target.usual.is_link and not _shared(target, other):
            return other
    return None


def _shared(first: RepairTarget, second: RepairTarget) -> bool:
    return any(
        set(hits).intersection(second.usual.read(second.query.expression, scope))
        for scope, hits in first.cells[:12]
    )


def _is_disproved(incumbent: Candidate) -> bool:
    """A new label alone may be a new word for the same thing. With other values under it, it is another thing."""
    label = incumbent.weight_of(Sign.LABEL)
    changed = incumbent.weight_of(Sign.CONTINUITY) <= -2 or incumbent.weight_of(Sign.SHAPE) <= -3
    vouched = max(incumbent.weight_of(Sign.CONTINUITY), incumbent.weight_of(Sign.WITNESS)) >= 3
    return label < 0 and not vouched and (changed or label <= -4)


def _conclude(
    judge: ScoringContext, claims: dict[RepairTarget, Candidate], incumbent: Candidate | None
) -> Decision:
    target = judge.target
    if claim := claims.get(target):
        cells = tuple(zip(judge.scene.scopes, map(tuple, claim.column), strict=True))
        at_root = target.query.parent is None
        if claim is incumbent or claim.expression.is_equivalent(target.current, at_root=at_root):
            return Decision(DecisionKind.KEEP, score=claim.score, cells=cells)
        if target.query.is_equivalent(claim.expression):
            return Decision(DecisionKind.ABSTAIN)
        strongest = sorted(
            (e for e in claim.evidence if e.weight >= 1), key=lambda evidence: -evidence.weight
        )
        notes = tuple(evidence.note for evidence in strongest)
        # Elements left empty are no incumbent, but they would still answer in place of the repair.
        misread = any(
            target.current and target.usual.read(target.current, scope)
            for scope in judge.scene.scopes
        )
        return Decision(DecisionKind.REPLACE, claim.expression, misread, claim.score, notes, cells)
    if incumbent is None:
        return Decision(DecisionKind.ABSTAIN)
    notes = tuple(
        evidence.note
        for evidence in incumbent.evidence
        if evidence.weight < 0 and evidence.kind is Sign.LABEL
    )
    if owner := _owner(target, incumbent, claims):
        notes += (f"its hits now belong to {', '.join(owner.fields) or owner.query}",)
    outcome = DecisionKind.ABSTAIN if None in target.rejected else DecisionKind.EMPTY
    return Decision(outcome, misread=True, score=_ENOUGH - min(0, incumbent.score), evidence=notes)


def _decide_rows(target: RepairTarget, scene: NewPages, suspect_all: bool) -> dict[Query, Decision]:
    """Rows are right if the queries under them work, so each set of rows is judged by mending those."""
    rows = rows_of(target.current, scene.scopes) if target.current else []
    below = _decide(target.children, rows, suspect_all=suspect_all)
    kept = {target.query: Decision(DecisionKind.KEEP if rows else DecisionKind.ABSTAIN), **below}
    if _hold_together(target, below) or not (
        suspect_all or any(t.is_suspect for t in (target, *target.leaves))
    ):
        return kept
    trials = [
        (found, _decide(target.children, found.scopes, suspect_all=True))
        for found in search_rows(target, scene)
    ]
    if not (trials := [trial for trial in trials if _hold_together(target, trial[1])]):
        return kept
    worth, found, below = max(
        ((_worth(target, f, b, len(scene.scopes)), f, b) for f, b in trials), key=itemgetter(0)
    )
    if worth == -math.inf:
        return kept
    if list(found.scopes) == rows:  # Only the queries under them needed a closer look.
        return {target.query: Decision(DecisionKind.KEEP), **below}
    if target.query.is_equivalent(found.expression):
        return kept
    working = [leaf for leaf in target.leaves if _works(leaf, below)]
    note = f"{len(working)} of the {len(target.leaves)} queries under it work in these {len(found.scopes)} elements"
    score = fmean(below[leaf.query].score for leaf in working)
    return {
        target.query: Decision(DecisionKind.REPLACE, found.expression, bool(rows), score, (note,)),
        **below,
    }


def _works(leaf: RepairTarget, decisions: dict[Query, Decision]) -> bool:
    decision = decisions.get(leaf.query)
    if decision is None or not decision.works:
        return False
    # Where every row had the same few cells, a "row" with fewer is only a part of one.
    usual, sizes = leaf.usual, [len(hits) for _, hits in decision.cells if hits]
    if (
        usual.hits == usual.most_hits * usual.filled
        and sizes
        and fmean(sizes) < 0.6 * usual.most_hits
    ):
        return False
    # Untouched queries such as ``td::text`` match in any table; they count only if their values are right too.
    return decision.score >= _ENOUGH - 1


def _hold_together(target: RepairTarget, decisions: dict[Query, Decision]) -> bool:
    regular = [leaf for leaf in target.leaves if leaf.usual.fill_rate >= 0.5] or target.leaves
    return sum(_works(leaf, decisions) for leaf in regular) >= len(regular) / 2


def _worth(target: RepairTarget, rows: Rows, decisions: dict[Query, Decision], pages: int) -> float:
    """Prefer the rows that give the most whole records, and as many empty ones as there used to be."""
    working = [
        child for child in target.children if not child.children and _works(child, decisions)
    ]
    scores = sum(
        min(10.0, decisions[leaf.query].score) for leaf in target.leaves if _works(leaf, decisions)
    )
    needed = [child for child in working if child.usual.fill_rate >= 0.8] or working
    expressions = [(decisions[c.query].replacement or c.query.expression, c.usual) for c in needed]
    filled = [
        sum(bool(usual.read(expression, row)) for expression, usual in expressions)
        for row in rows.scopes
    ]
    whole = sum(count >= 0.7 * len(needed) for count in filled)
    usually_empty = (
        (1 - max(leaf.usual.fill_rate for leaf in target.leaves))
        * target.usual.hits
        / target.usual.filled
    )
    stray = abs((len(filled) - whole) / pages - usually_empty)
    if (
        target.usual.is_sliced and stray >= 0.5
    ):  # A spider that skips a heading by its position would skip a record.
        return -math.inf
    return 0.3 * scores + 0.3 * rows.likeness + 8 * math.log(1 + whole) - min(4.0, 1.5 * stray)
