"""Turning a candidate's features into a score and a confidence, and the vetoes on both."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vidas.documents.page import Hit
from vidas.documents.query import Expression
from vidas.documents.query_profile import QueryProfile
from vidas.repair.features import Evidence
from vidas.repair.new_pages import Column
from vidas.repair.probability import MOST_TO_SUGGEST, Action, action_for
from vidas.repair.weights import MODEL, SCORES, VETOES


def weigh(features: Mapping[str, float]) -> float:
    """Return the sum of some features, each times its weight."""
    return MODEL.score(features)


@dataclass(frozen=True)
class Candidate:
    """An expression that may answer for a query, with its hits and the evidence about them."""

    expression: Expression
    column: Column
    evidence: tuple[Evidence, ...]
    #: How brittle the expression is.
    cost: float = 0.0
    #: The chance that it is right, once it has been chosen from among others.
    confidence: float | None = None

    @property
    def is_doubted(self) -> bool:
        """Whether it was chosen with too little confidence to be applied."""
        return self.confidence is not None and action_for(self.confidence) is not Action.APPLY

    @cached_property
    def features(self) -> dict[str, float]:
        """The value of every feature, which is 0 for one that was not observed."""
        observed = {name: value for each in self.evidence for name, value in each.features.items()}
        is_identified = any(evidence.identifies for evidence in self.evidence)
        return defaultdict(float, observed, identified=is_identified, brittleness=self.cost)

    @cached_property
    def score(self) -> float:
        """The weighted sum of its features."""
        return weigh(self.features)

    @cached_property
    def hits(self) -> frozenset[Hit]:
        """Its hits in all the pages or rows."""
        return frozenset(hit for hits in self.column for hit in hits)

    @cached_property
    def values(self) -> tuple[tuple[str, ...], ...]:
        """Its values in each page or row."""
        return tuple(tuple(hit.value for hit in hits) for hits in self.column)

    @property
    def reasons(self) -> tuple[str, ...]:
        """The notes of the evidence that speaks for it, strongest first."""
        ranked = sorted(self.evidence, key=lambda evidence: -weigh(evidence.features))
        telling = (e for e in ranked if e.identifies or weigh(e.features) >= SCORES["worth_a_note"])
        return tuple(evidence.note for evidence in telling if evidence.note)

    @property
    def label_objections(self) -> tuple[str, ...]:
        """The note that says that its label is another field's or a new one, if it is."""
        return tuple(
            evidence.note
            for evidence in self.evidence
            if evidence.features.get("label_changed") or evidence.features.get("label_confusable")
        )


def needs_no_search(current: Candidate) -> bool:
    """Return whether a query's present hits score well, with nothing much against them."""
    worst = min(weigh(evidence.features) for evidence in current.evidence)
    return current.score >= SCORES["enough"] and worst > SCORES["worst_without_search"]


def is_disproved(current: Candidate) -> bool:
    """Return whether a query's present hits are something other than what it used to read."""
    features, records = current.features, _record_balance(current)
    if not current.label_objections:
        return False
    if records >= VETOES["records_confirm"] or _is_in_structured_data(current):
        return False
    # A new label alone may be a new word for the same thing.
    return (
        records <= VETOES["records_differ"]
        or features["shape_fit"] <= VETOES["shape_differs"]
        or features["label_of_another"] + features["old_label_elsewhere"]
        >= VETOES["labels_disprove"]
    )


def confidence(best: Candidate, others: Sequence[Candidate], usual: QueryProfile) -> float:
    """Return the chance that a candidate gives what the query should, and none of the `others`.

    It is 0 after a veto, and only enough for a suggestion if a look-alike would do as well.
    """
    if is_vetoed(best, usual):
        return 0.0
    chance = MODEL.confidence(*_scores_by_side(best, others, usual))
    return min(chance, MOST_TO_SUGGEST) if _may_be_look_alike(best, usual) else chance


def _may_be_look_alike(candidate: Candidate, usual: QueryProfile) -> bool:
    """Return whether nothing identifies a single value, not even its place on several pages."""
    features = candidate.features
    is_in_place = features["same_place"] and len(candidate.column) > 1
    return usual.most_hits == 1 and not (features["identified"] or is_in_place)


def is_convincing(best: Candidate, others: Sequence[Candidate], usual: QueryProfile) -> bool:
    """Return whether a candidate is likely enough to be applied."""
    return action_for(confidence(best, others, usual)) is Action.APPLY


def _scores_by_side(
    best: Candidate, others: Sequence[Candidate], usual: QueryProfile
) -> tuple[list[float], list[float]]:
    """Return the scores of the candidates that give the same as `best`, and those of the rest."""
    answer, alike = answer_of(best, usual), [best.score]
    rivals: list[float] = []
    for other in others:
        if other is not best and not is_vetoed(other, usual):
            # A pager's links lead to the same pages in the end, if the next one is among them.
            both_go_on = best.features["next_page"] == other.features["next_page"] == 1
            is_alike = both_go_on or answer_of(other, usual) == answer
            (alike if is_alike else rivals).append(other.score)
    return alike, rivals


def answer_of(candidate: Candidate, usual: QueryProfile) -> Hashable:
    """Return what the callback would get from a candidate. Links count once, in any order."""
    return tuple(map(frozenset, candidate.values)) if usual.is_link else candidate.values


def is_vetoed(candidate: Candidate, usual: QueryProfile) -> bool:
    """Return whether a candidate cannot be a repair, whatever its score."""
    features = candidate.features
    return not usual.is_link and (
        features["all_the_same"] >= VETOES["notice"]
        or features["first_variation"] > 0
        or features["label_attached"] > 0
        or features["shape_fit"] <= VETOES["shape_unacceptable"]
        or (features["other_role"] >= VETOES["other_role"] and not features["identified"])
        or (_is_something_else(candidate) and not _is_confirmed(candidate))
    )


def _is_something_else(candidate: Candidate) -> bool:
    """Return whether the old pages had the texts elsewhere, or all known records had others."""
    features = candidate.features
    # A change of format also changes every value, but then the form is not the usual one.
    return features["stale_text"] >= VETOES["stale"] or (
        len(candidate.column) > 1
        and _record_balance(candidate) <= VETOES["records_all_differ"]
        and features["shape_fit"] > VETOES["shape_usual"]
    )


def _is_confirmed(candidate: Candidate) -> bool:
    features = candidate.features
    return bool(
        features["steady_label_kept"]
        or features["bound_label_kept"]
        or features["same_role"] >= VETOES["same_role_confirms"]
        or _is_in_structured_data(candidate)
    )


def _record_balance(candidate: Candidate) -> float:
    """Return above 0 if known records mostly kept their values, and below if they have others."""
    kept, changed = candidate.features["records_kept"], candidate.features["records_changed"]
    return VETOES["kept_records_credit"] * kept - VETOES["changed_records_debit"] * changed


def _is_in_structured_data(candidate: Candidate) -> bool:
    return candidate.features["structured_data_agrees"] >= VETOES["structured_data_confirms"]
