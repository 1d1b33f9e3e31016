import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.verify.goods import goods
from vidas import ValueClassifier
from vidas.errors import VidasError
from vidas.verify.methods import METHODS, TWO_CLASS

ONE_CLASS = [name for name in METHODS if name not in TWO_CLASS]


def column(field, count=60, seed=0):
    return [item[field] for item in goods(count, seed)]


def labelled(seed=0):
    return column("title", seed=seed) + column("price", seed=seed), [1] * 60 + [0] * 60


@pytest.mark.parametrize("name", METHODS)
def test_each_method_tells_titles_from_prices_and_survives_cloning_and_pickling(name):
    classifier = ValueClassifier(*name.split(":")).fit(*labelled())
    values, _ = labelled(seed=1)
    said = classifier.predict(values)
    # FAVE's SVM is set, as in the thesis, to reject half of what it learned from.
    assert said[:60].mean() >= (0.3 if name == "fave:svm" else 0.7)
    assert said[60:].mean() <= 0.1
    assert (pickle.loads(pickle.dumps(classifier)).predict(values) == said).all()
    assert (clone(classifier).fit(*labelled()).predict(values) == said).all()


@pytest.mark.parametrize("name", METHODS)
def test_each_method_copes_with_few_equal_and_odd_values(name):
    classifier = ValueClassifier(name).fit(["", "", "x"], [1, 1, 0])
    assert set(classifier.predict(["", " ", "山川", "\ud800", "9" * 100_000])) <= {0, 1}
    assert classifier.predict([]).shape == (0,)


@pytest.mark.parametrize("name", [name for name in ONE_CLASS if not name.startswith("fave")])
def test_a_constant_accepts_itself_alone(name):
    classifier = ValueClassifier(name).fit(["In stock"] * 20)
    assert classifier.predict(["In stock", "In stock at the shop by the harbour"]).tolist() == [
        1,
        0,
    ]


def test_a_one_class_method_ignores_the_wrong_values():
    values, _ = labelled(seed=1)
    alone = ValueClassifier("mave").fit(column("title")).predict(values)
    beside = (
        ValueClassifier("mave").fit(labelled()[0], ["title"] * 60 + ["other"] * 60).predict(values)
    )
    assert beside.tolist() == ["title" if vote else "other" for vote in alone]


def test_mave_rejects_by_its_signature_what_the_numbers_would_let_through():
    prices = column("price")
    classifier = ValueClassifier("mave", "knn").fit(prices)
    # A comma for the full stop changes no numeric feature.
    assert classifier.predict([prices[0], prices[0].replace(".", ",")]).tolist() == [1, 0]


def test_rapture_sees_markup():
    classifier = ValueClassifier("rapture").fit([f"[{title}]" for title in column("title")])
    assert classifier.predict(
        ["[Brass Kettle with a Lid]", "<Brass Kettle with a Lid>"]
    ).tolist() == [1, 0]


def test_the_default_tells_apart_values_of_one_shape():
    values, labels = (
        ["Red Kettle", "Red Ladder", "Ada Marshy", "Ada Haddad"] * 3,
        ["good", "good", "name", "name"] * 3,
    )
    assert ValueClassifier().fit(values, labels).predict(["Big Kettle", "Jun Haddad"]).tolist() == [
        "good",
        "name",
    ]


@pytest.mark.parametrize("name", sorted(TWO_CLASS))
def test_more_than_two_classes(name):
    fields = ["title", "price", "maker"]
    values = np.array([value for field in fields for value in column(field)])
    classifier = ValueClassifier(name).fit(values, np.repeat(fields, 60))
    assert classifier.predict(["Tall Lamp with a Lid", "$7.50", "Greta Stone"]).tolist() == fields
    assert classifier.classes_.tolist() == sorted(fields)


def test_it_works_in_a_pipeline_under_cross_validation():
    pipeline = make_pipeline(FunctionTransformer(np.strings.lower), ValueClassifier())
    assert cross_val_score(pipeline, *labelled(), cv=3, scoring="f1").min() == 1


def test_a_grid_search_can_choose_the_algorithm():
    search = GridSearchCV(ValueClassifier("fave"), {"algorithm": ["svm", "knn"]}, cv=2).fit(
        *labelled()
    )
    assert search.best_params_ == {"algorithm": "knn"}


@pytest.mark.parametrize(
    ("options", "values", "labels", "message"),
    [
        ({"method": "fave", "algorithm": "parzen"}, ["a", "b"], [0, 1], "'fave:parzen'.*fave:knn"),
        ({}, "abc", [0, 1, 1], "one str"),
        ({}, ["a", None], [0, 1], "Value 1 is a NoneType"),
        ({}, np.array([["a"], ["b"]]), [0, 1], "one column"),
        ({}, [], [], "no values"),
        ({}, ["a", "b"], [0, 1, 1], "each of 2 values"),
        ({}, ["a", "b"], [0.5, 1.5], "not classes"),
        ({}, ["a", "b"], None, "two classes"),
        ({"method": "mave"}, ["a", "b", "c"], [0, 1, 2], "one-class"),
        ({"method": "mave"}, ["a", "b"], [0, 0], "one-class"),
        ({"method": "mave"}, ["a", "b"], [0, 1], "at least two"),
    ],
)
def test_errors_say_what_is_wrong(options, values, labels, message):
    with pytest.raises(VidasError, match=message):
        ValueClassifier(**options).fit(values, labels)


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        ValueClassifier().predict(["a"])
