import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.monitor.summaries import site
from vidas.monitor.schedule import DAY, HOUR, WEEK, Schedule, due
from vidas.store import status

MONDAY = 1_767_571_200
WEEKDAYS = (0, 1, 2, 3, 4)


def cron(days, hours, weeks):
    return [
        MONDAY + week * WEEK + day * DAY + hour * HOUR
        for week in range(weeks)
        for day in days
        for hour in hours
    ]


SCHEDULES = {
    "daily": cron(range(7), [2], 5),
    "weekdays": cron(WEEKDAYS, [6], 5),
    "weekdays east of UTC": cron(WEEKDAYS, [-2], 5),
    "office hours": cron(WEEKDAYS, range(9, 18), 4),
    "twice a day": cron(range(7), [9, 17], 4),
    "three days a week": cron([0, 2, 4], [3], 8),
    "every five hours": list(range(MONDAY, MONDAY + 3 * WEEK, 5 * HOUR)),
    "monthly": [MONDAY + day * DAY for day in (0, 31, 59, 90, 120, 151, 181, 212, 243)],
}


def false_alarms(starts):
    found = ((due(Schedule(), starts[:index]), start) for index, start in enumerate(starts))
    return [start for expected, start in found if expected and expected.deadline < start]


@pytest.mark.parametrize("name", SCHEDULES)
def test_a_spider_that_keeps_its_schedule_is_never_overdue_and_one_that_stops_soon_is(name):
    chance = random.Random(name)
    *starts, missed = [start + chance.randrange(200) for start in SCHEDULES[name][:-1]]

    assert false_alarms(starts) == []
    assert missed < due(Schedule(), starts).deadline <= missed + 1.6 * (missed - starts[-1])


@pytest.mark.parametrize("shift", [HOUR, -HOUR])
@pytest.mark.parametrize("name", ["daily", "weekdays", "office hours"])
def test_a_change_of_the_clocks_is_no_missed_run(name, shift):
    assert (
        false_alarms([start + shift * (start > MONDAY + 20 * DAY) for start in SCHEDULES[name]])
        == []
    )


def test_a_weekday_spider_is_missed_on_the_day_and_rests_at_the_weekend():
    starts = SCHEDULES["weekdays"]

    assert due(Schedule(), starts[:-2]).at == starts[-2]
    assert due(Schedule(), starts).at == starts[-1] + 3 * DAY


def test_runs_by_hand_neither_make_a_schedule_nor_break_one():
    trials = [MONDAY + 10 * HOUR + 120 * number for number in range(20)]
    on_saturdays = [MONDAY + week * WEEK + 5 * DAY + (11 + 2 * week) * HOUR for week in (1, 3)]
    starts = sorted(trials + on_saturdays + SCHEDULES["weekdays"])

    assert due(Schedule(), trials) is None
    assert due(Schedule(), [*trials, *(start + 30 * HOUR for start in trials)]) is None
    assert false_alarms(starts) == []
    assert due(Schedule(), starts).every == DAY


def test_a_slower_schedule_is_learned_after_two_runs():
    hourly = cron(range(7), range(24), 1)

    assert len(false_alarms(hourly + [hourly[-1] + day * DAY for day in range(1, 10)])) == 2


@pytest.mark.parametrize("hours", [[6], range(24), range(0, 24, 6)])
@pytest.mark.parametrize("offset", [0, 10 * HOUR, -8 * HOUR])
@pytest.mark.parametrize("early", [0, 20])
def test_a_stated_schedule_skips_its_days_off(hours, offset, early):
    every = DAY // len(hours)
    schedule = Schedule(every=every, days=WEEKDAYS, offset=offset)
    starts = [start - offset for start in cron(WEEKDAYS, hours, 2)]

    for index in range(1, len(starts)):
        assert (
            starts[index]
            < due(schedule, [starts[index - 1] - early]).deadline
            <= starts[index] + every / 2
        )


def test_a_run_by_hand_on_a_day_off_does_not_bring_the_next_forward():
    friday, saturday = MONDAY + 4 * DAY + 18 * HOUR, MONDAY + 5 * DAY + 9 * HOUR

    assert due(Schedule(every=DAY, days=WEEKDAYS), [friday, saturday]).at == friday + 3 * DAY


@given(st.integers(1, 20 * DAY), st.sets(st.integers(0, 6)), st.integers(MONDAY, MONDAY + WEEK))
def test_whatever_is_stated_a_run_falls_due(every, days, start):
    expected = due(Schedule(every=every, days=tuple(days)), [start])

    assert start + every <= expected.at <= start + every + WEEK + DAY


@given(st.lists(st.integers(0, 40 * DAY), max_size=60), st.sampled_from([1, HOUR, DAY]))
def test_whatever_the_starts_the_next_is_due_after_the_last(offsets, grid):
    starts = sorted(MONDAY + offset // grid * grid for offset in offsets)

    expected = due(Schedule(), starts)

    assert expected is None or starts[-1] < expected.at < expected.deadline
    assert due(Schedule(is_manual=True), starts) is None


@pytest.mark.parametrize(
    ("schedule", "hours", "state"),
    [
        (Schedule(), 30, "healthy"),
        (Schedule(), 31, "overdue"),
        (Schedule(every=2 * DAY), 52, "healthy"),
        (Schedule(every=2 * DAY), 53, "overdue"),
        (Schedule(is_manual=True), 1000, "healthy"),
    ],
)
def test_a_daily_spider_becomes_overdue_by_the_stores_clock(history, schedule, hours, state):
    for _ in range(9):
        history.wait(days=1)
        history.run(site())
    history.wait(hours=hours)

    with history.database.writing() as connection:
        status.set_schedule(connection, 1, schedule)
        assert status.statuses(connection)[1].state == state
