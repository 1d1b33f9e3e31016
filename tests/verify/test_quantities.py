import pytest

from vidas.verify.quantities import number_of, time_of
from vidas.verify.units import unit_alarm


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("12", 12),
        ("2e-06", 0.000002),
        ("−4,5", -4.5),
        ("0,125", 0.125),
        ("-$1,299.50", -1299.5),
        ("1 299,50 zł", 1299.5),
        ("CHF 1'200", 1200),
        ("85 m2", 85),
        ("$4.20/kg", 4.2),
        ("1e999", None),
        ("2031-03-04", None),
        ("5 in stock", None),
        ("M4", None),
        ("", None),
    ],
)
def test_numbers(text, number):
    assert number_of(text) == number


@pytest.mark.parametrize("text", ["2031-13-01", "2031-03-04 or so", "123456789", "soon"])
def test_what_is_no_time(text):
    assert time_of(text) is None


@pytest.mark.parametrize(
    ("old", "new", "is_alarm"),
    [
        ("${}", "{} €", True),
        ("${}", "CA${}", True),
        ("USD", "EUR", True),
        ("{} km", "{} miles", True),
        ("{}°C", "{} °F", True),
        ("${}", "{} USD", False),
        ("{} g", "{} kg", False),
        ("{} g", "{} ml", False),
        ("{}% off", "${} off", False),
        ("{}", "${}", False),
    ],
)
def test_changes_of_unit(old, new, is_alarm):
    before, after = ([form.format(number) for number in range(5, 10)] for form in (old, new))
    assert bool(unit_alarm(before, after, 5)) == is_alarm


def test_mixed_currencies_and_a_few_foreign_values_are_no_change():
    assert unit_alarm(["$5", "$6", "$7", "£8"], ["€5", "€6", "€7"], 3) is None
    assert unit_alarm(["$5", "$6", "$7"], ["€5", "€6", "€7"], 10) is None
