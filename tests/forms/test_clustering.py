import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidas.forms.clustering import Clusters, median_shift
from vidas.forms.form import Field
from vidas.forms.similarity import THRESHOLD, FieldText, VectorSpace, cosine, normalize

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


def field_text(label, *values, name=""):
    return FieldText.of(Field(kind="text", name=name, label=label, values=values))


def similarity(one, other):
    space = VectorSpace.learn([field_text(label) for label in LABELS])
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
        other for other in LABELS if similarity(field_text(query), field_text(other)) >= THRESHOLD
    ] == [label]


def test_marks_that_spell_are_kept():
    assert normalize("パス") != normalize("ハス")
    assert normalize("ﾊﾟｽ") == normalize("パス")
    assert normalize("كَلِمَة") == normalize("كلمة")


def test_values_count_but_do_not_drown_the_label():
    cabins = ("Economy", "Business", "First")
    assert similarity(field_text("Class", *cabins), field_text("Class", *cabins[:2])) > similarity(
        field_text("Class", *cabins), field_text("Class", "Maths", "History")
    )
    assert (
        similarity(field_text("Town"), field_text("Town", *(f"Place {n}" for n in range(500))))
        > THRESHOLD
    )


def test_a_field_without_a_label_goes_by_its_name():
    assert field_text("*", name="firstName") == field_text("First name")


def test_the_centre_moves_to_the_median():
    texts = [
        FieldText("your email"),
        FieldText("email"),
        FieldText("email address"),
        FieldText("an email"),
    ]
    assert median_shift(texts, VectorSpace()) == [1, 1, 1, 1]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text("abc ", max_size=8), max_size=25),
    st.sampled_from([0.0, 0.2, 0.5, 0.9]),
    st.integers(2, 6),
)
def test_each_field_is_with_the_nearest_centroid_and_within_the_radius(labels, radius, n):
    texts = list(dict.fromkeys(map(field_text, labels)))
    space, done = VectorSpace.learn(texts, n=n), []
    found = median_shift(texts, space, radius=radius, progress=done.append)
    vectors = [space.vector(each) for each in texts]
    assert sum(done) == len(texts)
    for vector, centroid in zip(vectors, found, strict=True):
        assert found[centroid] == centroid
        assert (
            cosine(vector, vectors[centroid])
            > max(1 - radius, *(cosine(vector, vectors[c]) for c in found)) - 1e-4
        )


def test_a_new_field_joins_the_nearest_cluster_or_starts_one():
    clusters = Clusters(map(field_text, LABELS), VectorSpace())
    assert clusters.insert(field_text("Your password")) == field_text("Password")
    assert clusters.insert(field_text("Postcode")) == field_text("Postcode")
    assert clusters.search(field_text("post code"))[0][0] == field_text("Postcode")
