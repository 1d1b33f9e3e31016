import math

from hypothesis import given, settings
from hypothesis import strategies as st

from vidas.verify.features import MAX_LENGTH, Shape, features

PRICES = [f"${number}.99" for number in range(5, 300, 7)]
NAMES = ["Ada Quill", "Bo Marsh", "Cleo Fernandez", "Dag Oyelaran", "Edith Stone", "Farid Haddad"]


def test_the_worked_example_of_the_thesis():
    """Table 4.2, which truncates to four places."""
    found = features("Harry Potter e a Pedra Filosofal - Vol 1.")
    assert found[:12] == (1, 1, 0, 1, 0, 0, 0, 0, 0, 1, 1, 1)
    assert found[12:17] == (1, 40, 41, 9, 5)
    assert [math.floor(value * 10_000) for value in found[17:]] == [
        2195,
        243,
        243,
        7317,
        1219,
        6097,
        36666,
    ]


def test_the_empty_string_is_all_zeros():
    assert features("") == (0,) * 24


def test_each_mark_has_its_own_flag():
    for index, mark in enumerate(".,;:?!"):
        assert features(f"a{mark}")[3:9] == tuple(other == index for other in range(6))


def test_scripts_without_case_are_letters():
    found = features("東京タワー")
    assert (found.letter_ratio, found.upper_ratio, found.lower_ratio) == (1, 0, 0)


def test_a_huge_value_is_read_only_in_part():
    assert features("a" * MAX_LENGTH + "1") == features("a" * MAX_LENGTH)


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_counts_add_up_and_ratios_are_shares(text):
    found = features(text)
    assert found.digits + found.non_digits == found.characters == len(text)
    assert all(0 <= ratio <= 1 for ratio in found[17:23])


def test_values_seen_are_not_novel():
    shape = Shape(PRICES)
    assert shape.size == len(PRICES)
    assert {shape.novelty(price) for price in PRICES} == {0}


def test_a_new_value_of_the_same_kind_fits():
    assert Shape(PRICES).fits("$412.50")
    assert Shape(NAMES).fits("Greta Lindqvist")


def test_a_value_of_another_kind_does_not():
    assert not Shape(PRICES).fits("Greta Lindqvist")
    assert not Shape(NAMES).fits("$412.50")


def test_a_value_is_likelier_under_its_own_shape():
    prices, names = Shape(PRICES), Shape(NAMES)
    assert prices.log_likelihood("$412.50") > names.log_likelihood("$412.50")
    assert names.log_likelihood("Greta Lindqvist") > prices.log_likelihood("Greta Lindqvist")


def test_a_shape_of_nothing_objects_to_nothing():
    assert Shape([]).fits("anything")
