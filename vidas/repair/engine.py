"""Deciding whether to keep, replace or empty each suspect query, or to abstain."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain
from statistics import fmean
from typing import TypeAlias

from vidas.documents.page import Hit, Page, Scope
from vidas.documents.query import Expression, Query, rows_of, sample_evenly, scopes_of
from vidas.documents.single_hit import SingleHit
from vidas.documents.tokens import name_of
from vidas.repair.candidates import (
    add_slow_evidence,
    current_candidate,
    find_candidates,
    is_sure_rename,
    without_blanks,
)
from vidas.repair.moved_links import with_new_urls
from vidas.repair.new_pages import NewPages, ScoringContext
from vidas.repair.probability import APPLY_FROM, SUGGEST_FROM, doubt_for
from vidas.repair.query_text import is_by_position, takes_all_text
from vidas.repair.rows import Rows, find_renamed_rows, find_rows, is_stale
from vidas.repair.scoring import Candidate, confidence, is_convincing, is_disproved, needs_no_search
from vidas.repair.target import RepairTarget
from vidas.repair.time_limit import checkpoint
from vidas.repair.weights import MODEL, ROWS, SCORES, VETOES

#: The candidate that each query has been given so far.
_Claims: TypeAlias = dict[RepairTarget, Candidate]


class DecisionKind(Enum):
    """What to do with a query."""

    KEEP = auto()
    REPLACE = auto()
    #: It is proven to read something else, and nothing replaces it.
    EMPTY = auto()
    ABSTAIN = auto()


@dataclass(frozen=True, slots=True)
class Decision:
    """What the engine proposes for one query, and why."""

    outcome: DecisionKind
    replacement: Expression | None = None
    #: Whether the query found the wrong thing, rather than nothing.
    misread: bool = False
    score: float = 0.0
    evidence: tuple[str, ...] = ()
    #: What the query now gives, for each of the pages or rows.
    cells: tuple[tuple[Scope, tuple[Hit, ...]], ...] = ()
    #: Whether the replacement finds what the query does with the names that replaced its own.
    is_rename: bool = False
    #: What the replacement's hit is like, if it is to give no more than one.
    single_hit: SingleHit | None = None
    #: The links that it gives, if they lead to a new form of URL.
    new_urls: tuple[str, ...] = ()
    #: The chance that it is right.
    confidence: float = 0.0

    @property
    def works(self) -> bool:
        """Whether the query, or its replacement, finds its values."""
        return self.outcome in (DecisionKind.KEEP, DecisionKind.REPLACE)

    @property
    def doubt(self) -> str:
        """Why the replacement is not likely enough to be applied, if it is not."""
        return doubt_for(self.confidence) if self.outcome is DecisionKind.REPLACE else ""


def decide_repairs(targets: Sequence[RepairTarget], pages: Sequence[Page]) -> dict[Query, Decision]:
    """Return decisions on a callback's outermost queries and those under them, from all `pages`."""
    scopes = scopes_of(None, pages)
    decisions = _decide(targets, scopes, suspect_all=False)
    for target in targets:
        if not _links_work(target, decisions) and (moved := with_new_urls(target, pages)):
            again = _decide([moved], scopes, suspect_all=False)
            if _links_work(moved, again):
                decisions |= _noting_new_urls(moved, again)
    return decisions


def _links_work(target: RepairTarget, decisions: dict[Query, Decision]) -> bool:
    """Return whether its links are found and, if a repair leads to them, will be let through."""
    for leaf in (leaf for leaf in target.leaves if leaf.usual.is_link):
        decision = decisions.get(leaf.query)
        if decision is None or not decision.works:
            return False
        is_repaired = any(decisions[step].replacement for step in leaf.query.lineage)
        urls = (hit.value for _, hits in decision.cells for hit in hits)
        if is_repaired and not any(map(leaf.link_rule.resembles, urls)):
            return False
    return True


