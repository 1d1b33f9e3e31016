"""Turning the features of rival candidates into a probability, and that into an action.

Nothing here knows what a candidate is, so selectors and JSON paths are judged in the same way.
"""

from __future__ import annotations

import math
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

#: From these confidences on, a repair is suggested, and is applied if there is proof.
SUGGEST_FROM, APPLY_FROM = 0.3, 0.6
MOST_TO_SUGGEST = round(APPLY_FROM - 0.01, 2)
#: No finite set of cases bears out more.
_MOST = 0.99


class Action(Enum):
    """What a confidence allows."""

    APPLY = auto()
    SUGGEST = auto()
    ABSTAIN = auto()


def action_for(confidence: float) -> Action:
    """Return what may be done with a repair that has this chance of being right."""
    if confidence >= APPLY_FROM:
        return Action.APPLY
    return Action.SUGGEST if confidence >= SUGGEST_FROM else Action.ABSTAIN


def doubt_for(confidence: float) -> str:
    """Return why a repair with this confidence is not applied, or "" if it may be."""
    if action_for(confidence) is Action.APPLY:
        return ""
    return f"the chance that it is right is only {confidence:.0%}"


@dataclass
class Model:
    """A conditional logit model: one of the candidates is right, or none of them is.

    A candidate's score is the weighted sum of its features, and each point multiplies its odds
    against any other candidate by e.

    >>> model = Model({"same_label": 4.0, "same_tag": 1.0}, none=3.0)
    >>> best = model.score({"same_label": 1, "same_tag": 1})
    >>> model.confidence([best]), model.confidence([best], rivals=[best])
    (0.88, 0.47)
    """

    #: A feature that is not here weighs nothing. Minus infinity rules a candidate out.
    weights: dict[str, float]
    #: The score of the answer that no candidate is right.
    none: float
    #: The calibration, which maps the model's log-odds to those seen on other sites.
    slope: float = 1.0
    intercept: float = 0.0

    @classmethod
    def from_toml(cls, text: str) -> Model:
        """Return the model in a table that has a key for each of its fields."""
        return cls(**tomllib.loads(text))

    def score(self, features: Mapping[str, float]) -> float:
        """Return the sum of some features, each times its weight."""
        return sum(self.weights.get(name, 0.0) * value for name, value in features.items() if value)

    def log_odds(self, scores: Iterable[float], rivals: Iterable[float] = ()) -> float:
        """Return the log-odds of an answer before calibration. See `confidence`."""
        return _log_sum(scores) - _log_sum([self.none, *rivals])

    def confidence(self, scores: Iterable[float], rivals: Iterable[float] = ()) -> float:
        """Return the chance that an answer is right, to two places.

        `scores` are those of the candidates that give it, and `rivals` those of all the others.
        """
        calibrated = self.slope * self.log_odds(scores, rivals) + self.intercept
        return round(min(_MOST, (1 + math.tanh(calibrated / 2)) / 2), 2)


def _log_sum(scores: Iterable[float]) -> float:
    """Return the logarithm of the sum of e to the power of each score."""
    possible = [score for score in scores if score > -math.inf]
    if not possible:
        return -math.inf
    top = max(possible)
    return top + math.log(sum(math.exp(score - top) for score in possible))
