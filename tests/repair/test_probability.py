import math
from importlib.resources import files
from random import Random

import numpy as np
import pytest

from benchmarks.conditional_logit import Choice, as_toml, best_answer, fit, fit_calibrated
from vidas.repair import weights
from vidas.repair.probability import Action, Model, action_for, doubt_for

MODEL = Model({"label": 4.0, "tag": 1.0, "struck_out": -math.inf}, none=3.0)


@pytest.mark.parametrize(
    ("confidence", "action", "doubt"),
    [
        (0.99, Action.APPLY, ""),
        (0.6, Action.APPLY, ""),
        (0.58, Action.SUGGEST, "the chance that it is right is only 58%"),
        (0.3, Action.SUGGEST, "the chance that it is right is only 30%"),
        (0.29, Action.ABSTAIN, "the chance that it is right is only 29%"),
    ],
)
def test_the_confidence_decides_what_is_done(confidence, action, doubt):
    assert (action_for(confidence), doubt_for(confidence)) == (action, doubt)


@pytest.mark.parametrize(
    ("scores", "rivals", "confidence"),
    [
        ([3.0], [], 0.5),
        ([3.0, 3.0], [], 0.67),
        ([3.0], [3.0], 0.33),
        ([5000.0], [5000.0], 0.5),
        ([5000.0], [-math.inf], 0.99),
        ([-5000.0], [], 0.0),
        ([-math.inf], [], 0.0),
        ([], [], 0.0),
    ],
)
def test_an_answer_shares_the_odds_with_its_rivals_and_with_none(scores, rivals, confidence):
    assert MODEL.confidence(scores, rivals) == confidence


def test_a_feature_that_rules_out_does_so_only_when_it_is_observed():
    assert MODEL.score({"label": 1, "struck_out": 0, "unknown": 1}) == 4
    assert MODEL.score({"label": 1, "struck_out": 1}) == -math.inf


def test_the_shipped_table_has_each_fitted_feature_with_its_sign():
    shipped = Model.from_toml(files("vidas.repair").joinpath("fitted.toml").read_text())

    assert list(shipped.weights) == list(weights.SIGNS)
    assert [n for n, sign in weights.SIGNS.items() if shipped.weights[n] * sign < 0] == []


def choices(seed, count):
    """Choices made by a model with the weights 3, -2 and 1, whose `none` is 2."""
    chance = Random(seed)
    for number in range(count):
        features = np.array([[2 * chance.random() for _ in range(3)] for _ in range(4)])
        [right] = chance.choices(range(5), np.exp([*features @ [3, -2, 1], 2]))
        yield Choice(features, np.arange(4) == right, np.arange(4), fold=number % 3)


def test_fitting_finds_the_weights_that_made_the_choices():
    model = fit(list(choices(1, 2000)), {"a": 1, "b": -1, "c": 0})

    assert [*model.weights.values(), model.none] == pytest.approx([3, -2, 1, 2], abs=0.4)
    assert Model.from_toml(as_toml(model, "A comment.")) == model


def test_a_feature_that_counts_the_wrong_way_is_left_out():
    assert fit(list(choices(1, 200)), {"a": 1, "b": -1, "c": -1}).weights["c"] == 0


def test_the_calibrated_confidence_is_the_share_that_is_right():
    model = fit_calibrated(list(choices(2, 600)), {"a": 1, "b": -1, "c": 1})

    log_odds, is_right = np.array([best_answer(model, c) for c in choices(3, 2000)]).T
    said = np.array([model.confidence([odds + model.none]) for odds in log_odds])
    for level in (said < 0.6, said >= 0.8):
        assert is_right[level].mean() == pytest.approx(said[level].mean(), abs=0.08)
