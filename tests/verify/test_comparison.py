"""Runs compared with earlier ones: known records, ranges, losses, and feeds that freeze."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.verify.goods import ADJECTIVES, NOUNS, USES, changed, checked, profile_of
from vidas.verify.alarm import Symptom
from vidas.verify.comparison import compare
from vidas.verify.model import train
from vidas.verify.profile import Profile, merge
from vidas.verify.record_sample import RecordSample
from vidas.verify.units import UnitCounter


def shop(number):
    chance = random.Random(number)
    return {
        "sku": f"S{number}",
        "name": " ".join(map(chance.choice, (ADJECTIVES, NOUNS, USES))),
        "price": chance.randrange(800, 9000) / 100,
        "weight": f"{chance.randrange(100, 900)} g",
        "lat": round(chance.uniform(50, 54), 4),
        "lon": round(chance.uniform(-8, -3), 4),
        "opens": f"2031-03-{chance.randint(1, 14):02}",
        "closes": f"2031-03-{chance.randint(15, 28)}",
        "steps": [f"Step {step} of {number}" for step in range(3)],
        "phone": f"555 01{chance.randrange(100):02}" if number % 2 else None,
    }


def records(count=40, *, day=0):
    """Each day's records are all new."""
    return [shop(1000 * (day + 1) + number) for number in range(count)]


def swapped(items, one, other):
    return [item | {one: item[other], other: item[one]} for item in items]


def learned(*runs):
    profile = Profile()
    for run in runs:
        profile = merge(profile, profile_of(run))
    return profile


def symptoms(old, items):
    """What the comparison alone finds."""
    return {alarm.field: alarm.symptom for alarm in compare(old, profile_of(items), [])}


def course(runs, *, with_checker=False):
    """The fields with an alarm in each run, as a baseline learns from one run after another."""
    old, model, found = Profile(), None, []
    for run in runs:
        model = train(old, earlier=model) if with_checker else None
        new = profile_of(run)
        alarms = compare(old, new, checked(model, run).alarms() if model else [])
        found.append({alarm.field for alarm in alarms})
        skip = {alarm.field for alarm in alarms if alarm.field and not alarm.may_be_drift}
        old = merge(old, new, skip=skip)
    return found


def priced(rate):
    return lambda items: changed(items, "price", lambda item: round(item["price"] * rate, 4))


DAMAGE = {
    "cents": (priced(100), {"price": Symptom.RESCALED}),
    "hundredths": (priced(0.01), {"price": Symptom.RESCALED}),
    "sign": (
        lambda items: changed(items, "lon", lambda item: -item["lon"]),
        {"lon": Symptom.RESCALED},
    ),
    "unit": (
        lambda items: changed(items, "weight", lambda item: f"{int(item['weight'][:3]) // 28} oz"),
        {"weight": Symptom.UNIT},
    ),
    "numbers exchanged": (
        lambda items: swapped(items, "lat", "lon"),
        dict.fromkeys(["lat", "lon"], Symptom.SWAPPED),
    ),
    "dates exchanged": (
        lambda items: swapped(items, "opens", "closes"),
        dict.fromkeys(["opens", "closes"], Symptom.SWAPPED),
    ),
    "list doubled": (
        lambda items: changed(items, "steps", lambda item: item["steps"] * 2),
        {"steps": Symptom.DOUBLED},
    ),
    "text doubled": (
        lambda items: changed(items, "name", lambda item: f"{item['name']} {item['name']}"),
        {"name": Symptom.DOUBLED},
    ),
    "emptied": (
        lambda items: changed(items, "price", lambda item: None),
        {"price": Symptom.EMPTY},
    ),
}


@pytest.fixture(scope="module")
def catalogue():
    return learned(records())


@pytest.fixture(scope="module")
def live():
    return learned(*(records(day=day) for day in range(4)))


