"""Turning a candidate's features into a score, and the vetoes that no score outweighs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vidas.documents.page import Hit
from vidas.documents.query import Expression
from vidas.documents.query_profile import QueryProfile
from vidas.documents.tokens import TokenSet
from vidas.repair.features import Evidence
from vidas.repair.new_pages import Column
from vidas.repair.weights import FEATURES, SCORES, VETOES


def weigh(features: Mapping[str, float]) -> float:
    """Return the sum of some features, each times its weight."""
    return sum(FEATURES[name] * value for name, value in features.items())


@dataclass(frozen=True)
class Candidate:
    """An expression that may answer for a query, with its hits and the evidence about them."""

    expression: Expression
    column: Column
    evidence: tuple[Evidence, ...]
    #: How brittle the expression is.
    cost: float = 0.0

    @cached_property
    def features(self) -> dict[str, float]:
        """The value of every feature, which is 0 for one that was not observed."""
        observed = {name: value for each in self.evidence for name, value in each.features.items()}
        return dict.fromkeys(FEATURES, 0.0) | observed | {"brittleness": self.cost}

    @cached_property
    def score(self) -> float:
        """The weighted sum of its features."""
        total = sum(weigh(evidence.features) for evidence in self.evidence)
        return total + FEATURES["brittleness"] * self.cost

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
        return tuple(e.note for e in ranked if weigh(e.features) >= SCORES["worth_a_note"])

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


def is_convincing(best: Candidate, others: Sequence[Candidate], usual: QueryProfile) -> bool:
    """Return whether the best candidate is good enough, and far enough ahead, to be a repair."""
    is_clear_list = usual.most_hits > 1 and best.score >= SCORES["unidentified_list"]
    is_identified = is_clear_list or any(evidence.identifies for evidence in best.evidence)
    if best.score < SCORES["enough"] or not is_identified:
        return False
    if usual.is_link:
        return True
    is_alone = len(best.column) == 1
    if _is_vetoed(best) or (is_alone and best.score < SCORES["enough"] + SCORES["extra_if_alone"]):
        return False
    values = TokenSet(hit.value for hit in best.hits)
    rivals = (other for other in others if not any(hit.value in values for hit in other.hits))
    return all(best.score >= rival.score + SCORES["lead"] for rival in rivals)


def _is_vetoed(candidate: Candidate) -> bool:
    features = candidate.features
    return (
        features["all_the_same"] >= VETOES["notice"]
        or features["first_variation"] > 0
        or features["label_attached"] > 0
        or features["shape_fit"] <= VETOES["shape_unacceptable"]
        or _is_look_alike(candidate)
    )


def _is_look_alike(candidate: Candidate) -> bool:
    """Return whether values of the usual form all differ from what the same records had."""
    features = candidate.features
    is_confirmed = (
        features["steady_label_kept"]
        or features["bound_label_kept"]
        or features["same_role"] >= VETOES["same_role_confirms"]
        or _is_in_structured_data(candidate)
    )
    # A change of format also changes every value, but then the form is not the usual one.
    return (
        len(candidate.column) > 1
        and _record_balance(candidate) <= VETOES["records_all_differ"]
        and features["shape_fit"] > VETOES["shape_usual"]
        and not is_confirmed
    )


def _record_balance(candidate: Candidate) -> float:
    """Return above 0 if known records mostly kept their values, and below if they have others."""
    kept, changed = candidate.features["records_kept"], candidate.features["records_changed"]
    return VETOES["kept_records_credit"] * kept - VETOES["changed_records_debit"] * changed


def _is_in_structured_data(candidate: Candidate) -> bool:
    return candidate.features["structured_data_agrees"] >= VETOES["structured_data_confirms"]