def _noting_new_urls(
    target: RepairTarget, decisions: dict[Query, Decision]
) -> dict[Query, Decision]:
    """Return the decisions, with the URLs of a new form on the outermost that replaces a query."""
    for leaf in (leaf for leaf in target.leaves if leaf.new_urls):
        for query in leaf.query.lineage:
            if decisions[query].replacement:
                decisions[query] = replace(decisions[query], new_urls=leaf.new_urls)
                break
    return decisions


def _decide(
    targets: Sequence[RepairTarget], scopes: Sequence[Scope], *, suspect_all: bool
) -> dict[Query, Decision]:
    checkpoint()
    if not scopes:
        return {}
    new = NewPages(sample_evenly(scopes))
    # A query may have hits on the samples and none in its profile, if the callback edits the tree.
    targets = [target for target in targets if target.usual.filled and target.hits]
    decisions: dict[Query, Decision] = {}
    for target in targets:
        decisions |= _restore_order(target, Decision(DecisionKind.KEEP), new)
    targets = [target for target in targets if target.query not in decisions]
    leaves = [target for target in targets if not target.children]
    decisions |= _decide_values(leaves, new, suspect_all)
    for target in targets:
        if target.children:
            decisions |= _decide_rows(target, new, suspect_all)
        if (decision := decisions[target.query]).replacement:
            decisions |= _restore_order(target, decision, new)
    return decisions


def _restore_order(target: RepairTarget, basis: Decision, new: NewPages) -> dict[Query, Decision]:
    """Return the decisions that put a list back in its order, if the callback needs that.

    The list is that of the replacement in `basis` or, with none, what answers for the query now.
    """
    usual, expression = target.usual, basis.replacement or target.current
    if not (usual.order and expression) or expression.order:
        return {}
    ordered = replace(expression, order=usual.order)
    found = [(scope, target.read(expression, scope)) for scope in new.scopes]
    if ordered in target.rejected or not usual.is_out_of_order(found):
        return {}
    decision = replace(
        basis,
        outcome=DecisionKind.REPLACE,
        replacement=ordered,
        misread=basis.misread or not basis.replacement,
        score=basis.score or 2 * SCORES["enough"],
        confidence=basis.confidence or APPLY_FROM,
        evidence=(
            *basis.evidence,
            "the spider takes them by position, and their labels have moved",
        ),
        cells=tuple((scope, tuple(target.read(ordered, scope))) for scope in new.scopes),
    )
    below = _decide(target.children, rows_of(ordered, new.scopes), suspect_all=False)
    return {target.query: decision, **below}


# Queries that read values.


def _decide_values(
    targets: Sequence[RepairTarget], new: NewPages, suspect_all: bool
) -> dict[Query, Decision]:
    claims: _Claims = {}
    current: dict[RepairTarget, Candidate | None] = {}
    undecided: dict[RepairTarget, list[Candidate]] = {}
    min_score = SCORES["enough"] - SCORES["negligible"]
    for target in targets:
        context = ScoringContext(target, new)
        now = current_candidate(context)
        if (suspect_all or target.is_suspect) and not (now and needs_no_search(now)):
            undecided[target] = find_candidates(context, min_score=min_score)
            now = now and add_slow_evidence(context, now)
        elif now:
            claims[target] = now
        current[target] = now
    # The best-supported claim goes first, so that no two queries take one hit.
    while choices := {
        target: choice
        for target, candidates in undecided.items()
        if (choice := _choose(target, candidates, current[target], claims))
    }:
        target = max(choices, key=lambda t: (not choices[t].is_doubted, choices[t].score))
        claims[target] = choices[target]
        del undecided[target]
    return {
        target.query: _keep_or_replace(target, claims[target], current[target], new)
        if target in claims
        else _empty_or_abstain(target, current[target], claims)
        for target in targets
    }