@pytest.mark.parametrize("size", [3, 40, 400])
@pytest.mark.parametrize(("damage", "expected"), DAMAGE.values(), ids=DAMAGE)
def test_known_records_show_damage_in_a_run_of_any_size(damage, expected, size):
    assert symptoms(learned(records(size)), damage(records(size))) == expected


@pytest.mark.parametrize("size", [4, 40])
@pytest.mark.parametrize(("damage", "expected"), DAMAGE.values(), ids=DAMAGE)
def test_earlier_runs_show_damage_to_new_records(live, damage, expected, size):
    assert symptoms(live, records(size, day=9)) == {}
    assert symptoms(live, damage(records(size, day=9))) == expected


@pytest.mark.parametrize("name", ["cents", "numbers exchanged", "unit", "emptied"])
def test_examples_are_of_the_same_records(catalogue, name):
    run = DAMAGE[name][0](records())[::-1]
    for alarm in compare(catalogue, profile_of(run), checked(train(catalogue), run).alarms()):
        true = {
            (str(old[alarm.field]), str(new[alarm.field] or ""))
            for old, new in zip(records(), run[::-1], strict=True)
        }
        shown = set(zip(alarm.before, (one.value for one in alarm.after), strict=True))
        assert len(shown) == 3
        assert shown <= true


SPOILED = {
    "markup": ("name", "<b>{name}</b>".format_map, Symptom.MARKUP),
    "label": ("name", "Name: {name}".format_map, Symptom.GLUED),
    "teaser": ("name", lambda item: item["name"][:9] + "…", Symptom.SHORTENED),
    "no cents": ("price", lambda item: float(int(item["price"])), Symptom.SHORTENED),
    "words": ("price", lambda item: "Ask us", Symptom.UNLIKE),
    "zero": ("price", lambda item: 0, Symptom.STUCK),
    "one name": ("name", lambda item: "The Shop", Symptom.STUCK),
    "epoch": ("closes", lambda item: "1970-01-01", Symptom.STUCK),
    "twice": ("weight", lambda item: item["weight"] * 2, Symptom.DOUBLED),
    "copy": ("lon", lambda item: item["lat"], Symptom.SWAPPED),
    "degrees": ("price", lambda item: round(item["price"] * 1.8 + 32, 1), Symptom.UNIT),
    "day for month": ("opens", lambda item: f"2031-{item['opens'][8:]}-03", Symptom.UNLIKE),
}


@pytest.mark.parametrize("size", [4, 40])
@pytest.mark.parametrize(("field", "change", "symptom"), SPOILED.values(), ids=SPOILED)
def test_known_records_that_are_all_spoiled_alike(field, change, symptom, size):
    run = changed(records(size), field, change)
    assert symptoms(learned(records(size)), run) == {field: symptom}


@pytest.mark.parametrize(
    ("field", "before", "after"),
    [
        ("name", "{name} - Sale".format_map, "{name}".format_map),
        ("name", "{name}".format_map, "{name} - {price}% off".format_map),
        ("price", lambda item: item["price"], lambda item: 9.99),
        ("price", lambda item: item["price"], lambda item: item["list"]),
        ("lat", lambda item: item["lat"], lambda item: int(item["lat"] * 100) / 100),
        ("stock", lambda item: int(item["price"]), lambda item: 0),
    ],
    ids=["sale ends", "sale begins", "one price", "list price", "fewer digits", "sold out"],
)
def test_known_records_may_all_change_their_state(field, before, after):
    items = changed(records(5), "list", lambda item: round(item["price"] + item["lat"] / 3, 2))
    old = learned(*[changed(items, field, before)] * 2)
    assert symptoms(old, changed(items, field, after)) == {}


def test_values_that_move_to_the_next_record_unless_they_are_ranks(catalogue):
    def shifted(items, field):
        return [item | {field: items[n - 1][field]} for n, item in enumerate(items)]

    assert symptoms(catalogue, shifted(records(), "price")) == {"price": Symptom.UNLIKE}
    ranked = [item | {"rank": n} for n, item in enumerate(records())]
    assert symptoms(learned(ranked), shifted(ranked, "rank")) == {}


