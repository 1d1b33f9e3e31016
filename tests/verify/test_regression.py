import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tests.verify.goods import goods
from vidas.verify import model as models
from vidas.verify import regression
from vidas.verify.items import flatten
from vidas.verify.profile import Profiler, merge


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_it_finds_what_scikit_learn_does(classes, monkeypatch):
    monkeypatch.setattr(regression, "_TOLERANCE", 1e-5)
    chance = np.random.default_rng(classes)
    labels = np.append(
        np.arange(classes), chance.integers(classes, size=300) * chance.integers(2, size=300)
    )
    examples = [
        np.append(chance.integers(4, size=3) + 2 * label, chance.integers(400, size=2))
        for label in labels
    ]
    columns, starts = np.concatenate(examples), np.arange(0, 5 * len(labels) + 1, 5)
    counts = np.array([np.bincount(example, minlength=400) for example in examples])

    weights, bias = regression.fit(columns, starts, labels, width=400, trust=3)

    theirs = LogisticRegression(C=3, class_weight="balanced", solver="newton-cg", tol=1e-8).fit(
        counts, labels
    )
    ours = regression.softmax(regression.scores(weights, columns, starts) + bias).T
    assert np.abs(ours - theirs.predict_proba(counts)).max() < 0.01


def test_training_loads_neither_scikit_learn_nor_scipy():
    script = """
import sys, vidas
vidas.Verifier().fit({"price": f"${n}.99", "name": "x" * n} for n in range(1, 50))
print("trained", *{"sklearn", "scipy"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.split() == ["trained"], result.stderr


def test_classifiers_are_fitted_again_only_while_the_first_runs_are_taken_in():
    profile, trained = None, [None]
    for run in range(5):
        profiler = Profiler()
        for item in goods(300)[run * 60 :][:60]:
            profiler.add(flatten(item))
        profile = merge(profile, profiler.profile()) if profile else profiler.profile()
        trained.append(models.train(profile, earlier=trained[-1]))

    assert len({id(model.groundwork) for model in trained[1:]}) == 3
    assert trained[-1].fields == models.train(profile).fields
