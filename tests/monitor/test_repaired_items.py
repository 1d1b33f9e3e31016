import pytest

from vidas.monitor.repaired_items import damage_beside_repair
from vidas.verify.items import flatten
from vidas.verify.profile import Profiler

HALL = "Corn Exchange, 4 Mill Street"


def profile(venues):
    profiler = Profiler()
    for number, venue in enumerate(venues):
        profiler.add(flatten({"day": f"{number} May", "venue": venue}))
    return profiler.profile()


@pytest.mark.parametrize(
    ("old", "new", "symptoms"),
    [
        ([HALL, "Annex"], [None, None], ["empty"]),
        ([HALL, None], [None, None], []),
        ([HALL, "Annex"], [None, "Annex"], ["empty"]),
        ([HALL, "Annex"], [None, "Annex", HALL], []),
        ([HALL], [], []),
        ([HALL] * 3, [HALL] * 4, []),
        ([HALL] * 3, ["Corn Exchange"] * 3, ["unlike"]),
        ([HALL] * 3, [f"{HALL}. Doors open"] * 3, ["unlike"]),
        ([HALL] * 3, ["Tithe Barn, The Green"] * 3, []),
        ([HALL] * 2, ["Corn Exchange"] * 2, []),
    ],
)
def test_damage_that_a_repair_makes_certain(old, new, symptoms):
    alarms = damage_beside_repair(profile(old), profile(new))

    assert [alarm.symptom for alarm in alarms] == symptoms