@pytest.mark.parametrize(
    ("name", "runs"), [("markup", 1), ("markup", 3), ("label", 4), ("words", 3), ("one name", 4)]
)
def test_damage_to_four_new_records_after_a_few_such_runs(name, runs):
    field, change, _ = SPOILED[name]
    days = [records(4, day=day) for day in range(runs + 1)]
    days[-1] = changed(days[-1], field, change)
    assert course(days, with_checker=True) == [set()] * runs + [{field}]


def test_a_small_run_with_each_record_twice():
    assert symptoms(learned(records(3)), records(3) * 2) == {"": Symptom.REPEATED}


def test_numbers_that_moved_on_and_changed_places():
    def table(week):
        wins = {f"Club {name}": 10 + n * 7 % 30 for n, name in enumerate(NOUNS)}
        return [{"club": k, "won": n + week, "lost": 45 - n + week} for k, n in wins.items()]

    assert symptoms(learned(table(0)), table(1)) == {}
    found = symptoms(learned(table(0)), swapped(table(1), "won", "lost"))
    assert found == dict.fromkeys(["won", "lost"], Symptom.SWAPPED)


def test_records_are_known_by_their_words_and_a_date_together():
    nights = [
        {"hotel": hotel, "night": f"2031-05-0{day}", "rate": 80.25 + day * 7 + len(hotel)}
        for hotel in NOUNS[:3]
        for day in range(1, 4)
    ]
    run = changed(nights, "rate", lambda item: item["rate"] * 10)
    assert symptoms(learned(nights), run) == {"rate": Symptom.RESCALED}


@pytest.mark.parametrize(
    ("reply", "rate", "expected"),
    [
        ('{"currency": "EUR"}', 0.86, {"price": Symptom.UNIT}),
        ("<i>&euro;</i>" * 9, 0.86, {"price": Symptom.UNIT}),
        ('{"currency": "EUR"}', 1, {}),
        ('{"currency": "USD", "also": "EUR"}', 0.86, {}),
    ],
)
def test_bare_numbers_that_move_as_the_replies_change_their_currency(reply, rate, expected):
    def profile(items, text):
        units, own = UnitCounter(), profile_of(items)
        units.add(text)
        return replace(own, sample=replace(own.sample, units=units.means()))

    old, new = profile(records(), '{"currency": "USD"}'), profile(priced(rate)(records()), reply)
    assert {alarm.field: alarm.symptom for alarm in compare(old, new, [])} == expected


def test_a_field_that_holds_its_neighbours_old_values_as_after_a_new_column(catalogue):
    run = [item | {"lon": item["lat"], "lat": item["price"], "price": 9e9} for item in records()]
    found = symptoms(catalogue, run)
    assert (found["lat"], found["lon"]) == (Symptom.SWAPPED, Symptom.SWAPPED)


def test_last_weeks_position_and_a_dry_day_are_quiet():
    def week(number):
        places = [random.Random(seed).sample(range(1, 12), 11) for seed in (number + 1, number)]
        rain = [0.0 if number % 2 else round(0.05 + n * 0.08, 2) for n in range(11)]
        rows = zip(NOUNS, *places, rain, strict=True)
        return [dict(zip(["name", "place", "before", "rain"], row, strict=True)) for row in rows]

    assert not any(course(list(map(week, range(4)))))


def test_coordinates_from_the_other_side_of_the_world_are_quiet():
    old = learned(*(changed(records(day=n), "lon", lambda item: item["lon"] + 5) for n in range(3)))
    assert symptoms(old, changed(records(day=9), "lon", lambda item: item["lon"] + 156)) == {}


