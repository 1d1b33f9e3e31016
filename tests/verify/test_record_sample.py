import pickle
import random

import pytest

from tests.verify.goods import profile_of
from vidas.verify.items import flatten
from vidas.verify.profile import merge
from vidas.verify.record_sample import MAX_RECORDS, RecordSampler, pair_up


def word(number):
    return "".join(random.Random(number).choices("abcdefghij", k=9))


def sample_of(items):
    return profile_of(items).sample.latest


#: The fields of record `n`, as the item at `place` in run `run` has them.
KEYED = {
    "an id": lambda n, place, run: {"rank": place, "productId": n},
    "a name": lambda n, place, run: {"at": f"2031-01-0{run}T10:00:00.{place}", "name": word(n)},
    "two names": lambda n, place, run: {"make": word(n % 30), "model": word(99 + n // 30)},
    "a name beside a signed URL": lambda n, place, run: {
        "url": f"https://shop.example/{n}?t={run}",
        "name": word(n),
    },
}


@pytest.mark.parametrize("size", [10, 150, 800])
@pytest.mark.parametrize("fields", KEYED.values(), ids=KEYED)
def test_records_are_known_again_in_any_order(fields, size):
    def run(number):
        order = random.Random(number).sample(range(size), size)
        return [
            fields(n, place, number) | {"price": f"{n}.{number}5"} for place, n in enumerate(order)
        ]

    pairs = pair_up(sample_of(run(1)), sample_of(run(2)))
    assert len(pairs) >= 0.95 * min(size, MAX_RECORDS)
    assert all(old.texts["price"][:-2] == new.texts["price"][:-2] for old, new in pairs)


def test_a_position_does_not_make_other_records_the_same():
    def run(start):
        return [
            {"rank": n, "title": word(start + n), "shop": "A"} | {"p": n * start}
            for n in range(1, 20)
        ]

    assert pair_up(sample_of(run(100)), sample_of(run(200))) == []


@pytest.mark.parametrize("item", [lambda n: {"id": n}, lambda n: {"same": "thing"}, lambda n: {}])
def test_the_sample_takes_bounded_memory(item):
    sampler, sizes = RecordSampler(), []
    for number in range(10_000):
        sampler.add(flatten(item(number)))
        if number % 50 == 0:
            sizes.append(len(pickle.dumps(sampler)))
    assert len(sampler.records()) == MAX_RECORDS
    assert max(sizes[20:]) <= 1.2 * max(sizes[:20])


def test_a_skipped_field_keeps_its_values_and_a_relearned_one_loses_them():
    old = profile_of({"id": n, "a": "old", "b": "old"} for n in range(5))
    new = profile_of({"id": n, "a": "new", "b": "new"} for n in range(2))
    texts = [record.texts for record in merge(old, new, skip={"a"}, relearn={"b"}).sample.records]
    assert texts[1:3] == [{"id": "1", "a": "old", "b": "new"}, {"id": "2", "a": "old"}]


def test_credentials_are_redacted():
    sampler = RecordSampler()
    sampler.add({"link": ("https://me:hunter2@shop.example/",)}, "https://me:hunter2@shop.example/")
    assert "hunter2" not in repr(sampler.records()[0].redacted())
