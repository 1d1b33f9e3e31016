import pytest

from tests.verify.goods import changed, goods
from vidas import Verifier
from vidas.errors import VidasError


def test_it_reads_streams_and_judges_each_run_afresh():
    verifier = Verifier().fit(iter(goods(100, seed=0)))
    assert [
        alarm.field for alarm in verifier.check(iter(changed(goods(30), "price", lambda item: "")))
    ] == ["price"]
    assert verifier.check(iter(goods(30))) == []


def test_fitting_again_forgets():
    other = [{"number": number} for number in range(30)]
    assert Verifier().fit(goods(30)).fit(other).check(other) == []


def test_no_items_raise_no_alarm():
    assert Verifier().fit(goods(30)).check([]) == []
    assert Verifier().fit([]).check(goods(1) * 30) == []


def test_it_must_be_fitted_first():
    with pytest.raises(VidasError, match=r"fit\(\)"):
        Verifier().check([])


@pytest.mark.parametrize(
    ("ignore", "named"),
    [
        ((), ["price", "seller.name", "sellers"]),
        (["seller"], ["price", "sellers"]),
        (["seller.name", "price"], ["sellers"]),
        ("price", ["seller.name", "sellers"]),
    ],
)
def test_ignored_fields_and_those_under_them_are_left_out(ignore, named):
    items = [
        {"price": one["price"], "seller": {"name": one["maker"]}, "sellers": one["tags"]}
        for one in goods(40)
    ]
    alarms = Verifier(ignore=ignore).fit(items).check([dict.fromkeys(items[0])] * 20)
    assert sorted(alarm.field for alarm in alarms) == named


def test_the_sensitivity_reaches_the_check():
    run = changed(goods(100), "price", lambda item: None, share=0.2)
    assert [
        len(Verifier(sensitivity=level).fit(goods(100, seed=0)).check(run)) for level in (1, 4)
    ] == [0, 1]


@pytest.mark.parametrize("sensitivity", [0, -1, float("nan"), float("inf"), "high"])
def test_a_bad_sensitivity_is_refused(sensitivity):
    with pytest.raises(VidasError, match="above 0"):
        Verifier(sensitivity=sensitivity)


def test_it_compares_known_records():
    items = [{"id": number, "price": 10.25 + number} for number in range(20)]
    (alarm,) = Verifier().fit(items).check(changed(items, "price", lambda item: item["price"] * 10))
    assert (alarm.field, alarm.before[0], alarm.after[0].value) == ("price", "10.25", "102.5")


@pytest.mark.parametrize(
    ("change", "named"), [({"a.b": None}, r"a\.b"), ({"a": {"b": None}}, "a.b"), ({"a": {}}, "a.b")]
)
def test_a_flat_key_and_a_nested_one_with_the_same_path_are_told_apart(change, named):
    items = [{"a.b": item["price"], "a": {"b": item["maker"]}} for item in goods(30)]
    alarms = Verifier().fit(items).check(item | change for item in items)
    assert [alarm.field for alarm in alarms] == [named]