def test_round_prices_and_a_new_range_beside_the_known_one_are_quiet():
    items = [
        {"no": n, "name": one["name"], "price": one["price"]} for n, one in enumerate(records())
    ]
    casks = [{"no": n, "name": f"Cask No. {n} (50 l)", "price": 90.25 + n} for n in range(40, 99)]
    rounded = changed(items, "price", lambda item: round(item["price"] * 1.05))
    for run in items + casks, rounded:
        assert not any(course([items, run], with_checker=True))


def test_readings_freeze_although_each_item_has_the_time_of_its_crawl():
    def day(number, crawl):
        chance = random.Random(number)
        readings = ({"station": name, "degrees": chance.randrange(999) / 10} for name in NOUNS)
        return [reading | {"seen": 1.9e9 + crawl + 0.25} for reading in readings]

    found = course([day(min(crawl, 4), crawl) for crawl in range(8)])
    assert found == [set()] * 7 + [{""}]


def test_new_names_of_one_length_are_not_cut_off():
    def named(nouns):
        return [{"name": f"{word} {noun}"} for noun in nouns for word in ADJECTIVES]

    assert not any(course([named(NOUNS[:4]), named(NOUNS[4:8])], with_checker=True))


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.62, 0.83, 0.8 / 0.9, 1.037, 1.22, 1 / 0.7, 1.6, 4])
def test_sales_and_price_rises_are_quiet(catalogue, rate):
    assert symptoms(catalogue, priced(rate)(records())) == {}


@pytest.mark.parametrize("rate", [0.4536, 1 / 12, 1.609, 10, 151.3])
def test_other_rates_are_damage_unless_the_arguments_differ(catalogue, rate):
    run = priced(rate)(records())
    assert symptoms(catalogue, run) == {"price": Symptom.RESCALED}
    elsewhere = replace(catalogue, sample=replace(catalogue.sample, arguments="other"))
    assert bool(symptoms(elsewhere, run)) == (rate == 10)


def test_a_slip_in_some_of_the_known_records(catalogue):
    run = changed(records(), "price", lambda item: round(item["price"] * 100), share=0.3)
    (alarm,) = compare(catalogue, profile_of(run), [])
    assert alarm.reason == "is 100 times what it was in 12 of 40 known records"


def test_new_records_of_another_size_or_unit_are_news_beside_unchanged_ones(catalogue):
    dearer = [
        item | {"price": item["price"] * 500, "weight": "3 lb"} for item in records(60, day=1)
    ]
    assert symptoms(catalogue, records() + dearer) == {}


def test_a_new_region_and_a_larger_unit_of_the_same_system_are_quiet(live):
    run = [
        item | {"lat": item["lat"] - 15, "lon": item["lon"] + 30, "weight": "2 kg"}
        for item in records(day=9)
    ]
    assert symptoms(live, run) == {}


def test_temperatures_may_fall_below_zero_and_below_the_wind():
    def day(number, warmth):
        chance = random.Random(number)
        return [
            {"at": f"{number}/{hour}", "degrees": round(chance.gauss(warmth, 1), 1)}
            | {"wind": round(chance.uniform(3, 9), 1)}
            for hour in range(24)
        ]

    runs = [day(*pair) for pair in enumerate([14, 15, 13, 14, 12, 13, 12, 1, -5, -9, 4])]
    assert not any(course(runs, with_checker=True))


def test_counts_that_swing_widely_are_damaged_only_if_they_all_gain_zeros():
    def day(number, most):
        chance = random.Random(number)
        return [{"id": f"{number}-{n}", "homes": chance.randint(1, most)} for n in range(20)]

    old = learned(day(0, 4), day(1, 400), day(2, 9), day(3, 6))
    assert symptoms(old, day(4, 900)) == {}
    run = changed(day(4, 9), "homes", lambda item: item["homes"] * 100)
    assert symptoms(old, run) == {"homes": Symptom.RESCALED}


