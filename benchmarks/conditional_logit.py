"""Fitting a `Model` to choices among candidates, of whatever kind, with scikit-learn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from vidas.repair.probability import Model

#: The inverse strength of the penalty on large weights.
_C = 4.0
#: The constant is given this value, so that the penalty hardly holds its weight back.
_CONSTANT = 10.0
_ROUNDS = 6


@dataclass
class Choice:
    """The candidates for one thing, of which any number are right."""

    #: A row for each candidate, and a column for each feature.
    features: np.ndarray
    is_right: np.ndarray
    #: The same number for the candidates that give the same answer.
    answers: np.ndarray
    fold: int
    weight: float = 1.0


def fit(choices: Sequence[Choice], signs: Mapping[str, int]) -> Model:
    """Return the model that best tells the right answer from each wrong one, "none" included.

    In a conditional logit model, the odds between two answers depend on nothing but the difference
    of their features. So a logistic regression on those differences finds its weights. `signs` has
    the features in the order of the columns, with 1, -1, or 0 for either sign. A feature whose
    weight gets the other sign is left out.
    """
    allowed = np.array([*signs.values(), 0])
    weights, is_used = allowed.astype(float), np.ones(len(allowed), bool)
    for number in range(_ROUNDS):
        blocks = [_differences(choice, weights) for choice in choices]
        rows = np.vstack(blocks)[:, is_used]
        # The regression needs two classes, so every other pair is turned round.
        side = np.where(np.arange(len(rows)) % 2, 1, -1)
        counts = np.repeat([choice.weight for choice in choices], [len(b) for b in blocks])
        regression = LogisticRegression(C=_C, fit_intercept=False, solver="newton-cholesky")
        weights = np.zeros(len(allowed))
        weights[is_used] = regression.fit(rows * side[:, None], side, counts).coef_[0]
        # The first round only finds which candidate stands for each answer.
        if not number:
            continue
        if not (is_contrary := weights * allowed < 0).any():
            break
        weights[is_contrary], is_used[is_contrary] = 0, False
    found = weights[:-1].round(2).tolist()
    return Model(dict(zip(signs, found)), none=round(-_CONSTANT * float(weights[-1]), 2))


def _differences(choice: Choice, weights: np.ndarray) -> np.ndarray:
    """Return the features of the right answer less those of each other, by its best candidate."""
    rows = np.c_[choice.features, np.full(len(choice.answers), _CONSTANT)]
    order = np.argsort(-(rows @ weights))
    best = order[np.sort(np.unique(choice.answers[order], return_index=True)[1])]
    right, wrong = rows[best[choice.is_right[best]]], rows[best[~choice.is_right[best]]]
    return np.vstack([right[0] - wrong, right[0]]) if len(right) else -wrong


def best_answer(model: Model, choice: Choice) -> tuple[float, bool]:
    """Return the log-odds of the best candidate's answer, and whether it is right."""
    scores = choice.features @ np.array(list(model.weights.values()))
    best = scores.argmax()
    is_same = choice.answers == choice.answers[best]
    return model.log_odds(scores[is_same], scores[~is_same]), bool(choice.is_right[best])


def fit_calibrated(choices: Sequence[Choice], signs: Mapping[str, int]) -> Model:
    """Return a model with Platt's calibration, from what each fold gets when it is left out."""
    outcomes, counts = [], []
    for fold in {choice.fold for choice in choices}:
        model = fit([choice for choice in choices if choice.fold != fold], signs)
        for choice in (choice for choice in choices if choice.fold == fold):
            outcomes.append(best_answer(model, choice))
            counts.append(choice.weight)
    log_odds, is_right = zip(*outcomes)
    platt = LogisticRegression().fit(np.array(log_odds)[:, None], is_right, counts)
    slope, intercept = (round(float(x), 2) for x in (platt.coef_[0, 0], platt.intercept_[0]))
    return replace(fit(choices, signs), slope=slope, intercept=intercept)


def as_toml(model: Model, comment: str) -> str:
    """Return the table that `Model.from_toml` reads."""
    head = [f"{name} = {getattr(model, name)}" for name in ("none", "slope", "intercept")]
    body = [f"{name} = {weight + 0.0}" for name, weight in model.weights.items()]
    return "\n".join([f"# {comment}", *head, "", "[weights]", *body, ""])
