"""Which spider arguments make a run another kind of run."""

from functools import partial

import pytest

from vidas.crawl.arguments import hash_arguments


def made():
    return lambda: None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({0, 8}, {8, 0}),
        ([{"ids": frozenset([0, 8])}], [{"ids": frozenset([8, 0])}]),
        (made(), made()),
        (partial(made(), {0, 8}), partial(made(), {8, 0})),
        (object(), object()),
    ],
)
def test_order_in_sets_and_places_in_memory_do_not_count(one, other):
    assert hash_arguments({"a": one}) == hash_arguments({"a": other})


@pytest.mark.parametrize(("one", "other"), [({1}, {2}), (min, max), (made, made()), ("1", 1)])
def test_other_values_do(one, other):
    assert hash_arguments({"a": one}) != hash_arguments({"a": other})


def test_ignored_and_private_arguments_do_not_count():
    assert hash_arguments({"day": "monday", "_job": "7"}, ["day"]) == ""