def test_totals_that_grow_together_show_a_swap_by_their_order():
    def week(number):
        sizes = {f"R{n}": (n + 3) * 997 * (number + 4) + n * n * number for n in range(20)}
        return [{"id": key, "used": n, "sent": n * 11 // 10} for key, n in sizes.items()]

    old = learned(*map(week, range(4)))
    assert symptoms(old, week(4)) == {}
    assert set(symptoms(old, swapped(week(4), "used", "sent")).values()) == {Symptom.SWAPPED}
    run = changed(week(4), "used", lambda item: item["used"] * 100)
    assert symptoms(old, run) == {"used": Symptom.RESCALED}


@pytest.mark.parametrize(
    ("change", "symptom"),
    [
        (lambda item: item["name"], Symptom.SWAPPED),
        (lambda item: f"Ask {item['name'].split()[0]} for the Garden", Symptom.UNLIKE),
    ],
    ids=["its values", "its looks"],
)
def test_it_is_a_swap_only_if_a_field_holds_the_values_of_another(catalogue, change, symptom):
    run = changed(records(), "weight", change)
    alarms = checked(train(catalogue), run).alarms()
    assert [alarm.symptom for alarm in alarms] == [Symptom.SWAPPED]
    (alarm,) = compare(catalogue, profile_of(run), alarms)
    assert (alarm.field, alarm.symptom, alarm.may_be_drift) == ("weight", symptom, False)


def test_a_half_filled_field_that_vanishes(catalogue, live):
    for old, run in (catalogue, records()), (live, records(day=9)):
        assert symptoms(old, changed(run, "phone", lambda item: None)) == {"phone": Symptom.EMPTY}
    assert symptoms(live, changed(records(4, day=9), "phone", lambda item: None)) == {}
    assert symptoms(catalogue, changed(records(day=9), "phone", lambda item: None)) == {}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("label", lambda item: "New"),
        ("promotion", lambda item: f"A free gift with {item['name']}"),
        ("before", lambda item: round(item["price"] * 1.3, 2)),
    ],
)
def test_a_mark_an_offer_and_a_second_price_may_end(field, value):
    old = learned(*[changed(records(), field, value, share=0.5)] * 4)
    assert symptoms(old, records()) == {}


def test_small_runs_are_pooled_and_their_alarm_lasts():
    runs = [records(size, day=day) for day, size in enumerate([4, 4, 3, 3, 1, 2])]
    runs[2:5] = [changed(run, "price", lambda item: None) for run in runs[2:5]]
    assert course(runs) == [set(), set(), set(), {"price"}, {"price"}, set()]


@pytest.mark.parametrize("change", [lambda item: item["price"] * 100, "<b>{price}</b>".format_map])
def test_damage_is_not_learned_from_a_run_too_small_to_show_it_afresh(change):
    runs = [records(size, day=day) for day, size in enumerate([15, 15, 4, 1, 4, 1])]
    runs[2:5] = [changed(run, "price", change) for run in runs[2:5]]
    assert course(runs, with_checker=True) == [set()] * 2 + [{"price"}] * 3 + [set()]


@pytest.mark.parametrize(
    ("shares", "first"),
    [
        ([0, 0.1, 0.2, 0.3, 0.3], 3),
        ([0, 0, 0, 0.05, 0.1, 0.08, 0.15, 0.2, 0.26, 0.3], 8),
        ([0, 0.3, 0.1, 0.2, 0.05, 0.3], None),
    ],
    ids=["from the start", "slowly", "up and down"],
)
def test_a_loss_that_creeps_in(shares, first):
    runs = [changed(records(100), "price", lambda item: None, share=share) for share in shares]
    alarmed = [number for number, fields in enumerate(course(runs)) if fields]
    assert alarmed == ([] if first is None else list(range(first, len(runs))))


def test_records_with_little_left_but_their_key(catalogue):
    run = records()
    sold_out = run[:30] + [item | {"price": None, "weight": None} for item in run[30:]]
    assert symptoms(catalogue, sold_out) == {}
    hollow = run[:30] + [dict.fromkeys(item) | {"sku": item["sku"]} for item in run[30:]]
    assert symptoms(catalogue, hollow).keys() == run[0].keys() - {"sku", "phone"}


