import json
from dataclasses import replace

import msgspec
import pytest

from tests.verify.goods import changed, findings, goods, profile_of
from vidas.verify.alarm import Symptom
from vidas.verify.items import MAX_FIELDS
from vidas.verify.model import train
from vidas.verify.profile import SAMPLE_SIZE, Profile, merge


def settled():
    profile = Profile()
    for seed in range(100, 104):
        profile = merge(profile, profile_of(goods(100, seed)))
    return profile


def test_counts():
    items = [{"a": "x"}, {"a": "x"}, {"a": None}, {}, {"a": ["x", "y"], "b": "y"}]
    profile = profile_of(items)
    tally = profile.fields["a"].origin
    assert (profile.items, profile.records.repeated) == (5, 1)
    assert (tally.items, tally.present, tally.filled, tally.lists, tally.unchanged) == (
        5,
        4,
        3,
        1,
        1,
    )
    assert (tally.longest_streak, tally.longest_gap) == (2, 2)
    assert tally.sample == (("x",), ("x",), ("x", "y"))
    assert (tally.starts_with, tally.ends_with) == ({}, {"b": 1})
    assert profile.fields["b"].origin.longest_gap == 4


def test_the_sample_is_bounded_seeded_ordered_and_drawn_from_the_whole_run():
    items = [{"number": number} for number in range(5000)]
    profile = profile_of(items)
    numbers = [int(text) for (text,) in profile.fields["number"].origin.sample]
    assert profile == profile_of(items)
    assert len(numbers) == SAMPLE_SIZE
    assert numbers == sorted(numbers)
    assert 2000 < numbers[SAMPLE_SIZE // 2] < 3000


def test_it_survives_storage():
    profile = settled()
    assert msgspec.convert(json.loads(json.dumps(msgspec.to_builtins(profile))), Profile) == profile


def test_the_stored_form_stays_readable():
    stored = {
        "items": 10,
        "records": {"runs": 1, "items": 10, "repeated": 0},
        "fields": {
            "price": {
                "origin": {
                    "runs": 1,
                    "items": 10,
                    "present": 10,
                    "filled": 10,
                    "lists": 0,
                    "unchanged": 0,
                    "longest_streak": 1,
                    "longest_gap": 0,
                    "sample": [[f"${number}"] for number in range(10)],
                    "starts_with": {},
                    "ends_with": {},
                }
            }
        },
    }
    profile = msgspec.convert(stored, Profile)
    fresh = profile_of({"price": f"${number}"} for number in range(10))
    assert (profile.items, profile.records) == (fresh.items, fresh.records)
    assert profile.fields["price"].origin == fresh.fields["price"].origin


def test_keys_that_are_data_neither_grow_without_end_nor_crowd_out_fields():
    profile = Profile()
    for run in range(8):
        items = [{"name": "Lamp", "specs": {f"key {run} {number}": 1}} for number in range(300)]
        profile = merge(profile, profile_of([*items, {"late": 1}]))
    assert len(profile.fields) <= MAX_FIELDS
    assert {"name", "late"} <= set(profile.fields)


def test_samples_stay_bounded_over_many_runs():
    profile = settled()
    for seed in range(6):
        profile = merge(profile, profile_of(goods(300, seed)))
    title = profile.fields["title"]
    assert profile.items == 400 + 6 * 300
    assert len(title.origin.sample) == len(title.recent.sample) == SAMPLE_SIZE


def test_skipped_fields_stay_as_they_were():
    old = settled()
    merged = merge(old, profile_of(changed(goods(50), "extra", str)), skip={"price", "extra"})
    assert merged.fields["price"] == replace(old.fields["price"], was_damaged=True)
    assert merged.fields["title"] != old.fields["title"]
    assert "extra" not in merged.fields


def test_relearned_fields_come_from_the_new_run_alone():
    run = [{"title": item["title"], "price": item["price"][1:] + " euros"} for item in goods(50)]
    new = profile_of(run)
    merged = merge(settled(), new, relearn={"price", "maker", "stock", "tags"})
    assert set(merged.fields) == {"title", "price"}
    assert merged.fields["price"] == new.fields["price"]
    assert findings(train(merged), run) == {}


def test_repeats_can_be_made_the_new_normal():
    run = goods(20) * 10
    assert findings(train(merge(settled(), profile_of(run))), run) == {"": Symptom.REPEATED}
    assert findings(train(merge(settled(), profile_of(run), relearn={""})), run) == {}


def test_an_empty_run_teaches_nothing():
    assert merge(settled(), profile_of([])) == settled()


def test_healthy_drift_is_followed():
    def drifted(seed, share):
        return changed(
            goods(100, seed),
            "title",
            lambda item: f"{item['title']}, {item['title'].lower()}",
            share=share,
        )

    profile = settled()
    assert "title" in findings(train(profile), drifted(9, 1))
    for step in range(1, 5):
        run = drifted(step, step / 4)
        assert findings(train(profile), run) == {}
        profile = merge(profile, profile_of(run))


@pytest.mark.parametrize(
    "damage",
    [
        lambda item: None,
        lambda item: item["maker"],
        lambda item: f"<i>{item['price']}</i>",
        lambda item: "see basket",
    ],
    ids=["empty", "swapped", "markup", "alien"],
)
def test_damage_that_grows_slowly_is_caught(damage):
    profile = settled()
    for step in range(1, 13):
        profile = merge(
            profile, profile_of(changed(goods(100, step), "price", damage, share=step * 0.05))
        )
    assert list(findings(train(profile), changed(goods(100, 0), "price", damage, share=0.65))) == [
        "price"
    ]
