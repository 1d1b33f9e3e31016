import pytest

from tests.verify.goods import changed, goods
from vidas import Verifier
from vidas.errors import VidasError


def test_it_reads_streams_and_judges_each_run_afresh():
    verifier = Verifier().fit(iter(goods(100, seed=0)))
    assert [alarm.field for alarm in verifier.check(iter(changed(goods(30), "price", lambda item: "")))] == ["price"]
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