def test_an_optional_field_may_be_empty_in_most_of_a_live_feed_but_not_of_a_catalogue():
    def run(day, share):
        items = [{"sku": item["sku"], "price": item["price"]} for item in records(60, day=day)]
        return changed(items, "price", lambda item: None, share=share)

    shares = [0.05, 0.05, 0.05, 0.7, 1]
    of_live = course([run(*pair) for pair in enumerate(shares)], with_checker=True)
    assert of_live[3:] == [set(), {"price"}]
    assert course([run(0, share) for share in shares[:4]], with_checker=True)[3] == {"price"}


@pytest.mark.parametrize(
    ("days", "frozen"),
    [
        ([0, 1, 2, 3, 3, 3, 3, 3, 4], [6, 7]),
        ([0, 0, 0, 0, 0, 0, 0], []),
        ([0, 1, 1, 1, 1, 1], []),
        ([0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 7, 7, 7, 8], []),
    ],
    ids=["live", "fixed", "changed once", "weekends"],
)
def test_a_feed_that_freezes(days, frozen):
    found = course([records(10, day=day) for day in days])
    assert [number for number, fields in enumerate(found) if fields == {""}] == frozen


def test_a_few_days_of_sale_do_not_make_a_catalogue_live():
    assert not any(course([priced(rate)(records(10)) for rate in (1, 0.9, 0.8, 1, 1, 1, 1, 1)]))


@pytest.mark.parametrize(("day", "expected"), [(1, [{"name"}, set()]), (0, [{"name"}] * 2)])
def test_unlike_values_are_learned_only_from_new_records(day, expected):
    def named(items):
        return [{"sku": item["sku"], "name": item["name"]} for item in items]

    def longer(day):
        run = named(records(100, day=day))
        return changed(run, "name", lambda item: f"{item['name']}, {item['name'].lower()}")

    runs = [named(records(100))] * 3 + [longer(day), longer(2 * day)]
    assert course(runs, with_checker=True)[3:] == expected


def test_ids_of_one_length_are_not_cut_off():
    def ids(day, count):
        chance = random.Random(day)
        return [{"id": f"{chance.getrandbits(128):032x}"} for _ in range(count)]

    first = ids(0, 5)
    assert not any(course([first] * 10 + [ids(1, 30)], with_checker=True))


def test_a_baseline_with_no_history_or_records_gains_the_checks(catalogue):
    fields = {path: replace(own, history=()) for path, own in catalogue.fields.items()}
    old = replace(catalogue, fields=fields, sample=RecordSample())
    assert symptoms(old, records()) == {}
    assert symptoms(old, priced(100)(records())) == {"price": Symptom.RESCALED}
    gained = merge(old, profile_of(records()))
    for damage, expected in DAMAGE.values():
        assert symptoms(gained, damage(records())) == expected


def test_ignored_fields_are_not_compared(catalogue):
    run = profile_of(priced(100)(records()))
    assert compare(catalogue, run, [], ignored=["price"]) == []


VALUES = (
    st.none()
    | st.floats()
    | st.integers(-300, 300)
    | st.text("$€ 1,.0-kge", max_size=8)
    | st.dates().map(str)
)
RUNS = st.lists(st.lists(st.tuples(VALUES, VALUES), max_size=8), min_size=2, max_size=5)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(RUNS)
def test_any_values_give_well_formed_alarms_and_a_repeated_run_gives_none(rows):
    *earlier, run = [[{"id": n, "a": a, "b": b} for n, (a, b) in enumerate(own)] for own in rows]
    alarms = compare(learned(*earlier), profile_of(run), [])
    assert len({alarm.field for alarm in alarms}) == len(alarms)
    assert all(0 < alarm.share <= 1 for alarm in alarms)
    assert symptoms(learned(run), run) == {}