def _choose(
    target: RepairTarget, candidates: list[Candidate], current: Candidate | None, claims: _Claims
) -> Candidate | None:
    """Return what should answer for the query, among the hits that no other query has claimed."""
    free = [candidate for candidate in candidates if not _owner(target, candidate, claims)]
    # A suggestion leaves the feed as it is, so it is no answer to a query that misreads.
    least = APPLY_FROM if current else SUGGEST_FROM
    if current and (_owner(target, current, claims) or is_disproved(current)):
        free = [candidate for candidate in free if not candidate.hits & current.hits]
        current = None
    # Under its new names, the query has the standing of one that still works.
    standing = current or _renamed_query(target, free)
    if not free or (chance := confidence(free[0], free, target.usual)) < least:
        return standing
    best = free[0]
    if standing and (chance < APPLY_FROM or not _displaces(target, best, standing)):
        return standing
    # A less brittle selector may reach the same values in a wrapper.
    lowest = best.score - SCORES["lead"]
    alike = (other for other in free if other.values == best.values and other.score >= lowest)
    cheapest = min(alike, key=lambda candidate: candidate.cost)
    return replace(best, expression=cheapest.expression, column=cheapest.column, confidence=chance)


def _renamed_query(target: RepairTarget, candidates: list[Candidate]) -> Candidate | None:
    """Return the query under its new names, which its place proves whatever its rivals score."""
    if renamed := next((c for c in candidates if _is_query_renamed(target, c)), None):
        chance = confidence(renamed, candidates, target.usual)
        return replace(renamed, confidence=max(APPLY_FROM, chance))
    return None


def _is_query_renamed(target: RepairTarget, candidate: Candidate) -> bool:
    """Return whether the candidate is the query's own hits, in a wrapper with a new name."""
    if not is_sure_rename(candidate):
        return False
    # The texts of a whole region may be anything, so only its place tells it.
    if takes_all_text(target.query.expression) and target.usual.most_hits > 1:
        return True
    old, new = target.hits[0].element, next(filter(None, candidate.column))[0].element
    return name_of(old) == name_of(new) and is_convincing(candidate, (), target.usual)


def _displaces(target: RepairTarget, best: Candidate, standing: Candidate) -> bool:
    """Return whether a candidate is to be preferred to the query's own hits."""
    if best.values == standing.values or best.score < standing.score + SCORES["lead_over_current"]:
        return False
    if standing.label_objections or is_by_position(target.query.expression):
        return True
    # A query that gets what it asks for by name stays, unless its values are shown to be elsewhere.
    is_other_part = {hit.element for hit in best.hits} == {hit.element for hit in standing.hits}
    return (
        is_other_part or standing.score < 0 or bool(_identified_by(best) - _identified_by(standing))
    )


def _identified_by(candidate: Candidate) -> set[str]:
    return {name for e in candidate.evidence if e.identifies for name in e.features}


def _owner(target: RepairTarget, candidate: Candidate, claims: _Claims) -> RepairTarget | None:
    """Return the query that has these hits already, unless the two always shared theirs."""
    for other, claim in claims.items():
        is_taken = len(claim.hits & candidate.hits) > VETOES["overlap"] * len(candidate.hits)
        competes = other is not target and other.usual.is_link == target.usual.is_link
        if is_taken and competes and not _shared_hits(target, other):
            return other
    return None


def _shared_hits(first: RepairTarget, second: RepairTarget) -> bool:
    return any(
        set(hits).intersection(second.usual.read(second.query.expression, scope))
        for scope, hits in first.cells[:12]
    )


