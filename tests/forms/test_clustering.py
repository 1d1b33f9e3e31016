import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidas.forms.clustering import Clusters, median_shift
from vidas.forms.form import Field
from vidas.forms.similarity import THRESHOLD, Space, Wording, cosine, fold

LABELS = [
    "Email",
    "Password",
    "User name",
    "Departure date",
    "Endereço",
    "Электронная почта",
    "電子郵件地址",
    "पासवर्ड",
]


def wording(label, *values, name=""):
    return Wording.of(Field(kind="text", name=name, label=label, values=values))


def similarity(one, other):
    space = Space.learn(map(wording, LABELS))
    return cosine(space.vector(one), space.vector(other))


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("E-MAIL:", "Email"),
        ("pasword", "Password"),
        ("Date of departure", "Departure date"),
        ("endereco", "Endereço"),
        ("электроная почта", "Электронная почта"),
        ("電子郵件", "電子郵件地址"),
        ("नया पासवर्ड", "पासवर्ड"),
    ],
)
def test_other_spellings_match_their_label_and_no_other(query, label):
    assert [
        other for other in LABELS if similarity(wording(query), wording(other)) >= THRESHOLD
    ] == [label]


def test_marks_that_spell_are_kept():
    assert fold("パス") != fold("ハス")
    assert fold("ﾊﾟｽ") == fold("パス")
    assert fold("كَلِمَة") == fold("كلمة")


def test_values_count_but_do_not_drown_the_label():
    cabins = ("Economy", "Business", "First")
    assert similarity(wording("Class", *cabins), wording("Class", *cabins[:2])) > similarity(
        wording("Class", *cabins), wording("Class", "Maths", "History")
    )
    assert (
        similarity(wording("Town"), wording("Town", *(f"Place {n}" for n in range(500))))
        > THRESHOLD
    )


def test_a_field_without_a_label_goes_by_its_name():
    assert wording("*", name="firstName") == wording("First name")


def test_the_centre_moves_to_the_median():
    wordings = [
        Wording("your email"),
        Wording("email"),
        Wording("email address"),
        Wording("an email"),
    ]
    assert median_shift(wordings, Space()) == [1, 1, 1, 1]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text("abc ", max_size=8), max_size=25),
    st.sampled_from([0.0, 0.2, 0.5, 0.9]),
    st.integers(2, 6),
)
def test_each_field_is_with_the_nearest_centroid_and_within_the_radius(labels, radius, n):
    wordings = list(dict.fromkeys(map(wording, labels)))
    space, done = Space.learn(wordings, n=n), []
    found = median_shift(wordings, space, radius=radius, progress=done.append)
    vectors = [space.vector(each) for each in wordings]
    assert sum(done) == len(wordings)
    for vector, centroid in zip(vectors, found, strict=True):
        assert found[centroid] == centroid
        assert (
            cosine(vector, vectors[centroid])
            > max(1 - radius, *(cosine(vector, vectors[c]) for c in found)) - 1e-4
        )


def test_a_new_field_joins_the_nearest_cluster_or_starts_one():
    clusters = Clusters(map(wording, LABELS), Space())
    assert clusters.insert(wording("Your password")) == wording("Password")
    assert clusters.insert(wording("Postcode")) == wording("Postcode")
    assert clusters.search(wording("post code"))[0][0] == wording("Postcode")
