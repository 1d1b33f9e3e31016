import pickle
import subprocess
import sys

import pytest

from tests.verify.goods import changed, checked, findings, goods, profile_of
from vidas import Verifier
from vidas.errors import VidasError
from vidas.verify.alarm import Symptom
from vidas.verify.items import flatten
from vidas.verify.methods import METHODS, check_method
from vidas.verify.model import train


@pytest.fixture(scope="module")
def profile():
    return profile_of(goods(100, seed=0))


@pytest.mark.parametrize(
    ("name", "full"),
    [
        ("default", "default"),
        ("fave", "fave:knn"),
        (" MAVE:pca", "mave:pca"),
        ("rapture", "rapture"),
    ],
)
def test_names_are_completed(name, full):
    assert check_method(name) == full


@pytest.mark.parametrize("name", ["", "knn", "fave:", "fave:pca", "rapture:knn", None])
def test_a_wrong_name_is_refused_with_the_right_ones(name):
    with pytest.raises(VidasError, match=r"default, rapture, fave:knn.*mave:autoencoder"):
        Verifier(method=name)


def test_checking_a_name_loads_no_scikit_learn():
    script = "import sys, vidas; vidas.Verifier(method='mave:pca'); print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize("method", [name for name in METHODS if name != "default"])
def test_a_published_method_reports_wrong_values_and_empty_ones(profile, method):
    model = pickle.loads(pickle.dumps(train(profile, method)))
    run = changed(
        changed(goods(50), "title", lambda item: item["price"]), "maker", lambda item: None
    )
    assert findings(model, run).items() >= {"title": Symptom.UNLIKE, "maker": Symptom.EMPTY}.items()
    if method != "fave:svm":  # It rejects half of all healthy values.
        assert findings(model, goods(50)) == {}


def test_it_takes_a_majority(profile):
    model = train(profile, "fave:knn")
    assert findings(model, changed(goods(50), "title", lambda item: item["price"], share=0.5)) == {}
    (alarm,) = checked(
        model, changed(goods(50), "title", lambda item: item["price"], share=0.52)
    ).alarms()
    assert (alarm.field, alarm.share) == ("title", 0.52)


def test_a_rejected_value_is_suspect_only_after_the_alarm(profile):
    model = train(profile, "fave:knn")
    run = changed(goods(200), "title", lambda item: item["price"])
    assert checked(model, []).suspect_fields(flatten(run[0])) == []
    assert [field for field, _ in checked(model, run).suspect_fields(flatten(run[0]))] == ["title"]


def test_a_two_class_method_still_judges_a_field_that_stands_alone():
    def prices(field, seed):
        return [{"price": item[field]} for item in goods(50, seed)]

    verifier = Verifier(method="fave:knn").fit(prices("price", 0))
    assert verifier.check(prices("price", 1)) == []
    assert [alarm.field for alarm in verifier.check(prices("title", 1))] == ["price"]