def _keep_or_replace(
    target: RepairTarget, claim: Candidate, current: Candidate | None, new: NewPages
) -> Decision:
    """Return the decision on a query that has been given a candidate."""
    cells = tuple(zip(new.scopes, map(tuple, claim.column), strict=True))
    at_root = target.query.parent is None
    if claim is current or claim.expression.is_equivalent(target.current, at_root=at_root):
        chance = MODEL.confidence([claim.score])
        return Decision(DecisionKind.KEEP, score=claim.score, cells=cells, confidence=chance)
    if target.query.is_equivalent(claim.expression):
        return Decision(DecisionKind.ABSTAIN)
    # Elements left empty make no candidate, but they would still answer in place of the repair.
    misread = any(target.current and target.usual.read(target.current, s) for s in new.scopes)
    score = claim.score if claim.is_doubted else max(claim.score, SCORES["enough"])
    return Decision(
        DecisionKind.REPLACE,
        claim.expression if is_sure_rename(claim) else without_blanks(target, claim, new.scopes),
        misread,
        score,
        claim.reasons,
        cells,
        is_sure_rename(claim),
        _single_hit(target, claim, new),
        confidence=claim.confidence or 0.0,
    )


def _single_hit(target: RepairTarget, claim: Candidate, new: NewPages) -> SingleHit | None:
    """Return what the claim's hit is like, if the query and it both have one at most everywhere."""
    usual, old = target.usual, target.query.expression
    # Under its new names, the query gives on any page just what it would have given.
    if usual.most_hits > 1 or usual.is_link or claim.expression.function or is_sure_rename(claim):
        return None
    before = (old.hits(scope.element) for scope, _ in target.cells)
    now = (claim.expression.hits(scope.element) for scope in new.scopes)
    if any(len(hits) > 1 for hits in chain(before, now)):
        return None
    return SingleHit.of(list(claim.hits), is_first=is_by_position(old))


def _empty_or_abstain(target: RepairTarget, current: Candidate | None, claims: _Claims) -> Decision:
    """Return the decision on a query that has been given no candidate, not even its own hits."""
    if current is None:
        return Decision(DecisionKind.ABSTAIN)
    notes = current.label_objections
    if owner := _owner(target, current, claims):
        notes += (f"its hits now belong to {', '.join(owner.fields) or owner.query}",)
    kind = DecisionKind.ABSTAIN if None in target.rejected else DecisionKind.EMPTY
    # Either its hits are surely another query's, or the model doubts them by themselves.
    taken = (claims[owner].confidence or MODEL.confidence([claims[owner].score])) if owner else 0.0
    chance = max(taken, min(0.99, round(1 - MODEL.confidence([current.score]), 2)))
    return Decision(kind, misread=True, evidence=notes, confidence=chance)


# Queries that find rows. Rows are right if the queries under them work.


def _decide_rows(target: RepairTarget, new: NewPages, suspect_all: bool) -> dict[Query, Decision]:
    current = rows_of(target.current, new.scopes) if target.current else []
    below = _decide(target.children, current, suspect_all=suspect_all)
    kind = DecisionKind.KEEP if current else DecisionKind.ABSTAIN
    unchanged = {target.query: Decision(kind), **below}
    is_suspect = suspect_all or any(each.is_suspect for each in (target, *target.leaves))
    if not is_suspect or _rows_work(target, below) or not (best := _best_rows(target, new)):
        return unchanged
    rows, below = best
    if list(rows.scopes) == current:
        # Only the queries under them needed a closer look.
        return {target.query: Decision(DecisionKind.KEEP), **below}
    if target.query.is_equivalent(rows.expression):
        return unchanged
    working = [below[leaf.query] for leaf in target.leaves if _works(leaf, below)]
    scores = [decision.score for decision in working]
    note = (
        "a new name stands where the query's did"
        if rows.is_rename
        else f"{len(scores)} of the {len(target.leaves)} queries under it work "
        f"in these {len(rows.scopes)} elements"
    )
    score = fmean(scores or [SCORES["enough"]])
    repair = Decision(
        DecisionKind.REPLACE,
        rows.expression,
        bool(current),
        score,
        (note,),
        is_rename=rows.is_rename,
        confidence=max([APPLY_FROM * rows.is_rename, *(d.confidence for d in working)]),
    )
    return {target.query: repair, **below}


def _best_rows(target: RepairTarget, new: NewPages) -> tuple[Rows, dict[Query, Decision]] | None:
    """Return the set of rows in which the queries under them do best, with their decisions."""
    if rows := find_renamed_rows(target, new):
        below = _decide(target.children, rows.scopes, suspect_all=True)
        regular = _mostly_filled(target.children, ROWS["regular_fill_rate"])
        # The rows are known by their place, so it is enough that the queries find something there.
        if _rows_work(target, below) or all(
            c.query in below and below[c.query].works for c in regular
        ):
            return rows, below
    best, best_score = None, -math.inf
    for rows in find_rows(target, new):
        below = _decide(target.children, rows.scopes, suspect_all=True)
        if _rows_work(target, below):
            score = _score_rows(target, rows, below, len(new.scopes))
            if score > best_score:
                best, best_score = (rows, below), score
    return best


def _works(leaf: RepairTarget, decisions: dict[Query, Decision]) -> bool:
    decision = decisions.get(leaf.query)
    if decision is None or not decision.works:
        return False
    # Where every row had the same few cells, a "row" with fewer is only a part of one.
    usual, counts = leaf.usual, [len(hits) for _, hits in decision.cells if hits]
    was_constant = usual.hits == usual.most_hits * usual.filled
    if was_constant and counts and fmean(counts) < ROWS["cells_share"] * usual.most_hits:
        return False
    # A query such as ``td::text`` matches in any table, so its values must be right too.
    return decision.score >= SCORES["enough"] - ROWS["score_slack"]


def _rows_work(target: RepairTarget, decisions: dict[Query, Decision]) -> bool:
    regular = _mostly_filled(target.leaves, ROWS["regular_fill_rate"])
    return sum(_works(leaf, decisions) for leaf in regular) >= ROWS["working_share"] * len(regular)


def _mostly_filled(targets: list[RepairTarget], fill_rate: float) -> list[RepairTarget]:
    """Return the targets that have at least this fill rate, or all of them if none has."""
    return [target for target in targets if target.usual.fill_rate >= fill_rate] or targets


def _score_rows(
    target: RepairTarget, rows: Rows, decisions: dict[Query, Decision], pages: int
) -> float:
    """Return more for rows that give more whole records, and as many empty ones as before."""
    working = [leaf for leaf in target.leaves if _works(leaf, decisions)]
    scores = sum(min(ROWS["query_score_max"], decisions[leaf.query].score) for leaf in working)
    fresh = [row for row in rows.scopes if not is_stale(target, row)]
    whole = _count_whole(fresh, [leaf for leaf in working if leaf in target.children], decisions)
    empty_share = 1 - max(leaf.usual.fill_rate for leaf in target.leaves)
    usually_empty = empty_share * target.usual.hits / target.usual.filled
    stray = abs((len(rows.scopes) - whole) / pages - usually_empty)
    # A spider that skips a heading by its position would skip a record.
    if target.usual.is_sliced and stray >= ROWS["stray_if_sliced"]:
        return -math.inf
    return (
        ROWS["query_score"] * scores
        + ROWS["likeness"] * rows.likeness
        + ROWS["whole_records"] * math.log(1 + whole)
        - min(ROWS["stray_max"], ROWS["stray_row"] * stray)
    )


def _count_whole(
    rows: list[Scope], leaves: list[RepairTarget], decisions: dict[Query, Decision]
) -> int:
    """Return how many of the rows have most of the values that a record usually has."""
    needed = [
        (leaf.usual, decisions[leaf.query].replacement or leaf.query.expression)
        for leaf in _mostly_filled(leaves, ROWS["needed_fill_rate"])
    ]
    found = (sum(bool(usual.read(query, row)) for usual, query in needed) for row in rows)
    return sum(count >= ROWS["whole_share"] * len(needed) for count in found)
